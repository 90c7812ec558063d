"""Overlapping windows of a long recording, from one pass over it. No window crosses a scene cut."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from app.features.cuts import CUT_SIDE, number_shots, sampled
from app.features.flow import GAP_SECONDS, STEPS
from app.features.glimpses import READ_SIDE
from app.media.footage import ArrayFootage, Footage
from app.media.source import Trim

MIN_HOP_SECONDS = 0.75  # bounds the work for each second of video, however short the examples are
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
    if not lengths_seconds:
        for moment, _ in _moments(footage, MIN_HOP_SECONDS / 2):
            yield Window([moment], still=True)
        return
    spacing = float(np.clip(np.median(lengths_seconds) / STEPS, *GAP_SECONDS))  # as in a clip of that length
    for _, shot in groupby(number_shots(_moments(footage, spacing)), key=itemgetter(0)):
        yield from _cover((moment for _, moment in shot), sorted(lengths_seconds, reverse=True))


def _moments(footage: Footage, spacing_seconds: float) -> Iterator[tuple[Moment, np.ndarray]]:
    indices = sampled(footage, spacing_seconds)
    edges = np.append(footage.times[indices], footage.duration_seconds)
    for number, frame in enumerate(footage.frames(indices)):
        yield Moment(float(edges[number]), float(edges[number + 1]), frame.rgb(READ_SIDE)), frame.rgb(CUT_SIDE)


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
