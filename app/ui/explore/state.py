"""What the failure explorer has worked out of a visitor's project."""

import functools
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from ...analysis.findings import Findings
from ...analysis.fingerprints import Fingerprints
from ...analysis.study import HeldOut
from ...analysis.sweeps import Sweep
from ...errors import InputError
from ...lens import Example, Features, Lens
from ...loading import ModelChoice
from ...media.source import Item, Source
from ...plots.findings import FindingsView
from ...project.example_set import key_of
from ..jobs import Job
from ..visitor import Visitor

STUDYING, SWEEPING = "study", "sweep"


@dataclass
class ExploreState:
    view: str = "mistakes"
    problems: list[str] = field(default_factory=list)  # with the test collection; shown until dismissed
    described: dict[ModelChoice, dict[Source, Features]] = field(default_factory=dict)  # the test items, for one model
    latest: Findings | None = None  # the next findings take over its map and its fingerprints
    sweeps: dict[str, Sweep] = field(default_factory=dict)
    swept: object = None  # what those depend on, which the sensitivity is no part of


def studying(visitor: Visitor) -> Job[Findings]:
    state, tests = visitor.state(ExploreState), visitor.work.tests
    if state.swept != (basis := (visitor.basis, tests)):
        visitor.jobs.drop(SWEEPING)
        state.sweeps, state.swept = {}, basis
    return visitor.job(STUDYING, (tests, visitor.settings.sensitivity), functools.partial(_study, visitor, tests))


def described_tests(visitor: Visitor, tests: tuple[Item, ...], lens: Lens) -> list[Example]:
    state, choice = visitor.state(ExploreState), lens.settings.choice
    held_out = lens.read_items(tests, state.described.get(choice, {}))
    state.described = {choice: {test.item.source: test.features for test in held_out}}
    return held_out


def _study(visitor: Visitor, tests: tuple[Item, ...], lens: Lens) -> Findings:
    state = visitor.state(ExploreState)
    old = state.latest
    study = lens.study(described_tests(visitor, tests, lens) or None, old.study if old else None)
    fingerprints = old.fingerprints if old else Fingerprints(functools.partial(_picture_of, visitor))
    state.latest = Findings(study, fingerprints, old.last_layout if old else None)
    return state.latest


def findings_of(visitor: Visitor) -> Findings:
    """The same object until anything changes. An InputError says why there can be none."""
    findings = visitor.result_of(studying(visitor))
    findings.sweeps = visitor.state(ExploreState).sweeps
    return findings


def view_of(visitor: Visitor) -> FindingsView:
    return FindingsView(findings_of(visitor), visitor.examples.classes, visitor.files.thumbnail_url, key_of_item)


def key_of_item(item: Example) -> str:
    """One file may be both an example and a test item."""
    return "t" * isinstance(item, HeldOut) + key_of(item.item)


def find_item(visitor: Visitor, key: str) -> Example:
    for item in findings_of(visitor).study.items:
        if key_of_item(item) == key:
            return item
    raise InputError("That item has changed since the page was drawn.")


def _picture_of(visitor: Visitor, source: Source) -> np.ndarray:
    with Image.open(visitor.files.thumbnail(source)) as image:
        return np.asarray(image)
