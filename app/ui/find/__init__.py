"""The tab in which a person marks a recording, has the rest of it marked, and corrects that."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import gradio as gr

from ...collections.labelled import Collection, latest_of_each_class
from ...collections.uploaded import uploaded_files
from ...errors import InputError
from ...lens import open_recording
from ...media.names import is_none_of_these
from ...media.preview import write_stretches
from ...media.source import Source
from ...progress import report
from ...sorting import write_clips
from ...temporal.exports import FORMATS
from ...temporal.segments import clock
from ..evidence import EvidencePanel
from ..messages import warn
from ..page import ActionHandler, Download, Page, Updates
from ..panels import Action, html_panel
from ..review import offer
from ..teaching import teach
from ..visitor import Visitor
from . import marking, views
from .state import jobs_of, open_one, recording_of, segments_of

TITLE = "Find in a recording"
PLAYABLE_SHORT_SIDE = 360
MARKS_IN_EVIDENCE = 3  # of each class: every one has to be described as a clip


def build(page: Page) -> None:
    tab = FindTab(page)
    panels = [tab.player, tab.summary, tab.timeline, tab.chosen]
    outputs = [*panels, tab.evidence.view]
    actions: dict[str, ActionHandler] = {
        "open": open_upload,
        "sample": open_sample,
        "convert": tab.convert,
        "mark": marking.mark,
        "delete": marking.delete,
        "resize": marking.resize,
        "split": marking.split,
        "merge": marking.merge,
        "accept": marking.accept,
        "import": marking.import_marks,
        "truth": marking.import_truth,
        "forget-truth": marking.forget_truth,
        "forget-others": marking.forget_others,
        "why": tab.explain,
        "teach": teach_chosen,
        "export": export,
    }
    page.on_refresh(tab.draw, outputs)
    for panel in panels:
        page.on_action(panel, actions, outputs)


class FindTab:
    def __init__(self, page: Page) -> None:
        with gr.Row(elem_id="find-top"):
            self.player, self.summary = html_panel("find-player"), html_panel("find-summary")
        self.timeline = html_panel("find-timeline")
        with gr.Row(elem_classes="chosen-and-why"):
            self.chosen, self.evidence = html_panel("find-chosen"), EvidencePanel(page, "find-evidence")

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        """The evidence was for the marks as they were, so it goes."""
        gone: Updates = {self.chosen: "", self.evidence.view: self.evidence.clear(visitor)}
        recording = recording_of(visitor)
        running = [job for job in jobs_of(visitor, recording) if job.is_running] if recording else []
        yield {self.player: views.player(visitor), **self._findings(visitor), **gone}
        for job in running:
            yield from (self._findings(visitor) for _ in visitor.follow(job))
            yield self._findings(visitor)

    def _findings(self, visitor: Visitor) -> Updates:
        return dict(zip((self.summary, self.timeline), views.findings(visitor), strict=True))

    def convert(self, visitor: Visitor, action: Action) -> Updates:
        """For a format that the browser cannot play."""
        recording = open_one(visitor)
        if recording.playable is None:
            copy, footage = visitor.files.scratch("playable", keep=2) / "playable.mp4", recording.footage
            what = "Making a copy that the browser can play"
            write_stretches(footage, {copy: (0, footage.duration_seconds)}, PLAYABLE_SHORT_SIDE, what)
            recording.playable = copy
        return {self.player: views.player(visitor)}

    def explain(self, visitor: Visitor, action: Action) -> Updates:
        """Against the examples and the other marks."""
        segment, work = marking.segment_of(visitor, action), visitor.work
        marks = [mark for mark in work.marks if mark.source != segment.source and not is_none_of_these(mark.label)]
        items = [*work.examples.items, *latest_of_each_class(marks, MARKS_IN_EVIDENCE)]
        if segment.label not in {item.label for item in items if not is_none_of_these(item.label)}:
            raise InputError(f"There is no other mark or example of “{segment.label}” to compare it with.")
        report("Looking closer")
        lens = visitor.lens() if work.examples.can_answer else visitor.untaught_lens()
        why = lens.with_examples(Collection(items, descriptions=dict(work.examples.descriptions))).explain(segment)
        open_one(visitor).chosen = segment
        return {self.chosen: views.chosen(visitor, segment), self.evidence.view: self.evidence.show(visitor, why)}


def open_upload(visitor: Visitor, action: Action) -> None:
    """A file that cannot be read leaves the last recording in place."""

    def take(files: Collection) -> None:
        first, *others = files.items
        _open(visitor, first.source)
        warn(*files.problems, *[f"Only {first.source.name} was opened."] * bool(others))

    offer(visitor, action.uploads, uploaded_files, take, "Open it")


def open_sample(visitor: Visitor, action: Action) -> None:
    worked = views.sample_for(visitor)
    if not (worked and worked.recording):
        raise InputError("The sample recording goes with the worked example’s classes, not with yours.")
    if not visitor.examples.items:
        warn(
            *visitor.add(worked.items, first=lambda work: replace(work, examples=work.examples.without_placeholders()))
        )
    _open(visitor, worked.recording)


def _open(visitor: Visitor, source: Source) -> None:
    report("Opening the recording")
    open_recording(source)
    with visitor.keeping([source]) as (kept,):
        visitor.change(f"opening {source.name}", lambda work: replace(work, recording=kept))


def teach_chosen(visitor: Visitor, action: Action) -> None:
    if (segment := open_one(visitor).chosen) is None:
        raise InputError("Choose a segment first.")
    teach(
        visitor, replace(segment.source, name=f"{segment.file} at {clock(segment.start_seconds)}"), action.text("value")
    )


def export(visitor: Visitor, action: Action) -> Download:
    recording, suffix = open_one(visitor), action.text("value")
    segments = segments_of(visitor, recording)
    if not segments:
        raise InputError("There is no segment to export yet.")
    if suffix in FORMATS:
        FORMATS[suffix].write(path := visitor.files.download("segments" + suffix), segments)
        return Download(path)
    visitor.files.check_room(2 * recording.source.path.stat().st_size)
    with visitor.files.temporary() as folder:
        write_clips(folder, recording.source, segments)
        return Download(Path(shutil.make_archive(str(visitor.files.download("clips")), "zip", folder)))
