"""Turning a stored picture upright, and finding the rectangle in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from .footage import reduced_size
from .source import Rectangle

Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Turn:
    """One of the eight orientations: swap the axes first, then flip."""

    swap: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def from_display_matrix(cls, matrix: np.ndarray) -> "Turn":
        """The nearest orientation to FFmpeg's (9,) matrix, which shows (x, y) at (ax + cy, bx + dy)."""
        a, b, _, c, d = matrix[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size(self, size: Size) -> Size:
        """The size on the other side of the turn."""
        return (size[1], size[0]) if self.swap else size

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        if self.swap:
            pixels = cv2.transpose(pixels)
        if self.flip_x:
            pixels = cv2.flip(pixels, 1)
        return cv2.flip(pixels, 0) if self.flip_y else pixels


@dataclass(frozen=True)
class Crop:
    """The part of an upright picture that counts, in its pixels."""

    whole: Size
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def of(cls, whole: Size, rectangle: Rectangle | None) -> "Crop":
        x, y, across, down = rectangle or (0, 0, 1, 1)
        return cls._inside(whole, x * whole[0], y * whole[1], across * whole[0], down * whole[1])

    @classmethod
    def _inside(cls, whole: Size, left: float, top: float, width: float, height: float) -> "Crop":
        width, height = min(max(1, round(width)), whole[0]), min(max(1, round(height)), whole[1])
        return cls(whole, min(round(left), whole[0] - width), min(round(top), whole[1] - height), width, height)

    @property
    def size(self) -> Size:
        return self.width, self.height

    def reduced(self, short_side: int) -> "Crop":
        """This window in a picture scaled so that the window has the size that `Frame.rgb` promises."""
        width, height = reduced_size(self.width, self.height, short_side)
        across, down = width / self.width, height / self.height
        whole = round(self.whole[0] * across), round(self.whole[1] * down)
        return self._inside(whole, self.left * across, self.top * down, width, height)

    def cut(self, pixels: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(pixels[self.top : self.top + self.height, self.left : self.left + self.width])


def resized(pixels: np.ndarray, size: Size) -> np.ndarray:
    return pixels if pixels.shape[1::-1] == size else cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
