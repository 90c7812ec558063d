"""Ways to spoil a query: those of the Manta paper, and those on which SAML is known to fail.

Each is seeded, and a stronger one holds the weaker one, so a curve over strengths is smooth.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from ..media.footage import ArrayFrame, Footage, Frame

SHORT_SIDE = 360
FRAMES_AT_ONCE = 64
STRETCHES = 16  # a clip is shuffled, or interrupted, in this many parts
CURVE_STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Dose:
    """One frame of the disturbed copy."""

    strength: float
    index: int
    progress: float  # through the clip, from 0 to below 1


Paint = Callable[[np.ndarray, Dose], np.ndarray]
Reorder = Callable[[int, float], np.ndarray]  # the number of frames and a strength, to the frame shown in each place


@dataclass(frozen=True)
class Disturbance:
    title: str
    at_full: str  # what a strength of 1 means
    paint: Paint = lambda picture, _: picture
    reorder: Reorder = lambda count, _: np.arange(count)
    needs_clip: bool = False
    gradual: bool = True  # otherwise it is all or nothing

    @property
    def strengths(self) -> tuple[float, ...]:
        """Those at which a curve is measured."""
        return CURVE_STRENGTHS if self.gradual else (0.0, 1.0)

    def apply(self, footage: Footage, strength: float) -> Footage:
        """`strength` runs from 0 to 1. Frames are decoded and painted only when they are asked for."""
        return DisturbedFootage(footage, self, strength) if strength else footage


class DisturbedFootage(Footage):
    def __init__(self, clean: Footage, disturbance: Disturbance, strength: float) -> None:
        self.times, self.duration_seconds = clean.times, clean.duration_seconds
        self._clean, self._paint, self._strength = clean, disturbance.paint, strength
        self._shown = disturbance.reorder(len(clean.times), strength)

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        waiting = iter(indices)
        while some := list(islice(waiting, FRAMES_AT_ONCE)):
            needed = np.unique(self._shown[some]).tolist()
            pictures = dict(zip(needed, (frame.rgb(SHORT_SIDE) for frame in self._clean.frames(needed)), strict=True))
            for index in some:
                dose = Dose(self._strength, int(index), index / len(self.times))
                yield ArrayFrame(self._paint(pictures[self._shown[index]], dose))


def _chosen_stretches(share: float) -> np.ndarray:
    return np.random.default_rng(0).permutation(STRETCHES)[: round(share * STRETCHES)]


def _reverse(count: int, strength: float) -> np.ndarray:
    order, kept = np.arange(count), round(count * (1 - strength) / 2)
    order[kept : count - kept] = order[kept : count - kept][::-1]
    return order


def _shuffle(count: int, strength: float) -> np.ndarray:
    stretches, order, moved = (
        np.array_split(np.arange(count), STRETCHES),
        np.arange(STRETCHES),
        _chosen_stretches(strength),
    )
    order[moved] = np.roll(moved, 1)
    return np.concatenate([stretches[index] for index in order])


def _scatter_shapes(picture: np.ndarray, count: int, seed: int, *, clear: float = 0.0) -> np.ndarray:
    """Coloured discs and bars, centred outside the middle `clear` share of the width and height."""
    rng, picture = np.random.default_rng(seed), picture.copy()
    height, width = picture.shape[:2]
    while count:
        place, reach, colour = rng.random(2), rng.uniform(-0.1, 0.1, 2) * min(width, height), rng.integers(0, 256, 3)
        if np.abs(place - 0.5).max() >= clear / 2:
            start, end = ((place * (width, height) + sign * reach).astype(int).tolist() for sign in (-1, 1))
            thickness = max(round(min(width, height) * rng.uniform(0.02, 0.14)), 1)
            cv2.line(picture, start, end, colour.tolist(), thickness, cv2.LINE_AA)
            count -= 1
    return picture


def _irrelevant(picture: np.ndarray, dose: Dose) -> np.ndarray:
    stretch = int(dose.progress * STRETCHES)
    if stretch not in _chosen_stretches(dose.strength / 2):
        return picture
    return _scatter_shapes(np.full_like(picture, 128), 60, stretch)


def _noise(picture: np.ndarray, dose: Dose) -> np.ndarray:
    grain = np.random.default_rng(dose.index).standard_normal(picture.shape, np.float32)
    return (picture + 64 * dose.strength * grain).clip(0, 255).astype(np.uint8)


def _rain(picture: np.ndarray, dose: Dose) -> np.ndarray:
    height, width = picture.shape[:2]
    tops = np.random.default_rng(dose.index).random((round(600 * dose.strength), 2)) * (width, height)
    streaks = np.stack([tops, tops + np.array([0.02, 0.09]) * height], 1) - (0, 0.05 * height)
    wet = cv2.polylines(picture.copy(), list(streaks.astype(np.int32)), False, (225, 230, 240), 1, cv2.LINE_AA)
    return cv2.addWeighted(wet, 0.7, picture, 0.3, 0)


def _light(picture: np.ndarray, dose: Dose) -> np.ndarray:
    stops = dose.strength * (2 * np.cos(4 * np.pi * dose.progress + np.pi) - 1)
    return cv2.convertScaleAbs(picture, alpha=2**stops)


def _blur(picture: np.ndarray, dose: Dose) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), 0.03 * dose.strength * min(picture.shape[:2]))


def _middle(picture: np.ndarray, share: float) -> tuple[slice, slice]:
    rows, columns = (slice(gap := int(side * (1 - share) / 2), side - gap) for side in picture.shape[:2])
    return rows, columns


def _occlude(picture: np.ndarray, dose: Dose) -> np.ndarray:
    covered = picture.copy()
    covered[_middle(picture, (dose.strength / 2) ** 0.5)] = 128
    return covered


def _shrink(picture: np.ndarray, dose: Dose) -> np.ndarray:
    canvas = np.full_like(picture, 128)
    middle = canvas[_middle(picture, 0.25**dose.strength)]
    middle[:] = cv2.resize(picture, middle.shape[1::-1], interpolation=cv2.INTER_AREA)
    return canvas


def _clutter(picture: np.ndarray, dose: Dose) -> np.ndarray:
    return _scatter_shapes(picture, round(60 * dose.strength), 0, clear=0.6)


DISTURBANCES = {
    "irrelevant": Disturbance("Irrelevant frames", "half of the clip is other pictures", _irrelevant, needs_clip=True),
    "reverse": Disturbance("Reversed order", "the whole clip runs backwards", reorder=_reverse, needs_clip=True),
    "shuffle": Disturbance("Shuffled order", "all 16 parts of the clip move", reorder=_shuffle, needs_clip=True),
    "noise": Disturbance("Gaussian noise", "its standard deviation is 64 levels of 255", _noise),
    "rain": Disturbance("Rain", "600 streaks cross each frame", _rain),
    "light": Disturbance("Light changes", "the light falls to an eighth, and in a clip swings up to double", _light),
    "mirror": Disturbance(
        "Mirroring", "left and right change places", lambda picture, _: cv2.flip(picture, 1), gradual=False
    ),
    "blur": Disturbance("Blur", "its standard deviation is 3% of the shorter side", _blur),
    "occlusion": Disturbance("Occlusion", "a grey box covers half of the picture", _occlude),
    "scale": Disturbance("Change of scale", "the picture is a quarter of its width", _shrink),
    "clutter": Disturbance("Clutter", "60 shapes surround the middle", _clutter),
}
