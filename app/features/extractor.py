"""The default method's networks: Glimpses in, Descriptions out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from app.features.describer import Extractor, once
from app.features.description import Description, Look, Motion
from app.features.glimpses import Frames, Glimpses, Movement, glimpse
from app.media.footage import Footage
from app.media.source import content_hash
from models.backbone import Backbone, View, weights_of
from models.motion import MotionManta

VERSION = 1  # part of every cache key: raise it with any change to what a file's Description would be
PICTURE_REGIONS = 96
SUBJECT_REGIONS = 96
PICTURE_KEEP = {0: 0.75, 2: 0.5625, 4: 0.4375, 6: 0.375}
SUBJECT_KEEP: dict[int, float] = {}


class DefaultExtractor(Extractor[Glimpses]):
    """The networks load on first use."""

    def __init__(self, backbone: str, motion_folder: Path, device: torch.device) -> None:
        self.device = device
        self.identity = {
            "descriptions": str(VERSION),
            "backbone": str(weights_of(backbone)),
            "motion": content_hash(motion_folder / "model.safetensors"),
        }
        self.backbone = once(lambda: Backbone(backbone, device))
        self.manta = once(lambda: MotionManta.from_pretrained(motion_folder).to(device))

    def load(self) -> None:
        self.backbone()
        self.manta()

    def prepare(self, footage: Footage) -> Glimpses:
        return glimpse(footage)

    @torch.no_grad()
    def encode(self, batch: Sequence[Glimpses]) -> list[Description]:
        movements = [file.movement for file in batch if file.movement]
        pictures = self.see([file.picture for file in batch], PICTURE_KEEP)
        subjects = iter(self.see([movement.subject for movement in movements], SUBJECT_KEEP))
        motions = iter(self.motions(movements))
        return [
            assemble(file, picture, *((next(subjects), next(motions)) if file.movement else ()))
            for file, picture in zip(batch, pictures, strict=True)
        ]

    def see(self, groups: Sequence[Frames], keep: dict[int, float]) -> list[View]:
        """The backbone's view of each group of frames, from one call."""
        if not groups:
            return []
        view = self.backbone()(torch.from_numpy(np.concatenate([frames.pixels for frames in groups])), keep=keep)
        counts = [len(frames.pixels) for frames in groups]
        return [View(*parts) for parts in zip(*(part.split(counts) for part in view), strict=True)]

    @torch.no_grad()
    def motions(self, movements: Sequence[Movement]) -> list[Motion]:
        if not movements:
            return []
        manta = self.manta()
        flow = torch.from_numpy(np.stack([movement.flow for movement in movements])).float()
        mirrored = flow.flip(-1) * torch.tensor([-1.0, 1.0])[:, None, None]
        outputs = manta(torch.stack([flow, mirrored], 1).flatten(0, 1).to(self.device))
        sequences, gates = (part.cpu().unflatten(0, (-1, 2)) for part in outputs)
        return [
            Motion(sequence.half(), torch.tensor(manta.scales), gate[0], torch.from_numpy(movement.seconds))
            for sequence, gate, movement in zip(sequences, gates, movements, strict=True)
        ]


def assemble(file: Glimpses, picture: View, subject: View | None = None, motion: Motion | None = None) -> Description:
    moving = subject and file.movement and select(subject, file.movement.subject, SUBJECT_REGIONS, file.movement.speed)
    return Description(
        duration_seconds=file.duration_seconds,
        pooled=unit_mean(torch.cat([view.pooled for view in (picture, subject) if view])),
        blank=bool(file.blank),
        picture=select(picture, file.picture, PICTURE_REGIONS),
        texture=unit_mean(picture.texture),
        subject=moving or None,
        motion=motion,
        pace=file.movement and torch.from_numpy(file.movement.pace).float(),
    )


def select(view: View, frames: Frames, count: int, speed: np.ndarray | None = None) -> Look:
    """SAML's attention: keep the regions that draw the most of it, times their speed in a clip."""
    attention, per_frame = view.attention, view.attention.shape[1]
    if speed is not None:
        by_patch = F.adaptive_avg_pool2d(torch.from_numpy(speed), view.owner.shape[1:]).flatten(1)
        by_region = torch.zeros_like(attention)
        attention = attention * by_region.scatter_reduce(1, view.owner.flatten(1), by_patch, "mean", include_self=False)
    top = (attention.flatten() + 1e-12).topk(min(count, attention.numel()))
    rank = torch.full((attention.numel(),), -1).scatter(0, top.indices, torch.arange(len(top.indices)))
    return Look(
        regions=F.normalize(view.regions.flatten(0, 1)[top.indices], dim=-1).half(),
        attention=top.values / top.values.sum(),
        owner=rank[view.owner + per_frame * torch.arange(len(attention))[:, None, None]],
        seconds=torch.from_numpy(frames.seconds),
        windows=torch.from_numpy(frames.windows),
        pooled=unit_mean(view.pooled),
    )


def unit_mean(vectors: Tensor) -> Tensor:
    return F.normalize(vectors.mean(0), dim=0)
