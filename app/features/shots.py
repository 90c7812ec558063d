"""Which frames belong together, by one measure of change: the cuts of a recording, and the main scene of a clip."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from ..media.footage import Footage, Frame
from ..media.source import Trim

CUT_SIDE = 48
FRAMES_PER_SECOND = 30
NEIGHBOURS = 7  # changes on either side: enough to span the repeated frames of a slow camera
NOISE_LEVELS = 2
# A cut's least change, and how many times its neighbours' it must be. Within one scene a cut changes no more than a
# dropped frame can, so it must stand out further.
NEW_SCENE = (0.25, 2.0)
SAME_SCENE = (0.05, 10.0)
# A clip's sampled frames lie further apart than a recording's, so they are compared smaller, where motion counts less.
LINK_SIDE = 16
LINK_CHANGE = 0.15  # two frames that differ less than this are of one scene
MAIN_SHARE = 0.4  # with less than this in one scene, the camera is sweeping and every frame belongs


class ShotFrame(NamedTuple):
    shot: int  # rises by one at each cut
    start_seconds: float
    end_seconds: float
    frame: Frame


class Scene(NamedTuple):
    indices: np.ndarray  # of the largest set of frames that are joined by a chain of alike ones
    unbroken: bool  # every frame is like the one before it


def sampled(footage: Footage, spacing_seconds: float) -> np.ndarray:
    """Frames that are about this far apart, or all of them where the footage has fewer."""
    frame_seconds = footage.frame_seconds if len(footage.times) > 1 else spacing_seconds
    step = max(1, round(spacing_seconds / frame_seconds)) * frame_seconds  # whole frames, so that motion stays even
    return np.unique(footage.indices_at(np.arange(frame_seconds / 2, footage.times[-1] + frame_seconds, step)))


def changes_between(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """(n, n) how much of two small pictures is unlike anything near the same place in the other."""
    near = np.ones((3, 3), np.uint8)
    levels, highest, lowest = (
        np.stack(each).reshape(len(pictures), -1).astype(np.int16)
        for each in (pictures, [cv2.dilate(p, near) for p in pictures], [cv2.erode(p, near) for p in pictures])
    )
    beyond = np.maximum(levels[:, None] - highest, lowest - levels[:, None])
    strays = (beyond * (beyond > NOISE_LEVELS)).mean(-1, dtype=np.float32)
    contrast = np.array([cv2.meanStdDev(picture)[1].mean() for picture in pictures]) + NOISE_LEVELS
    return (strays + strays.T) / (contrast[:, None] + contrast)


def main_scene(greys: Mapping[int, np.ndarray]) -> Scene:
    """Of frames by their index. Flow means nothing across a flash, an insert or another shot."""
    indices = np.array(sorted(greys))
    small = [cv2.resize(greys[index], (LINK_SIDE, LINK_SIDE), interpolation=cv2.INTER_AREA) for index in indices]
    linked = changes_between(small) < LINK_CHANGE
    if linked.diagonal(1).all():
        return Scene(indices, True)
    for _ in range(len(indices).bit_length()):
        linked = linked @ linked
    scene = indices[linked[linked.sum(1).argmax()]]
    return Scene(scene if len(scene) >= max(2, MAIN_SHARE * len(indices)) else indices, False)


def frames_by_shot(footage: Footage) -> Iterator[ShotFrame]:
    """The frames in order, thinned to a usual rate, from one pass that runs a few frames ahead."""
    indices = sampled(footage, 1 / FRAMES_PER_SECOND)
    edges = np.append(footage.times[indices], footage.duration_seconds)
    changes = deque([0.0] * NEIGHBOURS, maxlen=2 * NEIGHBOURS + 1)
    waiting: deque[tuple[float, float, Frame]] = deque()
    shot, previous = 0, None
    for number, frame in enumerate(chain(footage.frames(indices), [None] * NEIGHBOURS)):
        small = frame.rgb(CUT_SIDE) if frame else None
        changes.append(0.0 if small is None or previous is None else float(changes_between([previous, small])[0, 1]))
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
