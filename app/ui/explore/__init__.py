"""The failure explorer: where the examples go wrong, why, and the fixes."""

from collections.abc import Iterator

import gradio as gr

from app.errors import InputError
from app.plots.exhibit import Exhibit
from app.plots.report import write_report
from app.ui.evidence import EvidencePanel
from app.ui.explore import collection, fixes, gallery, stress, sweeps
from app.ui.explore.state import Explorer, exhibit_of, findings_of, picture_of
from app.ui.messages import working
from app.ui.page import ActionHandler, Download, Page, Updates
from app.ui.surface import Action, render, surface
from app.ui.visitor import Visitor

TITLE = "Explore failures"
VIEWS = ("mistakes", "audits", "figures", "map", "stress", "sweeps")
NO_EXAMPLES = "Add examples of two classes or more on the first tab, or load a worked example there."


def build(page: Page) -> None:
    summary, view = surface("explore-summary"), surface("explore-view")
    evidence, dialog = EvidencePanel(page, "stress-evidence"), surface("explore-item")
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
        exhibit, why_not = _exhibit(visitor)
        audited = exhibit is not None and exhibit.findings.has("audits")
        yield {self.summary: draw_summary(visitor, exhibit, why_not, audited=audited)}
        if visitor.state(Explorer).view == "stress" and visitor.examples.can_answer:
            for number, trial in enumerate(stress.draw(visitor)):
                yield {self.view: trial.card}
                if number == 0:
                    yield {self.evidence.view: self.evidence.show(visitor, trial.query, trial.judge)}
        else:
            for html in draw_view(visitor, exhibit) if exhibit else [""]:
                yield {self.view: html, self.evidence.view: self.evidence.clear(visitor)}
        if exhibit and not audited:
            yield {self.summary: draw_summary(visitor, exhibit, audited=True)}


def _exhibit(visitor: Visitor) -> tuple[Exhibit | None, str]:
    """Or else a sentence on what is missing."""
    try:
        return (exhibit_of(visitor), "") if visitor.examples.can_answer else (None, NO_EXAMPLES)
    except InputError as error:
        return None, str(error)


def draw_summary(visitor: Visitor, exhibit: Exhibit | None, why_not: str = "", *, audited: bool = False) -> str:
    """With `audited`, it has the number of audit findings, and so waits for the audits."""
    values = {"explorer": visitor.state(Explorer), "views": VIEWS, "last_change": fixes.last_change(visitor)}
    return render("explore/summary.html", visitor=visitor, exhibit=exhibit, why_not=why_not, audited=audited, **values)


def draw_view(visitor: Visitor, exhibit: Exhibit) -> Iterator[str]:
    """A view with a slow part comes first without it."""
    view = visitor.state(Explorer).view
    if view == "mistakes":
        yield gallery.draw(visitor, exhibit)
    elif view == "sweeps":
        yield sweeps.draw(exhibit)
    else:
        if view != "audits" and not exhibit.findings.has("growth" if view == "figures" else "layout"):
            yield render("explore/view.html", exhibit=exhibit, view=view, whole=False)
        yield render("explore/view.html", exhibit=exhibit, view=view, whole=True)


def _switch(visitor: Visitor, action: Action) -> None:
    if action.text("value") in VIEWS:
        visitor.state(Explorer).view = action.text("value")
    visitor.touch()


def _report(visitor: Visitor, action: Action) -> Download:
    working("Writing the report")
    path, model = visitor.files.download("report.html"), visitor.recogniser.method.title
    write_report(path, findings_of(visitor), model=model, picture=lambda source: picture_of(visitor, source))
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
