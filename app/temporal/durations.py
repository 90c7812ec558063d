"""How long the examples last, and so how long a window should be and when a query counts as long."""

from collections import defaultdict
from dataclasses import dataclass
from math import log2
from statistics import median

from ..media.names import is_none_of_these
from ..recognition.method import Classifier, Example

TYPICAL_RANGE_SECONDS = (0.7, 23.0)  # of the middle window, whose frames are held in memory


@dataclass(frozen=True)
class Durations:
    """Of the examples that are clips, in seconds."""

    typical: float
    longest: float
    by_class: list[float]  # medians

    @classmethod
    def of(cls, classifier: Classifier) -> "Durations | None":
        """None where every example is an image."""
        return cls._of_classes([_summary(own) for own in _seconds_by_class(classifier).values()])

    @classmethod
    def left_out(cls, classifier: Classifier) -> list["Durations | None"]:
        """For each example that is a clip of a class, those of the other examples."""
        seconds = _seconds_by_class(classifier)
        summaries = {label: _summary(own) for label, own in seconds.items()}

        def without(example: Example) -> "Durations | None":
            if not (example.features.is_clip and example.label in seconds):
                return None
            rest = list(seconds[example.label])
            rest.remove(example.features.duration_seconds)
            others = [summary for label, summary in summaries.items() if label != example.label]
            return cls._of_classes(others + ([_summary(rest)] if rest else []))

        return [without(example) for example in classifier.examples]

    @classmethod
    def _of_classes(cls, summaries: list[tuple[float, float]]) -> "Durations | None":
        medians = [typical for typical, _ in summaries]
        return cls(median(medians), max(longest for _, longest in summaries), medians) if summaries else None

    @property
    def longest_ordinary(self) -> float:
        """A single shot beyond this may hold more than one thing. The more the examples' lengths vary, the later."""
        return min(self.longest * max(2, self.longest / min(self.by_class)), 8 * self.typical)

    @property
    def window_lengths(self) -> tuple[float, ...]:
        """Three scales, further apart where the classes' lengths differ. Similar sets get the very same ones."""
        low, high = TYPICAL_RANGE_SECONDS
        middle = _rung(min(max(self.typical, low), high))
        shortest = middle - (2 if _rung(min(self.by_class)) < middle - 1 else 1)
        longest = middle + (2 if _rung(max(self.by_class)) > middle + 1 else 1)
        return tuple(2 ** (rung / 2) for rung in (shortest, middle, longest))


def _seconds_by_class(classifier: Classifier) -> dict[str, list[float]]:
    seconds = defaultdict(list)
    for example in classifier.examples:
        if example.features.is_clip and not is_none_of_these(example.label):
            seconds[example.label].append(example.features.duration_seconds)
    return seconds


def _summary(seconds: list[float]) -> tuple[float, float]:
    return median(seconds), max(seconds)


def window_lengths(classifier: Classifier) -> tuple[float, ...]:
    """In seconds. None at all for images, which are compared with single frames."""
    durations = Durations.of(classifier)
    return durations.window_lengths if durations else ()


def _rung(seconds: float) -> int:
    """The nearest power of the square root of two."""
    return round(2 * log2(seconds))
