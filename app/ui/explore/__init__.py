"""The failure explorer: where the examples go wrong, why, and the fixes."""

from collections.abc import Iterator

import gradio as gr

from ...errors import InputError
from ...plots.findings import FindingsView
from ...plots.report import Report
from ...progress import report
from ..evidence import EvidencePanel
from ..page import ActionHandler, Download, Page, Updates
from ..panels import Action, html_panel, render
from ..visitor import Visitor
from . import collection, fixes, gallery, stress, sweeps
from .state import Explorer, findings_of, view_of

TITLE = "Explore failures"
VIEWS = ("mistakes", "audits", "figures", "map", "stress", "sweeps")
NO_EXAMPLES = "Add examples of two classes or more on the first tab, or load a worked example there."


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
        findings_view, why_not = _findings_view(visitor)
        audited = findings_view is not None and findings_view.findings.has("audits")
        yield {self.summary: draw_summary(visitor, findings_view, why_not, audited=audited)}
        if visitor.state(Explorer).view == "stress" and visitor.examples.can_answer:
            for number, trial in enumerate(stress.draw(visitor)):
                yield {self.view: trial.card}
                if number == 0:
                    yield {self.evidence.view: self.evidence.show(visitor, trial.why)}
        else:
            for html in draw_view(visitor, findings_view) if findings_view else [""]:
                yield {self.view: html, self.evidence.view: self.evidence.clear(visitor)}
        if findings_view and not audited:
            yield {self.summary: draw_summary(visitor, findings_view, audited=True)}


def _findings_view(visitor: Visitor) -> tuple[FindingsView | None, str]:
    """Or else a sentence on what is missing."""
    try:
        return (view_of(visitor), "") if visitor.examples.can_answer else (None, NO_EXAMPLES)
    except InputError as error:
        return None, str(error)


def draw_summary(
    visitor: Visitor, findings_view: FindingsView | None, why_not: str = "", *, audited: bool = False
) -> str:
    """With `audited`, it has the number of audit findings, and so waits for the audits."""
    values = {"explorer": visitor.state(Explorer), "views": VIEWS, "last_change": fixes.last_change(visitor)}
    return render(
        "explore/summary.html", visitor=visitor, findings_view=findings_view, why_not=why_not, audited=audited, **values
    )


def draw_view(visitor: Visitor, findings_view: FindingsView) -> Iterator[str]:
    """A view with a slow part comes first without it."""
    view = visitor.state(Explorer).view
    if view == "mistakes":
        yield gallery.draw(visitor, findings_view)
    elif view == "sweeps":
        yield sweeps.draw(findings_view)
    else:
        if view != "audits" and not findings_view.findings.has("growth" if view == "figures" else "layout"):
            yield render("explore/view.html", findings_view=findings_view, view=view, whole=False)
        yield render("explore/view.html", findings_view=findings_view, view=view, whole=True)


def _switch(visitor: Visitor, action: Action) -> None:
    if action.text("value") in VIEWS:
        visitor.state(Explorer).view = action.text("value")
    visitor.touch()


def _report(visitor: Visitor, action: Action) -> Download:
    report("Writing the report")
    path = visitor.files.download("report.html")
    Report(findings_of(visitor), visitor.lens().title).save(path)
    return Download(path)


def _predictions(visitor: Visitor, action: Action) -> Download:
    path = visitor.files.download("predictions.csv")
    findings_of(visitor).write_csv(path)
    return Download(path)


ACTIONS: dict[str, ActionHandler] = {
    **collection.ACTIONS,
    **fixes.ACTIONS,
    **gallery.ACTIONS,
    **stress.ACTIONS,
    "sweep": sweeps.run,
    "view": _switch,
    "report": _report,
    "predictions": _predictions,
}
