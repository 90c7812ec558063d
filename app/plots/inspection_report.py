"""How inspection does on a test collection: as figures, as lines of text, and as a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import plotly.graph_objects as go

from ..analysis.inspections import Inspected, InspectionFindings, OperatingPoint
from ..analysis.scores import Estimate
from ..features.patches import middle_picture
from ..media.reader import open_footage
from .curves import roc_figure, scores_figure
from .inspection import outlined, under_heat
from .markup import offline_page, render
from .pictures import data_url
from .report import TITLE, BaseReport

CASES_SHOWN = 12  # of the misses, and of the false alarms
CASE_SIDE = 240


@dataclass(frozen=True)
class Case:
    outcome: Inspected
    plain: str  # data URLs
    heat: str

    @classmethod
    def of(cls, outcome: Inspected) -> "Case":
        picture = middle_picture(open_footage(outcome.answer.source), CASE_SIDE)
        return cls(outcome, *(data_url(draw(picture, outcome.found)) for draw in (outlined, under_heat)))


class InspectionReport(BaseReport[InspectionFindings]):
    @property
    def accuracy(self) -> Estimate:
        return self.findings.accuracy

    @property
    def mistakes(self) -> list[Inspected]:
        """The defects that passed, then the false alarms. Each has its `.item` and its `.answer`."""
        return self.findings.misses + self.findings.false_alarms

    @cached_property
    def cases(self) -> dict[str, tuple[list[Case], int]]:
        """By title: the worst, and how many there are."""
        kinds = {"Defects that passed": self.findings.misses, "False alarms": self.findings.false_alarms}
        return {title: (list(map(Case.of, own[:CASES_SHOWN])), len(own)) for title, own in kinds.items()}

    @property
    def roc(self) -> go.Figure:
        return roc_figure(self.findings.roc, self.findings.present)

    @property
    def scores(self) -> go.Figure:
        return scores_figure(self.findings.good + self.findings.defective, self.findings.present.limit)

    def _page(self) -> str:
        return offline_page(TITLE, render("inspection_report.html", report=self))

    def _lines(self) -> Iterator[str]:
        findings = self.findings
        area = "" if findings.auroc is None else f": AUROC {findings.auroc:.1%}"
        yield f"{len(findings.good)} good and {len(findings.defective)} defective test items{area}"
        yield f"At the present limit of {_described(findings.present)}"
        yield from (f"With --limit {_described(point)}" for point in findings.choices)


def _described(point: OperatingPoint) -> str:
    caught = "" if point.caught is None else f", {point.caught:.0%} of the defects caught"
    return f"{point.limit:.4g}: {point.false_alarms:.0%} false alarms{caught}"
