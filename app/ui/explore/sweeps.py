"""Sweeps of a disturbance, or of wrong labels, over all the items. They last until the next fix."""

from ...analysis.sweeps import SWEEPS, sweep, sweeps_for
from ...plots.findings import FindingsView
from ..panels import Action, render
from ..visitor import Visitor
from .state import findings_of

SAMPLE_ITEMS = 20


def draw(findings_view: FindingsView) -> str:
    titles = {name: SWEEPS[name] for name in sweeps_for(findings_view.findings.study)}
    return render("explore/sweeps.html", findings_view=findings_view, titles=titles, sample=SAMPLE_ITEMS)


def run(visitor: Visitor, action: Action) -> None:
    findings, name = findings_of(visitor), action.text("name")
    limit = None if action.text("items") == "all" else SAMPLE_ITEMS
    findings.sweeps[name] = sweep(findings.study, name, limit=limit)
    visitor.touch()
