"""Sweeps of a disturbance, or of wrong labels, over all the items. They last until the next fix."""

from app.analysis.sweeps import SWEEPS, sweep, sweeps_for
from app.plots.exhibit import Exhibit
from app.ui.explore.state import findings_of
from app.ui.messages import tracked
from app.ui.surface import Action, render
from app.ui.visitor import Visitor

SAMPLE_ITEMS = 20


def draw(exhibit: Exhibit) -> str:
    titles = {name: SWEEPS[name] for name in sweeps_for(exhibit.findings.study)}
    return render("explore/sweeps.html", exhibit=exhibit, titles=titles, sample=SAMPLE_ITEMS)


def run(visitor: Visitor, action: Action) -> None:
    findings, name = findings_of(visitor), action.text("name")
    limit = None if action.text("items") == "all" else SAMPLE_ITEMS
    findings.sweeps[name] = sweep(findings.study, visitor.recogniser.describer, name, limit=limit, track=tracked)
    visitor.touch()
