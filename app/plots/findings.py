"""Findings, arranged for the macros in findings.html, which the page and the report both draw with."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import plotly.graph_objects as go

from ..analysis.findings import Findings
from ..analysis.growth import would_more_help
from ..analysis.study import HeldOut, Outcome
from ..analysis.sweeps import SWEEPS
from ..media.source import Source
from ..recognition.method import Example
from .curves import growth_figure, reliability_figure, sweep_figure
from .explanation import Explanation
from .style import class_colour

MATRIX_CLASSES = 30
NAMED_ON_MAP = 40  # classes
CALIBRATED = 0.05


@dataclass(frozen=True)
class Dot:
    item: Example
    x: float  # from 0 to 1
    y: float
    taken_for: str | None  # where it is a mistake


@dataclass(frozen=True)
class FindingsView:
    findings: Findings
    classes: tuple[str, ...]  # in the order that gives them their colours
    picture: Callable[[Source], str]  # a thumbnail's address
    key: Callable[[Example], str] | None = None  # what controls call an item; None where nothing can be clicked

    def colour(self, label: str) -> str:
        return class_colour(self.classes.index(label)) if label in self.classes else "grey"

    @staticmethod
    def is_test(item: Example) -> bool:
        return isinstance(item, HeldOut)

    @cached_property
    def matrix_classes(self) -> list[str]:
        """All of them, or as many as fit of those with the most mistakes."""
        study = self.findings.study
        blame = Counter(label for o in study.mistakes for label in (o.item.label, o.answer.label))
        worst = set(sorted(study.classifier.classes, key=lambda label: -blame[label])[:MATRIX_CLASSES])
        return [label for label in study.classifier.classes if label in worst]

    @cached_property
    def dots(self) -> list[Dot]:
        layout, study = self.findings.layout, self.findings.study
        wrong = {outcome.item: outcome.answer.label for outcome in study.mistakes}
        placed = (item for item in study.items if item.features in layout)
        return [Dot(item, *layout[item.features], wrong.get(item)) for item in placed]

    def map_names(self) -> dict[str, tuple[float, float]]:
        """Where each class's name goes: at its most central item."""
        members: dict[str, list[Dot]] = {}
        for dot in self.dots:
            members.setdefault(dot.item.label, []).append(dot)
        return {label: _central(dots) for label, dots in members.items()} if len(members) <= NAMED_ON_MAP else {}

    def reliability(self) -> tuple[go.Figure, str]:
        excess = self.findings.scores.overconfidence
        verdict = "about as sure as" if abs(excess) < CALIBRATED else "surer than" if excess > 0 else "less sure than"
        return reliability_figure(self.findings.scores.reliability), f"On average, it is {verdict} it should be."

    def growth(self) -> tuple[go.Figure, str]:
        return growth_figure(self.findings.growth), would_more_help(self.findings.growth)

    def sweeps(self) -> list[tuple[str, int, go.Figure]]:
        """Each one's title, number of items and plot."""
        return [(SWEEPS[name], sweep.items, sweep_figure(sweep)) for name, sweep in self.findings.sweeps.items()]

    def sides(self, outcome: Outcome) -> list[Explanation]:
        """The item beside the closest example of the class that it was given, then of the class that lost."""
        judge, answer = self.findings.study.judge_of(outcome.item), outcome.answer
        why = Explanation(judge, answer, rival=None if outcome.right else outcome.item.label)
        return [why, why.about(why.rival or why.label, why.label)]


def _central(dots: list[Dot]) -> tuple[float, float]:
    x, y = median(dot.x for dot in dots), median(dot.y for dot in dots)
    nearest = min(dots, key=lambda dot: abs(dot.x - x) + abs(dot.y - y))
    return nearest.x, nearest.y
