"""The tab's parts as HTML: the player, the classes with their totals, the timeline, and the chosen segment."""

import json
from secrets import token_hex

from ...media.names import NONE_OF_THESE
from ...plots.style import class_colour
from ...plots.timeline import LEVELS, curves
from ...project.example_set import key_of
from ...temporal.agreement import compare
from ...temporal.exports import FORMATS
from ...temporal.segments import Segment, clock, marks_on, totals
from ..files import url_of
from ..panels import render
from ..pulse import recording_url
from ..teaching import teachable
from ..visitor import Visitor
from ..worked import WorkedExample, worked_examples
from .state import classes_of, covers, elsewhere, jobs_of, recording_of, segments_of, timeline_of


def sample_for(visitor: Visitor) -> WorkedExample | None:
    """A worked example with a recording, unless the visitor's own classes have nothing to do with it."""
    taught = {item.label for item in visitor.examples.items}
    fitting = (worked for worked in worked_examples() if not taught or taught & {item.label for item in worked.items})
    return next((worked for worked in fitting if worked.recording), None)


def player(visitor: Visitor) -> str:
    recording = recording_of(visitor)
    return render(
        "find_player.html",
        recording=recording,
        url=url_of(recording.playable) if recording and recording.playable else recording_url(visitor),
        sample=sample_for(visitor),
        can_answer=visitor.examples.can_answer,
    )


def findings(visitor: Visitor) -> tuple[str, str]:
    """The summary and the timeline."""
    if (recording := recording_of(visitor)) is None:
        return "", ""
    work, timeline, segments = visitor.work, timeline_of(visitor, recording), segments_of(visitor, recording)
    classes, duration = classes_of(work), recording.footage.duration_seconds
    truth, parts = marks_on(recording.source, work.truth), recording.parts
    labels = dict.fromkeys([*classes, *(segment.label for segment in truth)])
    doubts = [{"start": s.trim[0], "end": s.trim[1], "label": s.label} for s in (timeline.doubts if timeline else ())]
    colours = {label: class_colour(index) for index, label in enumerate(labels)} | {NONE_OF_THESE: "grey"}
    summary = render(
        "find_summary.html",
        classes=classes,
        colours=colours,
        clock=clock,
        totals=totals(segments),
        unfinished_jobs=[job for job in jobs_of(visitor, recording) if not job.succeeded],
        reached=float(parts[-1].edges[-1]) if parts else 0,
        duration=duration,
        others=elsewhere(work.marks, recording.source),
        has_truth=bool(truth),
        agreement=compare(segments, truth, duration) if truth and timeline else None,
        can_accept=timeline and segments and not (parts or covers(timeline.marks, duration)),
        formats=FORMATS,
    )
    lanes = {"Yours": recording.marks(work), "Found": [segment for segment in segments if not segment.by_person]}
    return summary, render(
        "find_timeline.html",
        drawn=token_hex(4),  # by which find.js knows that it has been drawn again
        key=key_of(recording.source),
        classes=classes,
        colours=colours,
        clock=clock,
        duration=duration,
        frame_seconds=recording.footage.frame_seconds,
        lanes=lanes | ({"Truth": truth} if truth else {}),
        curves=curves(timeline) if timeline else {},
        levels=LEVELS,
        doubts=json.dumps(doubts) if doubts else "",
    )


def chosen(visitor: Visitor, segment: Segment) -> str:
    return render(
        "chosen.html",
        name="{} to {}".format(*map(clock, segment.trim)),
        label=segment.label,
        probability=None,
        clip=url_of(visitor.files.preview(segment.source)),
        picture="",
        teachable=list(dict.fromkeys([*classes_of(visitor.work), *teachable(visitor)])),
    )
