"""The window that follows a clip's motion, and what is seen through it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..media.source import Rectangle

CROP = 24  # the side of the flow window that the motion model reads
WHOLE: Rectangle = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Track:
    """Where the motion is, in flow pixels."""

    centres: np.ndarray  # (steps, 2) x and y
    spread: float  # the motion's distance from its centre, over the whole clip
    size: tuple[int, int]  # the flow's width and height

    def window(self, step: int) -> Rectangle:
        """The part of the frame that the backbone looks at."""
        size = np.array(self.size)
        sides = np.minimum(np.clip(3.6 * self.spread, 0.45 * size.min(), size.max()), size)
        x, y = np.clip(self.centres[step] - sides / 2, 0, size - sides) / size
        width, height = sides / size
        return float(x), float(y), float(width), float(height)


def speed_of(flow: np.ndarray) -> np.ndarray:
    """(..., 2) velocities to (...) speeds."""
    return np.sqrt(np.square(flow[..., 0]) + np.square(flow[..., 1]))


def follow(speed: np.ndarray) -> Track:
    """Track the centre of a (steps, height, width) speed map, smoothly; slow steps follow their neighbours."""
    steps, height, width = speed.shape
    energy = np.square(speed)
    energy = np.sqrt(np.maximum(energy - 0.05 * np.percentile(energy[:, ::3, ::3], 99.5), 0)) + 1e-9
    marginals = [(energy.sum(1), np.arange(width)), (energy.sum(2), np.arange(height))]
    mass = marginals[0][0].sum(1, dtype=np.float64)
    nearby = (np.exp(-0.5 * ((np.arange(steps)[:, None] - np.arange(steps)) / 2.5) ** 2) + 1e-3) * mass
    centres = nearby @ np.stack([along @ places / mass for along, places in marginals], 1) / nearby.sum(1)[:, None]
    scatter = sum((along * (places - centres[:, [axis]]) ** 2).sum() for axis, (along, places) in enumerate(marginals))
    return Track(centres, float(np.sqrt(scatter / mass.sum())), (width, height))


def flow_window(flow: np.ndarray, track: Track) -> np.ndarray:
    """(steps, 2, CROP, CROP) the flow around the track."""
    side = float(np.clip(6 * track.spread, 32, 1.2 * max(track.size)))
    zoom, crops = side / (2 * CROP), []
    for step, (x, y) in zip(flow, track.centres, strict=True):
        warp = np.array([[zoom, 0, x - side / 2], [0, zoom, y - side / 2]], np.float32)
        doubled = cv2.warpAffine(step, warp, (2 * CROP, 2 * CROP), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        crops.append(cv2.resize(doubled, (CROP, CROP), interpolation=cv2.INTER_AREA))
    return np.stack(crops).transpose(0, 3, 1, 2)


def cut(picture: np.ndarray, window: Rectangle, side: int) -> np.ndarray:
    """The window's part of a picture, resized to a square."""
    height, width = picture.shape[:2]
    left, top = min(int(window[0] * width), width - 1), min(int(window[1] * height), height - 1)
    part = picture[top : top + max(1, round(window[3] * height)), left : left + max(1, round(window[2] * width))]
    return cv2.resize(part, (side, side), interpolation=cv2.INTER_AREA if part.shape[1] > side else cv2.INTER_CUBIC)
