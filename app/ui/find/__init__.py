"""The tab that finds the classes in a long recording, and takes stretches of it as examples."""

from collections.abc import Iterator
from dataclasses import replace

import gradio as gr

from ...collections.labelled import Collection
from ...collections.uploaded import uploaded_files
from ...errors import InputError
from ...lens import open_recording
from ...media.preview import write_preview
from ...media.source import Source
from ...progress import report
from ...temporal.segments import write_segments
from ..evidence import EvidencePanel
from ..messages import warn
from ..page import ActionHandler, Download, Page, Updates
from ..panels import Action, html_panel
from ..review import offer
from ..teaching import teach
from ..visitor import Visitor
from . import views
from .state import SCANNING, Search, open_one, recording_of, scanning

TITLE = "Find in a recording"
MIN_MARK_SECONDS = 0.2


def build(page: Page) -> None:
    tab = FindTab(page)
    outputs = [tab.player, tab.findings, tab.chosen, tab.evidence.view]
    actions: dict[str, ActionHandler] = {
        "open": open_upload,
        "sample": open_sample,
        "convert": tab.convert,
        "mark": mark,
        "scan": scan,
        "page": tab.turn_page,
        "choose": tab.choose,
        "teach": teach_chosen,
        "export": export,
    }
    page.on_refresh(tab.draw, outputs)
    for view in (tab.player, tab.findings, tab.chosen):
        page.on_action(view, actions, outputs)


class FindTab:
    def __init__(self, page: Page) -> None:
        with gr.Row(elem_id="find-top"):
            self.player, self.findings = html_panel("find-player"), html_panel("find-timeline")
        with gr.Row(elem_classes="chosen-and-why"):
            self.chosen, self.evidence = html_panel("find-chosen"), EvidencePanel(page, "find-evidence")

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        yield {self.player: views.player(visitor)}
        if (job := scanning(visitor)) and job.is_running:
            open_one(visitor).chosen = None
            yield {self.findings: views.findings(visitor), **self._chosen(visitor)}
            for _ in visitor.follow(job):
                yield {self.findings: views.findings(visitor)}
        yield {self.findings: views.findings(visitor), **self._chosen(visitor)}

    def convert(self, visitor: Visitor, action: Action) -> Updates:
        """For a format that the browser cannot play."""
        recording = open_one(visitor)
        if recording.playable is None:
            report("Making a copy that the browser can play")
            copy = visitor.files.scratch("playable", keep=2) / "playable.mp4"
            write_preview(recording.footage, copy)
            recording.playable = copy
        return {self.player: views.player(visitor)}

    def turn_page(self, visitor: Visitor, action: Action) -> Updates:
        _search(visitor).page = int(action.number("value", 0))
        return {self.findings: views.findings(visitor)}

    def choose(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        segments, index = _search(visitor).segments, int(action.number("value", 0))
        if index >= len(segments):
            raise InputError("That segment is no longer there.")
        open_one(visitor).chosen = segments[index]
        yield {self.findings: views.findings(visitor)}
        report("Looking closer")
        yield self._chosen(visitor)

    def _chosen(self, visitor: Visitor) -> Updates:
        recording = recording_of(visitor)
        if not (recording and recording.chosen and recording.search and visitor.examples.can_answer):
            return {self.chosen: "", self.evidence.view: self.evidence.clear(visitor)}
        segment = recording.chosen
        evidence = self.evidence.show(visitor, recording.search.lens.explain(segment))
        return {self.chosen: views.chosen(visitor, recording, segment), self.evidence.view: evidence}


def open_upload(visitor: Visitor, action: Action) -> None:
    """A file that cannot be read leaves the last recording in place."""

    def take(files: Collection) -> None:
        first, *others = files.items
        _open(visitor, first.source, action)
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
    _open(visitor, worked.recording, action)


def _open(visitor: Visitor, source: Source, action: Action) -> None:
    report("Opening the recording")
    open_recording(source)
    with visitor.keeping([source]) as (kept,):
        visitor.change(f"opening {source.name}", lambda work: replace(work, recording=kept))
    if visitor.examples.can_answer:
        scan(visitor, action)
    else:
        visitor.ask(scanned=None)


def scan(visitor: Visitor, action: Action) -> None:
    visitor.ask(scanned=open_one(visitor).source)
    visitor.jobs.drop(SCANNING)
    scanning(visitor)
    visitor.touch()


def mark(visitor: Visitor, action: Action) -> None:
    recording = open_one(visitor)
    start, end = action.number("start", 0), min(action.number("end", 0), recording.footage.duration_seconds)
    if end - start < MIN_MARK_SECONDS:
        raise InputError(f"The end must come at least {MIN_MARK_SECONDS} s after the start, within the recording.")
    teach(visitor, recording.part((start, end)), action.text("label"))


def teach_chosen(visitor: Visitor, action: Action) -> None:
    recording = open_one(visitor)
    if recording.chosen is None:
        raise InputError("Choose a segment first.")
    teach(visitor, recording.part(recording.chosen.trim), action.text("value"))


def export(visitor: Visitor, action: Action) -> Download:
    path = visitor.files.download("segments.csv")
    write_segments(path, _search(visitor).segments)
    return Download(path)


def _search(visitor: Visitor) -> Search:
    if (search := open_one(visitor).search) is None:
        raise InputError("The recording has not been scanned yet.")
    return search
