"""Overlapping windows' predictions along a recording, and the segments in which a class happens."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..media.source import Trim
from ..recognition.method import DEFAULT_SENSITIVITY, Prediction
from .segments import Segment

TICKS_IN_A_WINDOW = 20  # of the shortest length
MIN_TICK_SECONDS = 0.05
MIN_SEGMENT_TICKS = 8
MAX_GAP_TICKS = 8  # a class that comes back this soon never stopped
# A query is usually one of the classes, but most of a recording is not: a stretch needs this many times the odds.
RECORDING_ODDS = 1.5
MIN_WEIGHT = 0.01
NOTHING = -1


class Timeline:
    """At each tick, a mean over the windows that cover it. Familiar ones count more: others may hold only a part."""

    def __init__(self, classes: Sequence[str], duration_seconds: float, lengths_seconds: Sequence[float]) -> None:
        self.classes, self.duration_seconds = list(classes), duration_seconds
        tick_seconds = max(MIN_TICK_SECONDS, min(lengths_seconds, default=0) / TICKS_IN_A_WINDOW)
        self.ticks = math.ceil(duration_seconds / tick_seconds)
        self.reached_seconds = 0.0
        self._sums = np.zeros((self.ticks, len(classes)), np.float32)
        self._weights = np.zeros((self.ticks, 1), np.float32)

    def add(self, trim: Trim, prediction: Prediction, lively: Trim | None = None) -> None:
        """A window. Outside its `lively` part, it counts as "none of these"."""
        familiarity = max(prediction.familiarity, 1e-12)  # so that even an unfamiliar stretch has a likeliest class
        weight = max(familiarity, MIN_WEIGHT) ** 2
        self._sums[self._ticks(lively or trim)] += [
            weight * familiarity * prediction.probabilities[label] for label in self.classes
        ]
        self._weights[self._ticks(trim)] += weight
        self.reached_seconds = max(self.reached_seconds, trim[1])

    def _ticks(self, trim: Trim) -> slice:
        return slice(*(round(seconds / self.duration_seconds * self.ticks) for seconds in trim))

    @property
    def presence(self) -> np.ndarray:
        """(ticks, classes) each class's probability times the familiarity. What a row lacks of 1 is "none of these"."""
        return self._sums / self._weights.clip(MIN_WEIGHT**2)

    def segments(self, sensitivity: float = DEFAULT_SENSITIVITY) -> list[Segment]:
        """In order of time, without overlap. What matches no class is in none of them."""
        presence = self.presence
        threshold = RECORDING_ODDS * sensitivity / (RECORDING_ODDS * sensitivity + 1 - sensitivity)
        familiar = (presence.sum(1) >= threshold) & presence.any(1)
        runs = _runs(np.where(familiar, presence.argmax(1), NOTHING))
        return [
            Segment(
                (start / self.ticks * self.duration_seconds, stop / self.ticks * self.duration_seconds),
                self.classes[index],
                float(presence[start:stop, index].sum(dtype=float) / presence[start:stop].sum(dtype=float)),
            )
            for start, stop, index in _joined(run for run in runs if run[1] - run[0] >= MIN_SEGMENT_TICKS)
        ]


def _runs(indices: np.ndarray) -> list[tuple[int, int, int]]:
    """The start, stop and value of each run of one class."""
    starts = np.flatnonzero(np.diff(indices, prepend=NOTHING - 1)).tolist()
    stops = [*starts[1:], len(indices)]
    return [(a, b, int(indices[a])) for a, b in zip(starts, stops, strict=True) if indices[a] != NOTHING]


def _joined(runs: Iterable[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    joined: list[tuple[int, int, int]] = []
    for start, stop, index in runs:
        if joined and joined[-1][2] == index and start - joined[-1][1] <= MAX_GAP_TICKS:
            start = joined.pop()[0]
        joined.append((start, stop, index))
    return joined
