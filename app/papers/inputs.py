"""Footage to the tensor that a trained Manta or SAML reads. Training and prediction both come this way."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..errors import InputError
from ..features.describer import once
from ..features.model_inputs import BLANK_LEVELS
from ..features.subject import WHOLE, cut
from ..media.footage import Footage
from ..networks import Backbone, FrameEncoder, resized_side, weights_of

VERSION = 1  # part of every cache key: raise it with any change to what a file's tensor would be
FRAMES_AT_ONCE = 16


@dataclass(frozen=True)
class SampledFrames:
    """Frames spread evenly over a file, as squares. A short clip repeats some, which are held only once."""

    distinct: np.ndarray  # (distinct frames, side, side, 3) uint8
    order: np.ndarray  # (frames,) indices into `distinct`
    seconds: np.ndarray  # (frames,)
    duration_seconds: float

    @property
    def blank(self) -> bool:
        return all(frame[::2, ::2].std(axis=(0, 1)).max() < BLANK_LEVELS for frame in self.distinct)


def sample_frames(footage: Footage, frames: int, side: int) -> SampledFrames:
    indices = footage.spread(frames)
    distinct, order = np.unique(indices, return_inverse=True)
    pixels = np.stack([cut(frame.rgb(side), WHOLE, side) for frame in footage.frames(distinct.tolist())])
    return SampledFrames(pixels, order, footage.times[indices], footage.duration_seconds)


class Reader(ABC):
    def __init__(self, backbone: str | None, frames: int, side: int) -> None:
        self.frames, self.side = frames, side
        self.identity = {
            "inputs": f"{type(self).__name__} {VERSION}: {frames} frames of {side} px",
            "backbone": str(backbone and weights_of(backbone)),
        }

    @abstractmethod
    def load(self) -> None:
        """Load the backbone now, if there is one."""

    def prepare(self, footage: Footage) -> SampledFrames:
        return sample_frames(footage, self.frames, self.side)

    @abstractmethod
    def tensor(self, sampled: SampledFrames) -> Tensor:
        """One file's input to the model, on the CPU."""


class PictureReader(Reader):
    """For SAML: an image, or a clip's middle frame, as (side, side, 3) pixels or (rows, columns, channels) features."""

    def __init__(self, backbone: str | None, side: int, device: torch.device) -> None:
        super().__init__(backbone, 1, side)
        self.backbone = once(lambda: Backbone(backbone, device) if backbone else None)

    def load(self) -> None:
        self.backbone()

    def tensor(self, sampled: SampledFrames) -> Tensor:
        pixels, backbone = torch.from_numpy(sampled.distinct), self.backbone()
        if backbone is None:
            return pixels[0]
        view = backbone(pixels)
        return view.regions[0].half()


class ClipReader(Reader):
    """For Manta: (frames, channels) features or, with no frozen backbone, (frames, height, width, 3) pixels."""

    def __init__(self, backbone: str | None, frames: int, side: int, device: torch.device) -> None:
        super().__init__(backbone, frames, resized_side(side))
        self.encoder = once(lambda: frame_encoder(backbone, side, device) if backbone else None)

    def load(self) -> None:
        self.encoder()

    @torch.no_grad()
    def tensor(self, sampled: SampledFrames) -> Tensor:
        pixels, encoder = torch.from_numpy(sampled.distinct), self.encoder()
        if encoder is None:
            return pixels[sampled.order]
        return torch.cat([encoder(part).cpu() for part in pixels.split(FRAMES_AT_ONCE)])[sampled.order].half()


def frame_encoder(backbone: str, side: int, device: torch.device) -> FrameEncoder:
    """Tried on one frame, since many timm models take only the size that they were trained at."""
    encoder = FrameEncoder(backbone, side, device)
    try:
        encoder(torch.zeros(1, side, side, 3, dtype=torch.uint8))
    except (AssertionError, RuntimeError) as error:
        raise InputError(f"{backbone} cannot read frames of {side} px: choose another --side") from error
    return encoder
