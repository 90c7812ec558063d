"""The stretches of a recording in which a class happens, and their table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..collections.tables import write_csv
from ..media.source import Trim
from ..recognition.answer import Answer, trim_to_json

COLUMNS = ("start_seconds", "end_seconds", "label", "probability")


@dataclass(frozen=True)
class Segment:
    trim: Trim
    label: str
    probability: float  # among the classes, averaged over the segment
    window: Answer | None = field(default=None, compare=False, repr=False)  # the one that spoke most for the label

    @property
    def start_seconds(self) -> float:
        return self.trim[0]

    @property
    def end_seconds(self) -> float:
        return self.trim[1]

    def to_json(self) -> dict[str, Any]:
        return trim_to_json(self.trim) | {"label": self.label, "probability": self.probability}


def write_segments(path: Path, segments: Iterable[Segment]) -> None:
    rows = (segment.to_json() | {"probability": round(segment.probability, 4)} for segment in segments)
    write_csv(path, COLUMNS, ([row[column] for column in COLUMNS] for row in rows))


def clock(seconds: float) -> str:
    """As 1:05.2, or 1:02:03.0 past an hour."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    whole = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{whole}:{tenths / 10:04.1f}"
