"""The explorer for one class of images: the scores of a test collection, and the choice of a limit."""

from collections.abc import Iterator
from functools import partial

from ...lens import Lens
from ...loading import NUMBERS, Settings
from ...media.source import Item
from ...plots.inspection_report import InspectionReport
from ..jobs import Job
from ..panels import Action, render
from ..settings import choose
from ..visitor import Visitor
from .state import ExploreState, described_tests

INSPECTING = "inspecting"


def applies(visitor: Visitor) -> bool:
    return visitor.examples.can_answer and visitor.lens().inspects


def inspecting(visitor: Visitor) -> Job[InspectionReport]:
    tests = visitor.work.tests
    return visitor.job(INSPECTING, (tests, visitor.settings.sensitivity), partial(_inspect, visitor, tests))


def _inspect(visitor: Visitor, tests: tuple[Item, ...], lens: Lens) -> InspectionReport:
    return lens.inspection_report(described_tests(visitor, tests, lens))


def draw(visitor: Visitor) -> Iterator[tuple[str, str]]:
    """The summary and the view, until the work is done."""
    job = inspecting(visitor)
    summary = partial(render, "explore/inspection.html", visitor=visitor, state=visitor.state(ExploreState), job=job)
    for _ in visitor.follow(job):
        yield summary(findings_view=None), ""
    yield summary(findings_view=job.result), render("explore/limits.html", report=job.result) if job.result else ""


def take_limit(visitor: Visitor, action: Action) -> None:
    """The sensitivity goes back to the middle, where it leaves the limit as it is."""
    limit = action.number("value", 0, NUMBERS["limit"])
    choose(visitor, f"setting the limit to {limit:.3f}", limit=limit, sensitivity=Settings().sensitivity)
