"""Find a Classifier's classes in a long recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..features.describer import Extractor
from ..features.features import Features
from ..media.footage import Footage
from ..media.reader import open_footage
from ..media.source import Source, Trim
from ..progress import report
from ..recognition.answer import Answer
from ..recognition.method import Classifier
from .durations import window_lengths
from .scanning import Stretch, describe_windows
from .segments import Segment
from .stretches import part_of
from .timeline import Timeline
from .watching import judge_window

WINDOWS_KEPT = 150  # a recording of no more than these needs no second pass when the examples change
RECENT_LENGTHS = 3  # of the longest window: this far back, the timeline has not settled


def open_recording(source: Source) -> Footage:
    footage = open_footage(source)
    if len(footage.times) < 2:
        raise InputError(f"{source.name}: this is a still image, not a recording")
    return footage


class JudgedWindow(NamedTuple):
    trim: Trim
    answer: Answer


class Scan:
    """`timeline` fills as `run` goes, and holds what was found so far if that is stopped."""

    def __init__(
        self,
        classifier: Classifier,
        extractor: Extractor[Any, Features],
        source: Source,
        sensitivities: Sequence[float],
    ) -> None:
        """The evidence is kept for the segments that any of the `sensitivities` gives."""
        self.classifier, self.extractor, self.source, self.sensitivities = classifier, extractor, source, sensitivities
        self.footage, self.lengths_seconds = open_recording(source), window_lengths(classifier)
        self.timeline = Timeline(classifier.classes, self.footage.duration_seconds, self.lengths_seconds)
        self.windows: list[Stretch] | None = None  # all of a short recording's, once it is done
        self._judged: list[JudgedWindow] = []
        self._forget_at = WINDOWS_KEPT

    def can_reuse(self, earlier: "Scan | None") -> bool:
        """Whether an earlier scan's windows only need to be judged again."""
        basis = self.source, self.extractor, self.lengths_seconds
        return bool(
            earlier and earlier.windows and basis == (earlier.source, earlier.extractor, earlier.lengths_seconds)
        )

    def run(self, earlier: "Scan | None" = None) -> "Scan":
        windows = earlier and self.can_reuse(earlier) and earlier.windows
        kept: list[Stretch] = []
        report("Scanning", 0, self.footage.duration_seconds)
        for window in windows or describe_windows(self.extractor, self.footage, self.lengths_seconds):
            self.add(window)
            if len(kept) <= WINDOWS_KEPT:
                kept.append(window)
            report("Scanning", self.timeline.reached_seconds, self.footage.duration_seconds)
        self.windows = kept if len(kept) <= WINDOWS_KEPT else None
        return self

    def add(self, window: Stretch) -> None:
        said, part = judge_window(self.classifier, window.features), part_of(self.source, window.trim)
        self._judged.append(
            JudgedWindow(window.trim, Answer.of(said, self.classifier, part, window.features, part.trim))
        )
        self.timeline.add(window.trim, said, window.lively)
        if len(self._judged) > self._forget_at:
            self._forget_windows()

    def segments(self, sensitivity: float) -> list[Segment]:
        return [
            replace(segment, window=window and window.answer.at_sensitivity(sensitivity))
            for segment, window in self._with_windows(sensitivity)
        ]

    def _with_windows(self, sensitivity: float) -> Iterator[tuple[Segment, JudgedWindow | None]]:
        """Each segment, and among the windows that cover any of it, the one that is surest of its label."""
        windows = list(self._judged)
        starts, ends = np.array([window.trim for window in windows]).reshape(-1, 2).T
        for segment in self.timeline.segments(sensitivity):
            covering = np.flatnonzero((starts < segment.end_seconds) & (ends > segment.start_seconds))
            yield segment, max((windows[index] for index in covering), key=partial(_support, segment), default=None)

    def _forget_windows(self) -> None:
        """Keep the segments' evidence, and the latest windows, whose segments may still change."""
        needed = {id(window) for level in self.sensitivities for _, window in self._with_windows(level)}
        recent = self.timeline.reached_seconds - RECENT_LENGTHS * max(self.lengths_seconds, default=1)
        self._judged = [window for window in self._judged if id(window) in needed or window.trim[1] > recent]
        self._forget_at = len(self._judged) + WINDOWS_KEPT


def _support(segment: Segment, window: JudgedWindow) -> tuple[bool, bool, float]:
    said, middle = window.answer, sum(window.trim) / 2
    is_inside = segment.start_seconds <= middle <= segment.end_seconds
    return said.label == segment.label, is_inside, said.familiarity * said.probabilities[segment.label]
