"""The tab's parts as HTML: the player, the timeline with its segments, and the chosen segment."""

import math
from collections.abc import Sequence

import numpy as np

from ...plots.pictures import data_url, frames_at
from ...plots.timeline import lanes, time_marks
from ...project.example_set import key_of
from ...temporal.segments import Segment, clock
from ..files import url_of
from ..panels import render
from ..pulse import recording_url
from ..teaching import colours, teachable
from ..visitor import Visitor
from ..worked import WorkedExample, worked_examples
from .state import SCANNING, Recording, recording_of

SEGMENTS_A_PAGE = 24
PICTURE_SIDE = 128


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
        key=recording and key_of(recording.source),
        clock=clock,
        teachable=teachable(visitor),
        sample=sample_for(visitor),
        can_answer=visitor.examples.can_answer,
    )


def findings(visitor: Visitor) -> str:
    recording = recording_of(visitor)
    if recording is None:
        return ""
    search, job, can_answer = recording.search, visitor.jobs.get(SCANNING), visitor.examples.can_answer
    if search is None or job is None:
        return render("find_timeline.html", search=None, job=job, outdated=False, can_answer=can_answer)
    timeline = search.scan.timeline
    segments = search.segments = search.scan.segments(visitor.settings.sensitivity)
    pages = math.ceil(len(segments) / SEGMENTS_A_PAGE)
    search.page = max(0, min(search.page, pages - 1))
    shown = [] if job.is_running else segments[search.page * SEGMENTS_A_PAGE :][:SEGMENTS_A_PAGE]
    return render(
        "find_timeline.html",
        search=search,
        job=job,
        can_answer=can_answer,
        outdated=job.basis[0] != visitor.basis,
        lanes=lanes(timeline, segments),
        marks=time_marks(timeline.duration_seconds),
        tiles=list(enumerate(zip(shown, _pictures(recording, shown), strict=True), search.page * SEGMENTS_A_PAGE)),
        pages=pages,
        chosen=recording.chosen,
        colours=colours(visitor),
        clock=clock,
    )


def _pictures(recording: Recording, segments: Sequence[Segment]) -> list[str]:
    """The middle frame of each. Those that are new come from one pass over the file."""
    middles, known = [sum(segment.trim) / 2 for segment in segments], recording.pictures
    new = [second for second in middles if second not in known]
    known = known | dict(
        zip(new, map(data_url, frames_at(recording.footage, np.array(new), PICTURE_SIDE)), strict=True)
    )
    recording.pictures = {second: known[second] for second in middles}
    return [known[second] for second in middles]


def chosen(visitor: Visitor, recording: Recording, segment: Segment) -> str:
    source = recording.part(segment.trim)
    start, end = map(clock, segment.trim)
    return render(
        "chosen.html",
        name=f"{start} to {end}",
        label=segment.label,
        probability=segment.probability,
        clip=url_of(visitor.files.preview(source)),
        picture="",
        teachable=teachable(visitor),
    )
