"""The stretch of a long clip that is most like one of the classes."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..features.describer import Describer
from ..features.features import Features
from ..features.shots import find_shots
from ..media.reader import open_footage
from ..media.source import Source, Trim
from ..progress import report
from ..recognition.method import Classifier
from .durations import Durations, window_lengths
from .scanning import Stretch, describe_windows
from .watching import judge_window
from .windows import MIN_SHOT_SHARE

MAX_WHOLE_SHOTS = 8
REMEMBERED_WINDOW_LENGTHS = 16  # the windows of a longer clip would fill the memory


def part_of(source: Source, trim: Trim) -> Source:
    """A stretch of a source, which may itself be trimmed."""
    offset = source.trim[0] if source.trim else 0.0
    return replace(source, trim=(offset + trim[0], offset + trim[1]))


class LongClip(NamedTuple):
    source: Source
    whole: Features  # these go by content, so what is remembered of a file is not used once the file has changed


class StretchFinder:
    def __init__(self, describer: Describer[Features], remember: int | None) -> None:
        """It keeps the stretches of the last `remember` clips, or with None of all."""

        def described(source: Source, trim: Trim) -> Stretch:
            return Stretch(trim, describer.describe_one(part_of(source, trim)))

        def scan(clip: LongClip, lengths: Sequence[float]) -> Iterator[Stretch]:
            footage, reached = open_footage(clip.source), 0.0
            for window in describe_windows(describer.extractor, footage, lengths):
                reached = max(reached, window.trim[1])
                report("Finding the best stretch", reached, footage.duration_seconds)
                yield window

        # None of these refers to `self`: in a cycle, what they keep would outlive it until a full garbage collection.
        keep = functools.lru_cache(remember)
        self._described, self._scan = described, scan
        self._shots = keep(lambda clip: find_shots(open_footage(clip.source)))
        self._whole_shots = keep(lambda clip, shots: [described(clip.source, shot) for shot in shots])
        self._windows = keep(lambda clip, lengths: list(scan(clip, lengths)))

    def usable_shots(self, durations: Durations, clip: LongClip) -> tuple[Trim, ...] | None:
        """The clip's shots, if they are few and each could be an ordinary query. None where it needs a scan."""
        longest = durations.longest_ordinary
        if clip.whole.duration_seconds > MAX_WHOLE_SHOTS * longest:
            return None
        shortest = MIN_SHOT_SHARE * durations.window_lengths[0]
        shots = tuple((start, end) for start, end in self._shots(clip) if end - start >= shortest)
        return shots if len(shots) <= MAX_WHOLE_SHOTS and all(b - a <= longest for a, b in shots) else None

    def best(self, classifier: Classifier, clip: LongClip, shots: tuple[Trim, ...] | None) -> Stretch | None:
        """Among its shots or, without those, among its windows."""
        if shots is not None:
            return _strongest(classifier, self._whole_shots(clip, shots))
        lengths = window_lengths(classifier)
        few = clip.whole.duration_seconds <= REMEMBERED_WINDOW_LENGTHS * lengths[0]
        best = _strongest(classifier, (self._windows if few else self._scan)(clip, lengths))
        return best and self._described(clip.source, best.trim)


def _strongest(classifier: Classifier, stretches: Iterable[Stretch]) -> Stretch | None:
    return max(stretches, key=lambda stretch: judge_window(classifier, stretch.features).strength, default=None)
