"""What a scan has found along a recording: the chance of each class, the segments, and where it is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..media.names import NONE_OF_THESE
from ..media.source import Source
from .scores import NOTHING, UNKNOWN
from .segments import Segment, of_classes, painted

DOUBT_STEPS = 5
MAX_DOUBTS = 20
MIN_DOUBT = 0.05


@dataclass(frozen=True, eq=False)
class Timeline:
    recording: Source
    classes: Sequence[str]
    edges: np.ndarray  # (steps + 1,) seconds
    chances: np.ndarray  # (steps, 1 + classes) of nothing, and of each class
    is_marked: np.ndarray  # (steps,)
    marks: Sequence[Segment]  # a person's, including those of "none of these"

    @cached_property
    def segments(self) -> list[Segment]:
        """In order of time, without overlap. A person's marks are as they made them; what is no class is in none."""
        found = [self._segment(run) for run in self._runs if self._labels[run.start] > NOTHING]
        return of_classes(painted(found, self.marks))

    @cached_property
    def doubts(self) -> list[Segment]:
        """The stretches that are most worth a look, the most doubtful first: segments, and parts of the gaps."""
        doubt = (1 - self.chances.max(1)) * ~self.is_marked
        sums = np.convolve(doubt, np.ones(DOUBT_STEPS))[DOUBT_STEPS // 2 :][: len(doubt)]
        worst = {}
        for run in (run for run in self._runs if self._labels[run.start] != UNKNOWN):
            peak = run.start + int(sums[run].argmax())
            near = slice(max(run.start, peak - DOUBT_STEPS // 2), min(run.stop, peak + DOUBT_STEPS // 2 + 1))
            worst[self._segment(near if self._labels[peak] == NOTHING else run)] = doubt[near].mean()
        ranked = sorted(worst, key=worst.__getitem__, reverse=True)[:MAX_DOUBTS]
        return [stretch for stretch in ranked if worst[stretch] >= MIN_DOUBT]

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.where(self.is_marked, UNKNOWN, self.chances.argmax(1))

    @cached_property
    def _runs(self) -> list[slice]:
        starts = np.flatnonzero(np.diff(self._labels, prepend=UNKNOWN - 1)).tolist()
        return list(map(slice, starts, [*starts[1:], len(self._labels)]))

    def _segment(self, run: slice) -> Segment:
        number, trim = self._labels[run.start], (float(self.edges[run.start]), float(self.edges[run.stop]))
        if number == NOTHING:
            return Segment(trim, NONE_OF_THESE, recording=self.recording)
        probability = float(self.chances[run, number].sum() / self.chances[run, 1:].sum())
        return Segment(trim, self.classes[number - 1], probability, recording=self.recording)
