"""Scene cuts: a change between two frames that is far larger than the changes around it."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import TypeVar

import cv2
import numpy as np

from app.media.footage import Footage
from app.media.source import Trim

T = TypeVar("T")

CUT_SIDE = 48
SEARCH_SPACING_SECONDS = 0.1
NEIGHBOURS = 4  # changes on either side, against which one is judged
MIN_CHANGE = 0.004  # in units of the pictures' own contrast
MIN_RATIO = 4.0
NOISE_LEVELS = 2


def sampled(footage: Footage, spacing_seconds: float) -> np.ndarray:
    """Frames that are about this far apart, or all of them where the footage has fewer."""
    frame_seconds = float(np.median(np.diff(footage.times))) if len(footage.times) > 1 else spacing_seconds
    step = max(1, round(spacing_seconds / frame_seconds)) * frame_seconds  # whole frames, so that motion stays even
    return np.unique(footage.indices_at(np.arange(frame_seconds / 2, footage.times[-1] + frame_seconds, step)))


def change(earlier: np.ndarray, later: np.ndarray) -> float:
    """How much of two small RGB pictures is unlike anything near the same place in the other: motion counts little."""
    strays = sum(_outside(a, b) for a, b in ((earlier, later), (later, earlier)))
    contrast = sum(float(cv2.meanStdDev(picture)[1].mean()) for picture in (earlier, later))
    return strays / (contrast + 2 * NOISE_LEVELS)


def _outside(picture: np.ndarray, other: np.ndarray) -> float:
    near = np.ones((3, 3), np.uint8)
    beyond = cv2.max(cv2.subtract(picture, cv2.dilate(other, near)), cv2.subtract(cv2.erode(other, near), picture))
    return float(cv2.threshold(beyond, NOISE_LEVELS, 0, cv2.THRESH_TOZERO)[1].mean())


def number_shots(frames: Iterable[tuple[T, np.ndarray]]) -> Iterator[tuple[int, T]]:
    """Each thing with the number of its shot, going by its picture of CUT_SIDE. It reads NEIGHBOURS ahead."""
    changes = deque([0.0] * NEIGHBOURS, maxlen=2 * NEIGHBOURS + 1)
    waiting: deque[T] = deque()
    shot, previous = 0, None
    for frame in chain(frames, [None] * NEIGHBOURS):
        changes.append(0.0 if frame is None or previous is None else change(previous, frame[1]))
        if frame is not None:
            waiting.append(frame[0])
            previous = frame[1]
        if len(changes) == changes.maxlen:
            others = list(changes)
            shot += others.pop(NEIGHBOURS) > max(MIN_CHANGE, MIN_RATIO * max(others))
            yield shot, waiting.popleft()


def find_shots(footage: Footage) -> list[Trim]:
    """The stretches between cuts. The few frames around a cut that were not looked at belong to neither."""
    indices = sampled(footage, SEARCH_SPACING_SECONDS).tolist()
    numbered = number_shots(zip(indices, (frame.rgb(CUT_SIDE) for frame in footage.frames(indices)), strict=True))
    edges = [0.0]
    for (shot, last), (following, first) in pairwise(numbered):
        if following != shot:
            edges += footage.times[[last + 1, first]].tolist()
    return list(zip(edges[::2], [*edges[1::2], footage.duration_seconds], strict=True))
