"""The default method's networks: ModelInputs in, Features out."""

import copy
import functools
from collections.abc import Callable, Sequence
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
from .regions import picture_regions, subject_regions, unit_mean
from .workers import CORES, MIN_CORES, model_inputs_elsewhere

VERSION = 5  # part of every cache key: raise it with any change to what a file's Features would be
SQUARES_REMEMBERED = 48
STILL_PACE = torch.tensor([np.log(STILL_SPEED / 10), 0, 0], dtype=torch.float32)

Network = Callable[[np.ndarray], Sequence[Tensor]]  # (n, side, side, 3) squares to outputs that each have n rows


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
        self._to_backbone: Network = lambda squares: self.backbone()(torch.from_numpy(squares))
        self._to_siglip: Network = lambda squares: [self.siglip()(torch.from_numpy(squares))]

    def load(self) -> None:
        self.backbone()
        self.manta()
        if self.uses_siglip:
            self.siglip()
            if self.device.type != "cpu":  # ZeroGPU deletes the file once the picture tower has been loaded from it
                self.siglip_text()

    def remembering(self) -> "DefaultExtractor":
        """For overlapping windows: the same extractor, with no second look at a square that it has seen lately."""
        same = copy.copy(self)
        same._to_backbone, same._to_siglip = _remembered(self._to_backbone), _remembered(self._to_siglip)
        return same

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
        view = self._to_backbone(np.concatenate([frames.pixels for frames in groups]))
        counts = [len(frames.pixels) for frames in groups]
        return [BackboneOutput(*parts) for parts in zip(*(part.split(counts) for part in view), strict=True)]

    def siglip_vectors(self, batch: Sequence[ModelInputs]) -> Sequence[Tensor | None]:
        if not (self.uses_siglip and batch):
            return [None] * len(batch)
        return self._to_siglip(np.stack([file.siglip for file in batch]))[0].unbind()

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


def _remembered(network: Network) -> Network:
    @functools.lru_cache(SQUARES_REMEMBERED)
    def see(pixels: bytes, side: int) -> Sequence[Tensor]:
        return network(np.frombuffer(pixels, np.uint8).reshape(1, side, side, 3).copy())

    def see_each(squares: np.ndarray) -> Sequence[Tensor]:
        outputs = (see(square.tobytes(), len(square)) for square in squares)
        return [torch.cat(parts) for parts in zip(*outputs, strict=True)]

    return see_each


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
