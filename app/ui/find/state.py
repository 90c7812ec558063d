"""What the tab has worked out of the project's recording."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import InputError
from ...lens import Lens, Scan, open_recording
from ...media.footage import Footage
from ...media.source import Source, Trim
from ...temporal.segments import Segment, clock
from ..jobs import Job
from ..visitor import Visitor

SCANNING = "scan"
SENSITIVITIES = [step / 20 for step in range(21)]  # those of the slider


@dataclass
class Search:
    """Its scan fills as the job runs."""

    lens: Lens
    scan: Scan
    segments: list[Segment] = field(default_factory=list)  # as last drawn
    page: int = 0


@dataclass
class Recording:
    source: Source
    footage: Footage
    playable: Path | None = None  # a copy, where the browser has failed to play the file itself
    search: Search | None = None
    chosen: Segment | None = None
    pictures: dict[float, str] = field(default_factory=dict)  # of the segments on show, as data URLs, by their second

    def part(self, trim: Trim) -> Source:
        return replace(self.source, name=f"{self.source.name} at {clock(trim[0])}", trim=trim)

    def scan(self, lens: Lens) -> Scan:
        earlier, scan = self.search, lens.new_scan(self.source, SENSITIVITIES)
        self.search, self.chosen = Search(lens, scan), None
        return scan.run(earlier.scan if earlier else None)


@dataclass
class FindState:
    recording: Recording | None = None


def recording_of(visitor: Visitor) -> Recording | None:
    state, source = visitor.state(FindState), visitor.work.recording
    if (state.recording.source if state.recording else None) != source:
        visitor.jobs.drop(SCANNING)
        state.recording = Recording(source, open_recording(source)) if source else None
    return state.recording


def open_one(visitor: Visitor) -> Recording:
    if (recording := recording_of(visitor)) is None:
        raise InputError("There is no recording yet.")
    return recording


def scanning(visitor: Visitor) -> Job[Scan] | None:
    """Started if it has been asked for. After a change to the examples, it is redone unasked only if that is quick."""
    recording, old = recording_of(visitor), visitor.jobs.get(SCANNING)
    if not (recording and visitor.asked.scanned == recording.source and visitor.examples.can_answer):
        return old
    if old and old.basis[0] != visitor.basis:
        earlier = recording.search.scan if recording.search else None
        if not (old.succeeded and visitor.lens().new_scan(recording.source, ()).can_reuse(earlier)):
            return old
    return visitor.job(SCANNING, recording.source, recording.scan)
