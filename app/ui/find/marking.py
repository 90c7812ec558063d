"""The actions that change a person's marks. Each is one step of the project's history."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...collections.marks import segments_in
from ...errors import InputError
from ...media.limits import MAX_MARKS, check_limit
from ...media.names import NONE_OF_THESE, class_key, counted
from ...media.source import Item, Trim
from ...project.work import Work
from ...temporal import corrections
from ...temporal.segments import Segment, clock, marks_on
from ..messages import inform, warn
from ..panels import Action
from ..visitor import Visitor
from .state import classes_of, elsewhere, open_one, segments_of, timeline_of

MIN_MARK_SECONDS = 0.03


def mark(visitor: Visitor, action: Action) -> None:
    trim, label = trim_of(visitor, action), _named(visitor.work, action.text("label"))
    _mark(visitor, f"marking {_span(trim)} as “{label}”", [(trim, label)])


def delete(visitor: Visitor, action: Action) -> None:
    trim = trim_of(visitor, action)
    _change(visitor, f"deleting {_span(trim)}", lambda marks: corrections.deleted(marks, trim))


def resize(visitor: Visitor, action: Action) -> None:
    segment, trim = segment_of(visitor, action), trim_of(visitor, action, ("from", "to"))
    new = corrections.resized(segment, trim, segments_of(visitor, open_one(visitor)))
    _mark(visitor, f"moving the ends of {_span(segment.trim)}", new)


def split(visitor: Visitor, action: Action) -> None:
    segment = segment_of(visitor, action)
    _mark(visitor, f"splitting {_span(segment.trim)}", corrections.split(segment, action.number("at", 0)))


def merge(visitor: Visitor, action: Action) -> None:
    segment = segment_of(visitor, action)
    new = corrections.merged(segment, segments_of(visitor, open_one(visitor)))
    _mark(visitor, f"merging {_span(segment.trim)} with the next", new)


def accept(visitor: Visitor, action: Action) -> None:
    """The recording is then marked from start to end, and teaches the next ones its background and order too."""
    recording = open_one(visitor)
    timeline = timeline_of(visitor, recording)
    if not timeline or recording.parts:
        raise InputError("The scan has not reached the end yet.")
    whole = [((0, recording.footage.duration_seconds), NONE_OF_THESE), *((s.trim, s.label) for s in timeline.segments)]
    _mark(visitor, f"accepting all of {recording.source.name}", whole)
    inform("It is all yours now, and will teach the next recording that you open.")


def import_marks(visitor: Visitor, action: Action) -> None:
    name, segments = _uploaded(visitor, action)
    _mark(visitor, f"importing {name}", [(segment.trim, segment.label) for segment in segments])
    inform(f"{counted(len(segments), 'mark')} from {name}.")


def import_truth(visitor: Visitor, action: Action) -> None:
    name, segments = _uploaded(visitor, action)
    truth = tuple(Item(segment.source, segment.label) for segment in segments)
    visitor.change(f"comparing with {name}", lambda work: replace(work, truth=truth))


def forget_truth(visitor: Visitor, action: Action) -> None:
    visitor.change("removing the truth", lambda work: replace(work, truth=()))


def forget_others(visitor: Visitor, action: Action) -> None:
    source = open_one(visitor).source
    visitor.change(
        "forgetting the other recordings’ marks",
        lambda work: replace(work, marks=tuple(mark for mark in work.marks if mark.source.is_of(source))),
    )


def trim_of(visitor: Visitor, action: Action, names: tuple[str, str] = ("start", "end")) -> Trim:
    start, end = action.number(names[0], 0), min(action.number(names[1], 0), open_one(visitor).footage.duration_seconds)
    if end - start < MIN_MARK_SECONDS:
        raise InputError("The end must come after the start, within the recording.")
    return start, end


def segment_of(visitor: Visitor, action: Action) -> Segment:
    """As the page showed it, whatever the model has come to think since."""
    label = _named(visitor.work, action.text("label"))
    return Segment(trim_of(visitor, action), label, recording=open_one(visitor).source)


def _named(work: Work, name: str) -> str:
    label = work.examples.named(name)
    return next((known for known in (NONE_OF_THESE, *classes_of(work)) if class_key(known) == class_key(label)), label)


def _span(trim: Trim) -> str:
    return "{} to {}".format(*map(clock, trim))


def _uploaded(visitor: Visitor, action: Action) -> tuple[str, list[Segment]]:
    recording, problems = open_one(visitor), list[str]()
    with visitor.files.temporary() as folder:
        (table,) = visitor.files.take(action.uploads[:1], folder)
        items = segments_in(table, [recording.source], problems.append)
    warn(*problems)
    names = {label: _named(visitor.work, label) for label in {item.label for item in items}}
    segments = marks_on(recording.source, (replace(item, label=names[item.label]) for item in items))
    if not (segments := [s for s in segments if s.start_seconds < recording.footage.duration_seconds]):
        raise InputError(f"{table.name}: it has no segment within this recording.")
    return table.name, segments


def _mark(visitor: Visitor, what: str, new: Sequence[tuple[Trim, str]]) -> None:
    _change(visitor, what, lambda marks: corrections.marked(marks, new))


def _change(visitor: Visitor, what: str, edit: Callable[[list[Segment]], list[Segment]]) -> None:
    source = open_one(visitor).source

    def with_marks(work: Work) -> Work:
        own = [Item(source.part(mark.trim), mark.label) for mark in edit(marks_on(source, work.marks))]
        places = {label: place for place, label in enumerate(classes_of(work))}
        marks = sorted([*elsewhere(work.marks, source), *own], key=lambda mark: places.get(mark.label, len(places)))
        new = replace(work, marks=tuple(marks))
        visitor.files.bounds.check_size(len(classes_of(new)), 0)
        check_limit("The project", len(marks), MAX_MARKS, "marks")
        return new

    visitor.change(what, with_marks)
