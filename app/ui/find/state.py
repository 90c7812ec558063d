"""What the tab has worked out of the project's recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import InputError
from ...lens import Scanner, Steps, open_recording
from ...media.footage import Footage
from ...media.names import is_none_of_these
from ...media.source import Item, Source
from ...project.work import Work
from ...temporal.segments import Segment, marks_on, of_classes, painted
from ...temporal.timeline import Timeline
from ..jobs import Job
from ..visitor import Visitor

SCANNING, LEARNING = "scan", "learn to scan"
UNMARKED_SECONDS = 0.5


@dataclass
class Recording:
    source: Source
    footage: Footage
    playable: Path | None = None  # a copy, where the browser has failed to play the file itself
    parts: list[Steps] = field(default_factory=list)  # of a scan that is under way, or was stopped
    chosen: Segment | None = None  # whose evidence is on show
    drawn: tuple[object, Timeline] | None = None  # the latest timeline, with all that it was made from

    def marks(self, work: Work) -> list[Segment]:
        """An example that is a stretch of this recording is a mark too."""
        return painted(marks_on(self.source, work.examples.items), marks_on(self.source, work.marks))


@dataclass
class FindState:
    recording: Recording | None = None
    scanner: Scanner | None = None  # the latest, which spares the next one most of its work
    durations: dict[Source, float] = field(default_factory=dict)  # of the other recordings that have marks


def recording_of(visitor: Visitor) -> Recording | None:
    state, source = visitor.state(FindState), visitor.work.recording
    if (state.recording and state.recording.source) != source:
        visitor.jobs.drop(SCANNING, LEARNING)
        state.recording = Recording(source, open_recording(source)) if source else None
    return state.recording


def open_one(visitor: Visitor) -> Recording:
    if (recording := recording_of(visitor)) is None:
        raise InputError("There is no recording yet.")
    return recording


def classes_of(work: Work) -> list[str]:
    """In an order that further marks do not change, since it gives each its key and its colour."""
    with_examples = [label for label, own in work.examples.by_class().items() if own]
    names = dict.fromkeys([*with_examples, *(mark.label for mark in work.marks)])
    return [name for name in names if not is_none_of_these(name)]


def elsewhere(items: Sequence[Item], recording: Source) -> list[Item]:
    return [item for item in items if not item.source.is_of(recording)]


def covers(marks: Sequence[Segment], duration_seconds: float) -> bool:
    """Whether a recording is marked from start to end."""
    return sum(mark.seconds for mark in marks) > duration_seconds - UNMARKED_SECONDS


def jobs_of(visitor: Visitor, recording: Recording) -> tuple[Job[Steps], Job[Scanner]]:
    """Started if they have not been. A mark on this recording restarts neither."""
    work, choice, state = visitor.work, visitor.settings.choice, visitor.state(FindState)
    lens, examples, annotated = visitor.untaught_lens(), list(work.examples.items), list[Item]()
    others = elsewhere(work.marks, recording.source)
    for other in {mark.source.path: replace(mark.source, trim=None) for mark in others}.values():
        if other not in state.durations:
            state.durations[other] = open_recording(other).duration_seconds
        marks = marks_on(other, others)
        (annotated if covers(marks, state.durations[other]) else examples).extend(
            Item(m.source, m.label) for m in marks
        )

    def scan() -> Steps:
        visitor.registry.load(choice)
        recording.parts = []
        steps = lens.describe_recording(recording.source, recording.parts)
        recording.parts = []
        return steps

    def learn() -> Scanner:
        state.scanner = lens.scanner(examples, annotated, earlier=state.scanner)
        return state.scanner

    networks = lens.recogniser.sequencer.identity
    return (
        visitor.jobs.ensure(SCANNING, (networks, recording.source), scan),
        visitor.jobs.ensure(LEARNING, (networks, examples, annotated), learn),
    )


def timeline_of(visitor: Visitor, recording: Recording) -> Timeline | None:
    """None while the jobs run. After Stop, it reaches as far as the scan did."""
    work, sensitivity, (scan, learning) = visitor.work, visitor.settings.sensitivity, jobs_of(visitor, recording)
    if scan.is_running or not (learning.result and (scan.result or recording.parts)):
        return None
    basis = scan, learning, work.marks, sensitivity
    if not ((drawn := recording.drawn) and drawn[0] == basis):
        steps = scan.result or Steps.joined(recording.parts)
        drawn = recording.drawn = (
            basis,
            learning.result.timeline(recording.source, steps, sensitivity, recording.marks(work)),
        )
    return drawn[1]


def segments_of(visitor: Visitor, recording: Recording) -> list[Segment]:
    """Without a timeline, a person's own."""
    timeline = timeline_of(visitor, recording)
    return timeline.segments if timeline else of_classes(recording.marks(visitor.work))
