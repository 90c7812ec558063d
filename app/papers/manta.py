"""Manta as published, with its cross distance split exactly by scale and by frame."""

from typing import cast

import torch
from torch import Tensor

from ..features.features import Features, Motion
from ..features.regions import unit_mean
from ..networks import FrameManta, cross_distance_parts
from ..recognition.alignment import align
from ..recognition.evidence import Evidence, Match, MotionEvidence
from .folder import ModelFolder
from .inputs import ClipReader, SampledFrames
from .method import TrainedModel

PARTS = ("frames in step", "frames reversed")
NO_REGIONS = "Manta reads each frame as a whole, so it has no attention maps."


class TrainedManta(TrainedModel[FrameManta]):
    def __init__(self, folder: ModelFolder, device: torch.device) -> None:
        model = cast(FrameManta, folder.load())
        reader = ClipReader(None if model.finetuned else model.backbone, model.frames, model.side, device)
        super().__init__(folder, model, reader, device)

    def describe(self, sampled: SampledFrames, inputs: Tensor) -> Features:
        features = self.model.encoder(inputs).float()
        sequences, gates = self.model.align(self.model.project(features))
        scales, seconds = torch.tensor(self.model.scales), torch.from_numpy(sampled.seconds)
        motion = Motion(sequences.cpu(), scales, gates[0].cpu(), seconds)
        return Features(sampled.duration_seconds, unit_mean(features[0]).cpu(), sampled.blank, motion=motion)

    def embedding(self, features: Features) -> Tensor:
        return cast(Motion, features.motion).sequences[0]

    def logit_parts(self, query: Tensor, class_mean: Tensor) -> dict[str, float]:
        distances = cross_distance_parts(query.sum(0)[None], class_mean.sum(0)[None])
        return dict(zip(PARTS, (-distances).flatten().tolist(), strict=True))

    def evidence(self, query: Features, example: Features) -> Evidence:
        if not (query.is_clip and example.is_clip):
            who = "example" if query.is_clip else "query"
            still = f"The {who} is a still image, read as one frame repeated, so there is nothing to line up in time."
            return Evidence(None, None, f"{NO_REGIONS} {still}")
        return Evidence(None, self._alignments(cast(Motion, query.motion), cast(Motion, example.motion)), NO_REGIONS)

    def _alignments(self, query: Motion, example: Motion) -> MotionEvidence:
        """The similarity is minus the cross distance, so each scored pair of frames has a negative value."""
        own, theirs = query.sequences[0], example.sequences[0]
        parts = self.logit_parts(own, theirs)
        in_step, crossed = (
            parts[name] * distance_shares(frames - theirs)
            for name, frames in zip(PARTS, (own, own.flip(1)), strict=True)
        )
        moments = list(zip(query.seconds.tolist(), example.seconds.tolist(), strict=True))

        def matches(values: Tensor) -> list[Match]:
            return [Match(*moment, value) for moment, value in zip(moments, values.tolist(), strict=True)]

        values = (in_step + crossed).sum(1).tolist()
        return MotionEvidence(
            query_seconds=query.seconds.numpy(),
            example_seconds=example.seconds.numpy(),
            scales=[align(query, example, index, matches(in_step[index]), v) for index, v in enumerate(values)],
            fused=align(query, example, None, matches(in_step.sum(0)), sum(values)),
            parts=parts,
        )


def distance_shares(difference: Tensor) -> Tensor:
    """(scales, frames, width) -> (scales, frames), adding up to 1: each one's part of the fused squared distance."""
    products = (difference * difference.sum(0)).sum(-1)
    return products / products.sum() if products.sum() > 0 else torch.full_like(products, 1 / products.numel())
