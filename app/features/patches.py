"""The close look that inspection takes: every patch of a picture that keeps its proportions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..media.footage import Footage
from .describer import Extractor
from .extractor import DefaultExtractor

VERSION = 1  # part of every cache key: raise it with any change to what a file's Patches would be
PATCHES, PATCH_SIDE = 1024, 14
READ_SIDE = 512  # the short side of so many patches is at most 448 pixels
DEPTHS = (0.5, 0.75, 1.0)  # this far through a transformer: from texture to what a thing is


@dataclass(frozen=True, eq=False)
class Patches:
    features: Tensor  # (rows, columns, width) unit vectors

    def to_tensors(self) -> dict[str, Tensor]:
        return vars(self)

    @classmethod
    def from_tensors(cls, flat: dict[str, Tensor]) -> Self:
        return cls(**flat)


def middle_picture(footage: Footage, short_side: int = READ_SIDE) -> np.ndarray:
    """What is inspected: an image, or a clip's middle frame."""
    (frame,) = footage.frames(footage.spread(1).tolist())
    return frame.rgb(short_side)


class PatchExtractor(Extractor[np.ndarray, Patches]):
    def __init__(self, usual: DefaultExtractor) -> None:
        """It shares the usual extractor's backbone."""
        self.identity = {"patches": str(VERSION), "backbone": usual.identity["backbone"]}
        self.backbone, self.device = usual.backbone, usual.device

    def load(self) -> None:
        self.backbone()

    def prepare(self, footage: Footage) -> np.ndarray:
        picture = middle_picture(footage)
        height, width = picture.shape[:2]
        rows = int(np.clip(round((PATCHES * height / width) ** 0.5), 1, PATCHES))
        size = round(PATCHES / rows) * PATCH_SIDE, rows * PATCH_SIDE
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[1] < height else cv2.INTER_CUBIC)

    def encode(self, batch: Sequence[np.ndarray]) -> list[Patches]:
        return [self._patches(torch.from_numpy(picture)[None]) for picture in batch]  # their shapes differ

    def _patches(self, picture: Tensor) -> Patches:
        backbone = self.backbone()
        if backbone.has_class_token:
            layers = backbone.patches(picture, [round(depth * len(backbone.network.blocks)) for depth in DEPTHS])[:, 0]
        else:
            layers = backbone(picture).regions
        return Patches(F.normalize(F.normalize(layers, dim=-1).mean(0), dim=-1).half().contiguous())
