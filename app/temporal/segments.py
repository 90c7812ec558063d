"""The stretches of a recording in which a class happens, and a person's own marks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..media.names import is_none_of_these
from ..media.source import Item, Source, Trim

MIN_SECONDS = 0.001  # as finely as times are written


@dataclass(frozen=True)
class Segment:
    trim: Trim
    label: str
    probability: float = 1.0  # among the classes, averaged over the segment
    by_person: bool = False
    recording: Source | None = field(default=None, compare=False, repr=False)

    @property
    def start_seconds(self) -> float:
        return self.trim[0]

    @property
    def end_seconds(self) -> float:
        return self.trim[1]

    @property
    def seconds(self) -> float:
        return self.trim[1] - self.trim[0]

    @property
    def file(self) -> str:
        return self.recording.name if self.recording else ""

    @property
    def labelled_by(self) -> str:
        return "person" if self.by_person else "model"

    @property
    def source(self) -> Source:
        """This stretch of its recording, as a clip."""
        assert self.recording
        return self.recording.part(self.trim)

    def to_json(self) -> dict[str, Any]:
        return {
            "start_seconds": round(self.start_seconds, 3),
            "end_seconds": round(self.end_seconds, 3),
            "label": self.label,
            "probability": round(self.probability, 4),
            "file": self.file,
            "labelled_by": self.labelled_by,
        }


class Total(NamedTuple):
    segments: int
    seconds: float


def totals(segments: Iterable[Segment]) -> dict[str, Total]:
    """By class, the longest first."""
    sums: dict[str, Total] = {}
    for segment in segments:
        count, seconds = sums.get(segment.label, (0, 0.0))
        sums[segment.label] = Total(count + 1, seconds + segment.seconds)
    return dict(sorted(sums.items(), key=lambda pair: -pair[1].seconds))


def shared_seconds(a: Trim, b: Trim) -> float:
    return max(0.0, min(a[1], b[1]) - max(a[0], b[0]))


def of_classes(segments: Iterable[Segment]) -> list[Segment]:
    return [segment for segment in segments if not is_none_of_these(segment.label)]


def marks_on(recording: Source, items: Iterable[Item]) -> list[Segment]:
    """Those items that are stretches of the recording. Where one lies within another, the shorter shows."""
    own = [
        Segment(item.source.trim, item.label, by_person=True, recording=recording)
        for item in items
        if item.source.trim and item.source.is_of(recording)
    ]
    return painted([], sorted(own, key=lambda mark: -mark.seconds))


def painted(under: Sequence[Segment], over: Iterable[Segment]) -> list[Segment]:
    """Each of `over` replaces whatever it covers. `under`, like the result, is in order of time and without overlap."""
    segments = list(under)
    for new in over:
        first = bisect_right(segments, new.start_seconds, key=lambda segment: segment.end_seconds)
        stop = bisect_left(segments, new.end_seconds, key=lambda segment: segment.start_seconds)
        covered = segments[first:stop]
        before = [replace(old, trim=(old.start_seconds, new.start_seconds)) for old in covered[:1]]
        after = [replace(old, trim=(new.end_seconds, old.end_seconds)) for old in covered[-1:]]
        segments[first:stop] = [part for part in (*before, new, *after) if part.seconds >= MIN_SECONDS]
    return segments


def clock(seconds: float) -> str:
    """As 1:05.2, or 1:02:03.0 past an hour."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    whole = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{whole}:{tenths / 10:04.1f}"
