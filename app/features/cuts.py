"""Scene cuts: a change between two frames that is far larger than the changes around it."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from app.media.footage import Footage, Frame
from app.media.source import Trim

CUT_SIDE = 48
FRAMES_PER_SECOND = 30
NEIGHBOURS = 7  # changes on either side: enough to span the repeated frames of a slow camera
NOISE_LEVELS = 2
# A cut's least change, and how many times its neighbours' it must be. Within one scene a cut changes no more than a
# dropped frame can, so it must stand out further.
NEW_SCENE = (0.25, 2.0)
SAME_SCENE = (0.05, 10.0)


class ShotFrame(NamedTuple):
    shot: int  # rises by one at each cut
    start_seconds: float
    end_seconds: float
    frame: Frame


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


def frames_by_shot(footage: Footage) -> Iterator[ShotFrame]:
    """The frames in order, thinned to a usual rate, from one pass that runs a few frames ahead."""
    indices = sampled(footage, 1 / FRAMES_PER_SECOND)
    edges = np.append(footage.times[indices], footage.duration_seconds)
    changes = deque([0.0] * NEIGHBOURS, maxlen=2 * NEIGHBOURS + 1)
    waiting: deque[tuple[float, float, Frame]] = deque()
    shot, previous = 0, None
    for number, frame in enumerate(chain(footage.frames(indices), [None] * NEIGHBOURS)):
        small = frame.rgb(CUT_SIDE) if frame else None
        changes.append(0.0 if small is None or previous is None else change(previous, small))
        previous = small
        if frame:
            waiting.append((float(edges[number]), float(edges[number + 1]), frame))
        if len(changes) == changes.maxlen:
            shot += _is_cut(list(changes))
            yield ShotFrame(shot, *waiting.popleft())


def _is_cut(changes: list[float]) -> bool:
    """At the middle one of these changes. A flash makes two large ones, so neither counts."""
    middle = changes.pop(NEIGHBOURS)
    return any(middle > max(least, times * max(changes)) for least, times in (NEW_SCENE, SAME_SCENE))


def find_shots(footage: Footage) -> list[Trim]:
    """The stretches between cuts."""
    shots = groupby(frames_by_shot(footage), key=lambda frame: frame.shot)
    return list(pairwise([*(next(frames).start_seconds for _, frames in shots), footage.duration_seconds]))
