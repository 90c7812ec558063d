"""The default method's networks: ModelInputs in, Features out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..media.footage import Footage
from ..media.source import Source, content_hash
from ..networks import SIGLIP_WEIGHTS, Backbone, BackboneOutput, MotionManta, PictureTower, TextTower, weights_of
from .colour import colour_histogram
from .describer import Extractor, once
from .features import Features, Motion
from .model_inputs import STILL_SPEED, Frames, ModelInputs, Movement, model_inputs
from .pieces import PieceInputs
from .regions import picture_regions, subject_regions, unit_mean
from .steps import step_cues
from .workers import CORES, MIN_CORES, model_inputs_elsewhere

VERSION = 5  # part of every cache key: raise it with any change to what a file's Features would be
STILL_PACE = torch.tensor([np.log(STILL_SPEED / 10), 0, 0], dtype=torch.float32)


class DefaultExtractor(Extractor[ModelInputs, Features]):
    """The networks load on first use."""

    def __init__(self, backbone: str, motion_folder: Path, device: torch.device, *, uses_siglip: bool = False) -> None:
        self.device, self.uses_siglip = device, uses_siglip
        self.identity = {
            "features": str(VERSION),
            "backbone": str(weights_of(backbone)),
            "motion": content_hash(motion_folder / "model.safetensors"),
        } | ({"siglip": str(SIGLIP_WEIGHTS)} if uses_siglip else {})
        self.backbone = once(lambda: Backbone(backbone, device, allows_int8=True))
        self.manta = once(lambda: MotionManta.from_pretrained(motion_folder).to(device))
        self.siglip = once(lambda: PictureTower(device))
        self.siglip_text = once(TextTower)

    def load(self) -> None:
        self.backbone()
        self.manta()
        if self.uses_siglip:
            self.siglip()
            if self.device.type != "cpu":  # ZeroGPU deletes the file once the picture tower has been loaded from it
                self.siglip_text()

    def prepare(self, footage: Footage) -> ModelInputs:
        return model_inputs(footage)

    def prepare_file(self, source: Source) -> ModelInputs:
        spread = self.device.type != "cpu" and CORES >= MIN_CORES
        return model_inputs_elsewhere(source) if spread else super().prepare_file(source)

    def encode(self, batch: Sequence[ModelInputs]) -> list[Features]:
        movements = [file.movement for file in batch if file.movement]
        pictures = self.see([file.picture for file in batch])
        moving = zip(self.see([movement.subject for movement in movements]), self.motions(movements), strict=True)
        return [
            _assemble(file, picture, siglip, next(moving) if file.movement else None)
            for file, picture, siglip in zip(batch, pictures, self.siglip_vectors(batch), strict=True)
        ]

    def see(self, groups: Sequence[Frames]) -> list[BackboneOutput]:
        """The backbone's view of each group of frames, from one call."""
        if not groups:
            return []
        view = self.backbone()(torch.from_numpy(np.concatenate([frames.pixels for frames in groups])))
        counts = [len(frames.pixels) for frames in groups]
        return [BackboneOutput(*parts) for parts in zip(*(part.split(counts) for part in view), strict=True)]

    def siglip_vectors(self, batch: Sequence[ModelInputs]) -> Sequence[Tensor | None]:
        if not (self.uses_siglip and batch):
            return [None] * len(batch)
        return self.siglip()(torch.from_numpy(np.stack([file.siglip for file in batch]))).unbind()

    def motions(self, movements: Sequence[Movement]) -> list[Motion]:
        if not movements:
            return []
        sequences, gates = self._both_ways(np.stack([movement.flow for movement in movements]))
        return [
            Motion(sequence.half(), torch.tensor(self.manta().scales), gate[0], torch.from_numpy(movement.seconds))
            for sequence, gate, movement in zip(sequences, gates, movements, strict=True)
        ]

    def encode_steps(self, batch: Sequence[PieceInputs]) -> list[dict[str, Tensor]]:
        """As `encode`, for the pieces of a recording."""
        views = (self.backbone()(torch.from_numpy(piece.pictures)) for piece in batch)
        fused = (self._both_ways(piece.flow[None])[0][0].sum(1) for piece in batch)
        return list(map(step_cues, batch, views, fused))

    @torch.no_grad()
    def _both_ways(self, flows: np.ndarray) -> list[Tensor]:
        """Manta's sequences and gates, each (clips, 2, ...): for a clip as it is, and for its mirror image."""
        flow = torch.from_numpy(flows).float()
        mirrored = flow.flip(-1) * torch.tensor([-1.0, 1.0])[:, None, None]
        outputs = self.manta()(torch.stack([flow, mirrored], 1).flatten(0, 1).to(self.device))
        return [part.cpu().unflatten(0, (-1, 2)) for part in outputs]


def _assemble(
    file: ModelInputs, picture: BackboneOutput, siglip: Tensor | None, moving: tuple[BackboneOutput, Motion] | None
) -> Features:
    """A file's Features from the networks' outputs: `moving` is the subject's view and its motion."""
    pooled, subject, motion, pace = picture.pooled, None, None, STILL_PACE if file.duration_seconds else None
    if moving and file.movement:
        view, motion = moving
        pooled = torch.cat([pooled, view.pooled])
        subject = subject_regions(view, file.movement.subject, file.movement.velocity)
        pace = torch.from_numpy(file.movement.pace).float()
    return Features(
        duration_seconds=file.duration_seconds,
        pooled=unit_mean(pooled),
        blank=file.blank,
        unbroken=file.unbroken,
        picture=picture_regions(picture, file.picture),
        colour=colour_histogram(file.picture, picture.attention[0]),
        subject=subject,
        motion=motion,
        pace=pace,
        siglip=siglip,
    )
