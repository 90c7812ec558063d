"""What every reader returns: timed frames, decoded only when asked for. An image is footage of one frame."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np


class Frame(Protocol):
    def rgb(self, short_side: int) -> np.ndarray:
        """(height, width, 3) uint8 sRGB, upright and in proportion; reduced to `short_side`, but never enlarged."""


class Footage(ABC):
    times: np.ndarray  # (frames,) rising: when each frame appears, in seconds from the first
    duration_seconds: float  # 0 for an image

    @abstractmethod
    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        """One frame for each index, in one pass. The indices never fall; they may repeat."""

    @property
    def frame_seconds(self) -> float:
        """How long a frame is usually on show. Needs two frames or more."""
        return float(np.median(np.diff(self.times)))

    def indices_at(self, seconds: np.ndarray) -> np.ndarray:
        """The frame on show at each moment."""
        return (np.searchsorted(self.times, seconds + 1e-4, side="right") - 1).clip(0)

    def spread(self, count: int) -> np.ndarray:
        """The frames at the middles of `count` equal stretches."""
        return self.indices_at((np.arange(count) + 0.5) / count * self.duration_seconds)


def reduced_size(width: float, height: float, short_side: int) -> tuple[int, int]:
    """The (width, height) that `Frame.rgb` gives for a picture of this size."""
    scale = min(1.0, short_side / min(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


@dataclass(frozen=True)
class ArrayFrame:
    pixels: np.ndarray  # (height, width, 3) uint8

    def rgb(self, short_side: int) -> np.ndarray:
        height, width = self.pixels.shape[:2]
        size = reduced_size(width, height, short_side)
        return self.pixels if size == (width, height) else cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)


class ArrayFootage(Footage):
    """Footage held in memory: a disturbed copy of a clip, or the camera's last seconds."""

    def __init__(self, pictures: Sequence[np.ndarray], times: np.ndarray, duration_seconds: float) -> None:
        self.pictures, self.times, self.duration_seconds = pictures, times, duration_seconds

    @classmethod
    def still(cls, picture: np.ndarray) -> "ArrayFootage":
        return cls([picture], np.zeros(1), 0.0)

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        return (ArrayFrame(self.pictures[index]) for index in indices)
