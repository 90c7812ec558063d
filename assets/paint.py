"""Smooth shapes and natural-looking noise, shared by every drawing."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

SUPERSAMPLE = 3
T = TypeVar("T")


def pick(rng: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def rgb(code: str) -> np.ndarray:
    """Six hex digits as three floats from 0 to 255."""
    return np.array(list(bytes.fromhex(code)), np.float32)


def palette(codes: str) -> list[np.ndarray]:
    return [rgb(code) for code in codes.split()]


def mix(start: np.ndarray, end: np.ndarray, share: float | np.ndarray) -> np.ndarray:
    return start + (end - start) * share


def to_bytes(levels: ArrayLike) -> np.ndarray:
    return np.clip(np.asarray(levels), 0, 255).astype(np.uint8)


def rounded(points: ArrayLike, *, closed: bool = True) -> np.ndarray:
    """Chaikin's corner cutting: a polygon (n, 2) becomes a smooth curve."""
    curve = np.asarray(points, float)
    for _ in range(3):
        following = np.roll(curve, -1, axis=0)
        cut = np.stack([mix(curve, following, 0.25), mix(curve, following, 0.75)], axis=1).reshape(-1, 2)
        curve = cut if closed else np.vstack([curve[0], cut[:-2], curve[-1]])
    return curve


def noise(rng: np.random.Generator, shape: tuple[int, ...], cells: tuple[int, int], *, octaves: int = 3) -> np.ndarray:
    """Fractal noise (height, width, 1) of unit deviation, whose coarsest octave has `cells` rows and columns."""
    total = np.zeros(shape[:2], np.float32)
    for octave in range(octaves):
        grid = rng.standard_normal((cells[0] << octave, cells[1] << octave), np.float32)
        total += cv2.resize(grid, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC) * 0.6**octave
    return (total / total.std())[..., None]


class Canvas:
    """An RGB picture that is painted larger than it is shown. Coordinates are (x, y) in shown pixels."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._draw = ImageDraw.Draw(image, "RGBA")

    @classmethod
    def blank(cls, width: int, height: int) -> "Canvas":
        return cls(Image.new("RGB", (width * SUPERSAMPLE, height * SUPERSAMPLE)))

    def polygon(self, points: ArrayLike, colour: np.ndarray, *, opacity: float = 1.0) -> None:
        corners = (np.asarray(points) * SUPERSAMPLE).round().ravel().tolist()
        self._draw.polygon(corners, fill=(*to_bytes(colour).tolist(), round(255 * opacity)))

    def box(self, left: float, top: float, width: float, height: float, colour: np.ndarray) -> None:
        self.polygon([(left, top), (left + width, top), (left + width, top + height), (left, top + height)], colour)

    def gradient(self, top: int, bottom: int, upper: np.ndarray, lower: np.ndarray) -> None:
        """Fill the whole width between two rows."""
        for y in range(top, bottom):
            self.box(0, y, self.image.width, 1, mix(upper, lower, (y - top) / (bottom - top)))

    def ellipse(self, centre: ArrayLike, radii: ArrayLike, colour: np.ndarray, *, opacity: float = 1.0) -> None:
        self.polygon(np.asarray(centre) + _CIRCLE * np.asarray(radii), colour, opacity=opacity)

    def stroke(self, points: ArrayLike, radii: ArrayLike, colour: np.ndarray) -> None:
        """A line with round ends, and either one radius or one at each point."""
        centres = np.asarray(points, float)
        rings = (centres[:, None] + _CIRCLE * np.reshape(np.asarray(radii), (-1, 1, 1))).astype(np.float32)
        for index in range(len(rings) - 1):
            self.polygon(cv2.convexHull(rings[index : index + 2].reshape(-1, 2))[:, 0], colour)

    def shown(self) -> np.ndarray:
        """The finished picture, (height, width, 3) uint8."""
        return np.array(self.image.reduce(SUPERSAMPLE))


_ANGLES = np.linspace(0, 2 * np.pi, 36, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
WHITE, INK = rgb("ffffff"), rgb("23202b")
