"""The tab that finds the classes in a long recording, and takes stretches of it as examples."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

import gradio as gr

from ...errors import InputError
from ...lens import open_recording
from ...media.preview import write_preview
from ...media.source import Source
from ...progress import report
from ...temporal.segments import write_segments
from ..evidence import EvidencePanel
from ..example_set import ExampleSet
from ..jobs import Job
from ..messages import warn
from ..page import ActionHandler, Download, Page, Updates
from ..panels import Action, html_panel
from ..teaching import teach
from ..visitor import Visitor
from . import views
from .state import FindState, Recording, Search

TITLE = "Find in a recording"
MIN_MARK_SECONDS = 0.2
SENSITIVITIES = [step / 20 for step in range(21)]  # those of the slider


def build(page: Page) -> None:
    tab = FindTab(page)
    outputs = [tab.player, tab.findings, tab.chosen, tab.evidence.view]
    actions: dict[str, ActionHandler] = {
        "open": tab.open_upload,
        "sample": tab.open_sample,
        "convert": tab.convert,
        "mark": mark,
        "scan": lambda visitor, _: tab.scan(visitor),
        "cancel": tab.cancel,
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
        recording = visitor.state(FindState).recording
        yield {self.player: views.player(visitor)}
        if recording and _can_catch_up(visitor, recording):
            yield from self.scan(visitor)
        else:
            yield {self.findings: views.findings(visitor), **self._chosen(visitor)}

    def open_upload(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        """A file that cannot be read leaves the last recording in place."""
        with visitor.files.temporary() as folder:
            (source,) = visitor.files.take(action.uploads[:1], folder)
            open_recording(source)
            path = source.path.replace(visitor.files.scratch("recording", keep=2) / source.path.name)
        yield from self._open(visitor, replace(source, path=path))

    def open_sample(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        worked = views.sample_for(visitor)
        if not (worked and worked.recording):
            raise InputError("The sample recording goes with the worked example’s classes, not with yours.")
        if not visitor.examples.items:
            warn(*visitor.add(worked.items, first=ExampleSet.without_placeholders))
        path = visitor.files.scratch("recording", keep=2) / worked.recording.name
        shutil.copyfile(worked.recording.path, path)
        yield from self._open(visitor, replace(worked.recording, path=path))

    def _open(self, visitor: Visitor, source: Source) -> Iterator[Updates]:
        state = visitor.state(FindState)
        _stop(state.recording)
        state.recording = Recording(source, open_recording(source), source.path)
        yield from self.draw(visitor)
        if visitor.examples.can_answer:
            yield from self.scan(visitor)

    def convert(self, visitor: Visitor, action: Action) -> Updates:
        """For a format that the browser cannot play."""
        recording = _recording(visitor)
        if recording.playable == recording.source.path:
            report("Making a copy that the browser can play")
            copy = recording.source.path.with_name("playable.mp4")
            write_preview(recording.footage, copy)
            recording.playable = copy
        return {self.player: views.player(visitor)}

    def scan(self, visitor: Visitor) -> Iterator[Updates]:
        recording = _recording(visitor)
        scan = visitor.lens().new_scan(recording.source, SENSITIVITIES)
        earlier = recording.search.scan if recording.search else None
        _stop(recording)
        search = recording.search = Search(visitor.lens(), scan, Job(recording.footage.duration_seconds))
        recording.chosen = None
        yield self._chosen(visitor)
        for _ in search.job.follow(scan.steps(earlier)):
            yield {self.findings: views.findings(visitor)}

    def cancel(self, visitor: Visitor, action: Action) -> Updates:
        _stop(_recording(visitor))
        return {self.findings: views.findings(visitor)}

    def turn_page(self, visitor: Visitor, action: Action) -> Updates:
        _search(visitor).page = int(action.number("value", 0))
        return {self.findings: views.findings(visitor)}

    def choose(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        segments, index = _search(visitor).segments, int(action.number("value", 0))
        if index >= len(segments):
            raise InputError("That segment is no longer there.")
        _recording(visitor).chosen = segments[index]
        yield {self.findings: views.findings(visitor)}
        report("Looking closer")
        yield self._chosen(visitor)

    def _chosen(self, visitor: Visitor) -> Updates:
        recording = visitor.state(FindState).recording
        if not (recording and recording.chosen and recording.search and visitor.examples.can_answer):
            return {self.chosen: "", self.evidence.view: self.evidence.clear(visitor)}
        segment = recording.chosen
        evidence = self.evidence.show(visitor, recording.search.lens.explain(segment))
        return {self.chosen: views.chosen(visitor, recording, segment), self.evidence.view: evidence}


def mark(visitor: Visitor, action: Action) -> None:
    recording = _recording(visitor)
    start, end = action.number("start", 0), min(action.number("end", 0), recording.footage.duration_seconds)
    if end - start < MIN_MARK_SECONDS:
        raise InputError(f"The end must come at least {MIN_MARK_SECONDS} s after the start, within the recording.")
    teach(visitor, recording.part((start, end)), action.text("label"))


def teach_chosen(visitor: Visitor, action: Action) -> None:
    recording = _recording(visitor)
    if recording.chosen is None:
        raise InputError("Choose a segment first.")
    teach(visitor, recording.part(recording.chosen.trim), action.text("value"))


def export(visitor: Visitor, action: Action) -> Download:
    path = visitor.files.download("segments.csv")
    write_segments(path, _search(visitor).segments)
    return Download(path)


def _can_catch_up(visitor: Visitor, recording: Recording) -> bool:
    """Whether the examples have changed since the last scan, and its windows can simply be judged again."""
    if not (recording.search and visitor.examples.can_answer):
        return False
    lens, earlier = visitor.lens(), recording.search.scan
    return earlier.classifier is not lens.classifier and lens.new_scan(recording.source, ()).can_reuse(earlier)


def _stop(recording: Recording | None) -> None:
    if recording and recording.search:
        recording.search.job.running = False


def _recording(visitor: Visitor) -> Recording:
    if (recording := visitor.state(FindState).recording) is None:
        raise InputError("There is no recording yet.")
    return recording


def _search(visitor: Visitor) -> Search:
    if (search := _recording(visitor).search) is None:
        raise InputError("The recording has not been scanned yet.")
    return search
