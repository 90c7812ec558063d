"""The gallery of mistakes and near misses, and its filters."""

from dataclasses import dataclass

from ...analysis.study import Outcome
from ...media.source import Source
from ...plots.findings import FindingsView
from ..page import ActionHandler
from ..panels import Action, render
from ..visitor import Visitor
from .state import ExploreState

PAGE_ITEMS = 48
ANY = ""  # no class has this name


@dataclass
class Filters:
    label: str = ANY
    predicted: str = ANY
    everything: bool = False  # also the answers that were plainly right
    count: int = PAGE_ITEMS
    files: frozenset[Source] = frozenset()  # that they were set for

    def passes(self, outcome: Outcome) -> bool:
        return self.label in (ANY, outcome.item.label) and self.predicted in (ANY, outcome.answer.label)


def draw(visitor: Visitor, findings_view: FindingsView) -> str:
    filters, study = visitor.state(Filters), findings_view.findings.study
    classes, files = study.classifier.classes, frozenset(item.item.source for item in study.items)
    if not files <= filters.files:  # new data, whose mistakes an old filter would hide
        filters.label = filters.predicted = ANY
    filters.files = files
    filters.label, filters.predicted = (name if name in classes else ANY for name in (filters.label, filters.predicted))
    passing = [outcome for outcome in study.hardest_first if filters.passes(outcome)]
    doubtful = [outcome for outcome in passing if not outcome.right or outcome.near_miss]
    listed = passing if filters.everything or not doubtful else doubtful
    return render(
        "explore/gallery.html", findings_view=findings_view, filters=filters, listed=listed, doubtful=doubtful
    )


def _set(visitor: Visitor, **changes: str | bool | int) -> None:
    vars(visitor.state(Filters)).update({"count": PAGE_ITEMS} | changes)
    visitor.state(ExploreState).view = "mistakes"
    visitor.touch()


def _show_cell(visitor: Visitor, action: Action) -> None:
    _set(visitor, label=action.text("label"), predicted=action.text("predicted"))


ACTIONS: dict[str, ActionHandler] = {
    "filter-label": lambda visitor, action: _set(visitor, label=action.text("value")),
    "filter-predicted": lambda visitor, action: _set(visitor, predicted=action.text("value")),
    "everything": lambda visitor, action: _set(visitor, everything=action.text("value") == "true"),
    "more": lambda visitor, _: _set(visitor, count=visitor.state(Filters).count + PAGE_ITEMS),
    "cell": _show_cell,
}
