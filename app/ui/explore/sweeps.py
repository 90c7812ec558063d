"""Sweeps of a disturbance, or of wrong labels. They last until the examples or the test items change."""

from ...analysis.sweeps import SWEEPS, sweep, sweeps_for
from ...plots.findings import FindingsView
from ..panels import Action, render
from ..visitor import Visitor
from .state import SWEEPING, findings_of

SAMPLE_ITEMS = 20


def draw(visitor: Visitor, findings_view: FindingsView) -> str:
    titles = {name: SWEEPS[name] for name in sweeps_for(findings_view.findings.study)}
    shown = {"titles": titles, "sample": SAMPLE_ITEMS, "job": visitor.jobs.get(SWEEPING)}
    return render("explore/sweeps.html", findings_view=findings_view, **shown)


def run(visitor: Visitor, action: Action) -> None:
    findings, name = findings_of(visitor), action.text("name")
    limit, sweeps = None if action.text("items") == "all" else SAMPLE_ITEMS, findings.sweeps
    visitor.jobs.ensure(SWEEPING, object(), lambda: sweeps.update({name: sweep(findings.study, name, limit=limit)}))
    visitor.touch()
