"""The failure explorer: where the examples go wrong, why, and the fixes."""

from collections.abc import Iterator
from functools import partial

import gradio as gr

from ...analysis.findings import Findings
from ...plots.findings import FindingsView
from ...plots.inspection_report import InspectionReport
from ...plots.report import Report
from ...progress import report
from ..evidence import EvidencePanel
from ..jobs import Job
from ..page import ActionHandler, Download, Page, Updates
from ..panels import Action, html_panel, render
from ..visitor import Visitor
from . import collection, fixes, gallery, inspection, stress, sweeps
from .state import SWEEPING, ExploreState, findings_of, studying, view_of

TITLE = "Explore failures"
VIEWS = ("mistakes", "audits", "figures", "map", "stress", "sweeps")
SLOW_PARTS = {"audits": "audits", "figures": "growth", "map": "layout"}  # of Findings, by the view that shows them


def build(page: Page) -> None:
    summary, view = html_panel("explore-summary"), html_panel("explore-view")
    evidence, dialog = EvidencePanel(page, "stress-evidence"), html_panel("explore-item")
    page.on_refresh(Panels(summary, view, evidence).draw, [summary, view, evidence.view])
    page.on_action(summary, ACTIONS)
    page.on_action(view, {**ACTIONS, "open": fixes.open_item}, [dialog])
    page.on_action(dialog, ACTIONS)


class Panels:
    def __init__(self, summary: gr.HTML, view: gr.HTML, evidence: EvidencePanel) -> None:
        self.summary, self.view, self.evidence = summary, view, evidence

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        revision = visitor.revision
        for updates in self._stages(visitor):
            yield updates
            if visitor.revision != revision:  # a newer drawing is waiting
                return

    def _stages(self, visitor: Visitor) -> Iterator[Updates]:
        """The accuracy comes first, and the audits, which fit the examples again, once the view is there."""
        if inspection.applies(visitor):
            for summary, view in inspection.draw(visitor):
                yield {self.summary: summary, self.view: view, self.evidence.view: self.evidence.clear(visitor)}
            return
        job = studying(visitor) if visitor.examples.can_answer else None
        for _ in visitor.follow(job) if job else ():
            yield {self.summary: draw_summary(visitor, None, job), self.view: ""}
        findings_view = view_of(visitor) if job and job.succeeded else None
        audited = findings_view is not None and findings_view.findings.has("audits")
        yield {self.summary: draw_summary(visitor, findings_view, job)}
        if visitor.state(ExploreState).view == "stress" and job:
            for number, trial in enumerate(stress.draw(visitor)):
                yield {self.view: trial.card}
                if number == 0:
                    yield {self.evidence.view: self.evidence.show(visitor, trial.why)}
        else:
            for html in draw_view(visitor, findings_view) if findings_view else [""]:
                yield {self.view: html, self.evidence.view: self.evidence.clear(visitor)}
        if findings_view and not audited:
            yield from ({} for _ in visitor.follow(working_out(visitor, findings_view.findings, "audits")))
            yield {self.summary: draw_summary(visitor, findings_view, job)}


def working_out(visitor: Visitor, findings: Findings, part: str) -> Job[object]:
    return visitor.jobs.ensure(part, findings, lambda: getattr(findings, part))


def draw_summary(visitor: Visitor, findings_view: FindingsView | None, job: Job[Findings] | None) -> str:
    audited = findings_view is not None and findings_view.findings.has("audits")
    values = {"state": visitor.state(ExploreState), "views": VIEWS, "job": job, "audited": audited}
    return render("explore/summary.html", visitor=visitor, findings_view=findings_view, **values)


def draw_view(visitor: Visitor, findings_view: FindingsView) -> Iterator[str]:
    """A view with a slow part comes first without it."""
    view = visitor.state(ExploreState).view
    if view == "mistakes":
        yield gallery.draw(visitor, findings_view)
    elif view == "sweeps":
        job = visitor.jobs.get(SWEEPING)
        is_due = job and job.is_running
        yield sweeps.draw(visitor, findings_view)
        if job and is_due:
            yield from (sweeps.draw(visitor, findings_view) for _ in visitor.follow(job))
            yield sweeps.draw(visitor, findings_view)
    else:
        draw = partial(render, "explore/view.html", findings_view=findings_view, view=view)
        if findings_view.findings.has(SLOW_PARTS[view]):
            yield draw(job=None)
            return
        job = working_out(visitor, findings_view.findings, SLOW_PARTS[view])
        yield draw(job=job)
        yield from (draw(job=job) for _ in visitor.follow(job))
        yield draw(job=None if job.succeeded else job)


def _switch(visitor: Visitor, action: Action) -> None:
    if action.text("value") in VIEWS:
        visitor.state(ExploreState).view = action.text("value")
    visitor.touch()


def _report_of(visitor: Visitor) -> Report | InspectionReport:
    if inspection.applies(visitor):
        return visitor.result_of(inspection.inspecting(visitor))
    return Report(findings_of(visitor), visitor.untaught_lens().title)


def _report(visitor: Visitor, action: Action) -> Download:
    report("Writing the report")
    path = visitor.files.download("report.html")
    _report_of(visitor).save(path)
    return Download(path)


def _predictions(visitor: Visitor, action: Action) -> Download:
    path = visitor.files.download("predictions.csv")
    _report_of(visitor).findings.write_csv(path)
    return Download(path)


ACTIONS: dict[str, ActionHandler] = {
    **collection.ACTIONS,
    **fixes.ACTIONS,
    **gallery.ACTIONS,
    **stress.ACTIONS,
    "sweep": sweeps.run,
    "limit": inspection.take_limit,
    "view": _switch,
    "report": _report,
    "predictions": _predictions,
}
