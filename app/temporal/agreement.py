"""How far the segments that were found agree with true ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..media.names import NONE_OF_THESE
from ..media.source import Trim
from .segments import MIN_SECONDS, Segment, of_classes, shared_seconds

MIN_OVERLAP = 0.25  # intersection over union, for a segment to count as found


@dataclass(frozen=True)
class Agreement:
    """Those of several recordings add up. A share is None where there is nothing to take it of."""

    hits: int = 0
    segments: int = 0  # found and true together
    seconds: Counter[tuple[str, str]] = field(default_factory=Counter)  # by the true label and the one that was given

    def __add__(self, other: "Agreement") -> "Agreement":
        return Agreement(self.hits + other.hits, self.segments + other.segments, self.seconds + other.seconds)

    @property
    def frame_accuracy(self) -> float | None:
        """Of the time in true segments, the share that has the right label."""
        return _share([(true == said, s) for (true, said), s in self.seconds.items() if true != NONE_OF_THESE])

    @property
    def segment_f1(self) -> float | None:
        return 2 * self.hits / self.segments if self.segments else None

    @property
    def background_labelled(self) -> float | None:
        return _share([(true != said, s) for (true, said), s in self.seconds.items() if true == NONE_OF_THESE])

    @property
    def figures(self) -> dict[str, float | None]:
        return {
            "frame accuracy": self.frame_accuracy,
            "segment F1": self.segment_f1,
            "background labelled": self.background_labelled,
        }

    @property
    def confusions(self) -> list[tuple[str, str, float]]:
        """The true label, the one that was given instead, and for how many seconds: the longest first."""
        return [(true, said, seconds) for (true, said), seconds in self.seconds.most_common() if true != said]

    def to_json(self) -> dict[str, Any]:
        rows = [{"truth": true, "label": said, "seconds": round(s, 3)} for true, said, s in self.confusions]
        return {title.lower().replace(" ", "_"): share for title, share in self.figures.items()} | {"confusions": rows}


def _share(parts: list[tuple[bool, float]]) -> float | None:
    return sum(seconds for counts, seconds in parts if counts) / sum(s for _, s in parts) if parts else None


def overlap(a: Trim, b: Trim) -> float:
    return shared_seconds(a, b) / (max(a[1], b[1]) - min(a[0], b[0]))


def compare(
    found: Sequence[Segment], truth: Sequence[Segment], duration_seconds: float, *, min_overlap: float = MIN_OVERLAP
) -> Agreement:
    """Of one recording. Each segment, found or true, is matched at most once."""
    true = of_classes(truth)
    free = list(true)
    for segment in found:
        fits = {other: overlap(segment.trim, other.trim) for other in free if other.label == segment.label}
        if fits and max(fits.values()) >= min_overlap:
            free.remove(max(fits, key=fits.__getitem__))
    edges = np.unique(
        np.clip([0, duration_seconds, *(at for s in (*found, *true) for at in s.trim)], 0, duration_seconds)
    )
    seconds: Counter[tuple[str, str]] = Counter()
    for was, said, length in zip(_labels(true, edges), _labels(found, edges), np.diff(edges).tolist(), strict=True):
        if length >= MIN_SECONDS:
            seconds[was, said] += length
    return Agreement(len(true) - len(free), len(found) + len(true), seconds)


def _labels(segments: Sequence[Segment], edges: np.ndarray) -> np.ndarray:
    """Of each stretch between these edges, which include the segments' own."""
    labels = np.full(len(edges) - 1, NONE_OF_THESE, object)
    for segment in segments:
        labels[slice(*edges.searchsorted(segment.trim))] = segment.label
    return labels
