"""Find a Classifier's classes in a long recording."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError
from ..features.describer import Extractor
from ..features.features import Features
from ..media.footage import Footage
from ..media.reader import open_footage
from ..media.source import Source
from ..recognition.method import Classifier
from .durations import window_lengths
from .scanning import Stretch, describe_windows
from .timeline import Timeline
from .watching import judge_window


def open_recording(source: Source) -> Footage:
    footage = open_footage(source)
    if len(footage.times) < 2:
        raise InputError(f"{source.name}: this is a still image, not a recording")
    return footage


class Scan:
    """`timeline` fills as `judge` runs, and holds what was found so far if that is stopped."""

    def __init__(self, classifier: Classifier, footage: Footage) -> None:
        self.classifier, self.footage = classifier, footage
        self.lengths_seconds = window_lengths(classifier)
        self.timeline = Timeline(classifier.classes, footage.duration_seconds, self.lengths_seconds)

    def windows(self, extractor: Extractor[Any, Features]) -> Iterator[Stretch]:
        return describe_windows(extractor, self.footage, self.lengths_seconds)

    def judge(self, windows: Iterable[Stretch]) -> Iterator[float]:
        """After each window, how many seconds of the recording have been reached."""
        for window in windows:
            self.timeline.add(window.trim, judge_window(self.classifier, window.features), window.lively)
            yield self.timeline.reached_seconds
