"""The default method's networks: Glimpses in, Descriptions out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from app.features.colour import colour_histogram
from app.features.describer import Extractor, once
from app.features.description import Description, Motion
from app.features.glimpses import STILL_SPEED, Frames, Glimpses, Movement, glimpse
from app.features.looks import picture_look, subject_look, unit_mean
from app.features.workers import CORES, MIN_CORES, glimpse_elsewhere
from app.media.footage import Footage
from app.media.source import Source, content_hash
from models import siglip
from models.backbone import Backbone, View, weights_of
from models.motion import MotionManta

VERSION = 2  # part of every cache key: raise it with any change to what a file's Description would be
STILL_PACE = torch.tensor([np.log(STILL_SPEED / 10), 0, 0], dtype=torch.float32)


class DefaultExtractor(Extractor[Glimpses]):
    """The networks load on first use. `second_look` adds SigLIP 2."""

    def __init__(self, backbone: str, motion_folder: Path, device: torch.device, *, second_look: bool = False) -> None:
        self.device, self.second_look = device, second_look
        self.identity = {
            "descriptions": str(VERSION),
            "backbone": str(weights_of(backbone)),
            "motion": content_hash(motion_folder / "model.safetensors"),
        } | ({"second look": str(siglip.WEIGHTS)} if second_look else {})
        self.backbone = once(lambda: Backbone(backbone, device))
        self.manta = once(lambda: MotionManta.from_pretrained(motion_folder).to(device))
        self.siglip = once(lambda: siglip.Siglip(device))

    def load(self) -> None:
        self.backbone()
        self.manta()
        if self.second_look:
            self.siglip()

    def prepare(self, footage: Footage) -> Glimpses:
        return glimpse(footage)

    def prepare_file(self, source: Source) -> Glimpses:
        spread = self.device.type != "cpu" and CORES >= MIN_CORES
        return glimpse_elsewhere(source) if spread else super().prepare_file(source)

    def encode(self, batch: Sequence[Glimpses]) -> list[Description]:
        movements = [file.movement for file in batch if file.movement]
        pictures = self.see([file.picture for file in batch])
        moving = zip(self.see([movement.subject for movement in movements]), self.motions(movements), strict=True)
        return [
            assemble(file, picture, meaning, next(moving) if file.movement else None)
            for file, picture, meaning in zip(batch, pictures, self.meanings(batch), strict=True)
        ]

    def see(self, groups: Sequence[Frames]) -> list[View]:
        """The backbone's view of each group of frames, from one call."""
        if not groups:
            return []
        view = self.backbone()(torch.from_numpy(np.concatenate([frames.pixels for frames in groups])))
        counts = [len(frames.pixels) for frames in groups]
        return [View(*parts) for parts in zip(*(part.split(counts) for part in view), strict=True)]

    def meanings(self, batch: Sequence[Glimpses]) -> Sequence[Tensor | None]:
        if not (self.second_look and batch):
            return [None] * len(batch)
        return self.siglip().see(torch.from_numpy(np.stack([file.second_look for file in batch]))).unbind()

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


def assemble(file: Glimpses, picture: View, meaning: Tensor | None, moving: tuple[View, Motion] | None) -> Description:
    """A file's Description from the networks' outputs: `moving` is the subject's view and its motion."""
    pooled, subject, motion, pace = picture.pooled, None, None, STILL_PACE if file.duration_seconds else None
    if moving and file.movement:
        view, motion = moving
        pooled = torch.cat([pooled, view.pooled])
        subject = subject_look(view, file.movement.subject, file.movement.velocity)
        pace = torch.from_numpy(file.movement.pace).float()
    return Description(
        duration_seconds=file.duration_seconds,
        pooled=unit_mean(pooled),
        blank=file.blank,
        unbroken=file.unbroken,
        picture=picture_look(picture, file.picture),
        colour=colour_histogram(file.picture, picture.attention[0]),
        subject=subject,
        motion=motion,
        pace=pace,
        meaning=meaning,
    )
