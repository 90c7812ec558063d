"""What the tab remembers of a visitor's recording."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...lens import Lens, Scan
from ...media.footage import Footage
from ...media.source import Source, Trim
from ...temporal.segments import Segment, clock
from ..jobs import Job


@dataclass
class Search:
    lens: Lens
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

    def part(self, trim: Trim) -> Source:
        return replace(self.source, name=f"{self.source.name} at {clock(trim[0])}", trim=trim)


@dataclass
class FindState:
    recording: Recording | None = None
