"""Overlapping windows of a long recording, from one pass over it. No window crosses a scene cut."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..features.flow import GAP_SECONDS, STEPS
from ..features.model_inputs import READ_SIDE
from ..features.shots import ShotFrame, frames_by_shot
from ..media.footage import ArrayFootage, Footage
from ..media.source import Trim

MIN_HOP_SECONDS = 0.75  # bounds the work for each second of video, however short the examples are
STILL_SECONDS = 0.5  # between the pictures that are compared with images
SLACK = 1.25  # a shot up to this many times a window's length is taken whole
MIN_SHOT_SHARE = 0.25  # of the shortest window: a briefer shot shows too little of any action


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame, which stands for the recording until the next one that was read."""

    start_seconds: float
    end_seconds: float
    picture: np.ndarray  # (height, width, 3) uint8


@dataclass(frozen=True)
class Window:
    moments: Sequence[Moment]
    still: bool = False  # a single picture, for examples that are images

    @property
    def trim(self) -> Trim:
        return self.moments[0].start_seconds, self.moments[-1].end_seconds

    @property
    def footage(self) -> Footage:
        if self.still:
            return ArrayFootage.still(self.moments[0].picture)
        start, end = self.trim
        times = np.array([moment.start_seconds for moment in self.moments]) - start
        return ArrayFootage([moment.picture for moment in self.moments], times, end - start)


def slide(footage: Footage, lengths_seconds: Sequence[float]) -> Iterator[Window]:
    """Windows of each length, roughly in order of time. With no lengths, single pictures."""
    for _, shot in groupby(frames_by_shot(footage), key=lambda frame: frame.shot):
        if lengths_seconds:
            spacing = float(np.clip(np.median(lengths_seconds) / STEPS, *GAP_SECONDS))  # as in a clip of that length
            yield from _cover(_moments(shot, spacing), sorted(lengths_seconds, reverse=True))
        else:
            yield from (Window([moment], still=True) for moment in _moments(shot, STILL_SECONDS))


def _moments(shot: Iterator[ShotFrame], spacing_seconds: float) -> Iterator[Moment]:
    """The frames that are nearest to this spacing, in colour."""
    kept = last = next(shot)
    for last in shot:
        if (last.start_seconds + last.end_seconds) / 2 - kept.start_seconds > spacing_seconds:
            yield Moment(kept.start_seconds, last.start_seconds, kept.frame.rgb(READ_SIDE))
            kept = last
    yield Moment(kept.start_seconds, last.end_seconds, kept.frame.rgb(READ_SIDE))


def _hop(length: float) -> float:
    return min(length, max(length / 2, MIN_HOP_SECONDS))


def _cover(shot: Iterable[Moment], lengths: Sequence[float]) -> Iterator[Window]:
    """One shot's windows, holding little more than the longest. `lengths` fall."""
    held: deque[Moment] = deque()
    starts: dict[float, float] = {}
    for moment in shot:
        held.append(moment)
        starts = starts or dict.fromkeys(lengths, moment.start_seconds)
        horizon = moment.end_seconds - SLACK * lengths[0]
        for length in lengths:
            if starts[length] <= horizon:
                yield _between(held, starts[length], starts[length] + length)
                starts[length] = max(starts[length] + _hop(length), horizon)  # a frame may be on show for minutes
        while held[0].end_seconds <= horizon:
            held.popleft()
    first, end = held[0].start_seconds, held[-1].end_seconds
    if end - first >= MIN_SHOT_SHARE * lengths[-1]:
        trims = (trim for length in lengths for trim in _closing(first, starts[length], end, length))
        yield from (_between(held, *trim) for trim in dict.fromkeys(trims))


def _closing(first: float, start: float, end: float, length: float) -> list[Trim]:
    """The windows from `start` on, spread so that the last one ends with the shot."""
    if start == first and end - first <= SLACK * length:
        return [(first, end)]
    count = max(1, math.ceil((end - length - start) / _hop(length)) + 1)
    return [(at, at + length) for at in np.linspace(end - length, start, count)[::-1].tolist()]


def _between(held: Iterable[Moment], start: float, end: float) -> Window:
    return Window([moment for moment in held if start < moment.end_seconds and moment.start_seconds < end])
