"""What the tab remembers of a visitor's recording."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...media.footage import Footage
from ...media.source import Source, Trim
from ...registry import ModelChoice
from ...temporal.scan import Scan
from ...temporal.scanning import Stretch
from ...temporal.timeline import Segment, clock
from ..jobs import Job
from ..visitor import Visitor

WINDOWS_KEPT = 150  # with no more than these, a change to the examples needs no second pass


@dataclass
class Search:
    scan: Scan
    job: Job
    segments: list[Segment] = field(default_factory=list)  # as last drawn
    page: int = 0


@dataclass
class Recording:
    source: Source
    footage: Footage
    playable: Path  # the file itself, unless the browser has failed to play that
    search: Search | None = None
    chosen: Segment | None = None
    pictures: dict[float, str] = field(default_factory=dict)  # of the segments on show, as data URLs, by their second
    _windows: dict[tuple[ModelChoice, tuple[float, ...]], list[Stretch]] = field(default_factory=dict)

    def part(self, trim: Trim) -> Source:
        return replace(self.source, name=f"{self.source.name} at {clock(trim[0])}", trim=trim)

    def is_described(self, choice: ModelChoice, lengths_seconds: tuple[float, ...]) -> bool:
        return (choice, lengths_seconds) in self._windows

    def steps(self, visitor: Visitor, scan: Scan) -> Generator[float, None, None]:
        """Run a scan, from the windows of the last one where those still serve."""
        key = visitor.choice, scan.lengths_seconds
        if key in self._windows:
            yield from scan.judge(self._windows[key])
            return
        kept: list[Stretch] = []
        for window in scan.windows(visitor.recogniser.method.extractor):
            if len(kept) <= WINDOWS_KEPT:
                kept.append(window)
            yield from scan.judge([window])
        self._windows = {key: kept} if len(kept) <= WINDOWS_KEPT else {}


@dataclass
class FindState:
    recording: Recording | None = None
