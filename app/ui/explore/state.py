"""What the failure explorer remembers of a visitor, and their findings as things now stand."""

import functools
import threading
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from ...analysis.findings import Findings
from ...analysis.fingerprints import Fingerprints
from ...errors import InputError
from ...lens import Example, Features
from ...loading import ModelChoice
from ...media.source import Item, Source
from ...plots.findings import FindingsView
from ...progress import tracked
from ..example_set import ExampleSet, key_of
from ..files import url_of
from ..visitor import UNDO_STEPS, Visitor


@dataclass(frozen=True)
class TestEdit:
    what: str  # completes “Undo …”
    before: tuple[Item, ...]
    examples: ExampleSet  # at the time: while they are still these, this is the latest change of all


@dataclass
class TestCollection:
    items: tuple[Item, ...]
    copies: set[Source]  # were examples already when they arrived; they stay, for the audit to point out
    described: dict[Source, Features]
    choice: ModelChoice  # whose descriptions those are
    edits: deque[TestEdit] = field(default_factory=lambda: deque(maxlen=UNDO_STEPS))


@dataclass
class Explorer:
    view: str = "mistakes"
    tests: TestCollection | None = None
    problems: list[str] = field(default_factory=list)  # with the test collection; shown until dismissed
    findings: Findings | None = None
    basis: object = None  # all that those findings depend on
    lock: threading.Lock = field(default_factory=threading.Lock)


def findings_of(visitor: Visitor) -> Findings:
    """The same object until anything changes. An InputError says why there can be none."""
    explorer = visitor.state(Explorer)
    with explorer.lock:
        classifier, tests, old = visitor.lens().classifier, explorer.tests, explorer.findings
        basis = classifier, tests and tests.items, visitor.sensitivity
        if old is None or basis != explorer.basis:
            held_out = _held_out(visitor, tests) if tests else None
            study = visitor.lens().study(held_out, old.study if old else None)
            fingerprints = old.fingerprints if old else Fingerprints(functools.partial(picture_of, visitor))
            old = Findings(study, fingerprints, old.last_layout if old else None)
            explorer.findings, explorer.basis = old, basis
        return old


def view_of(visitor: Visitor) -> FindingsView:
    def address(source: Source) -> str:
        return url_of(visitor.files.thumbnail(source))

    return FindingsView(findings_of(visitor), visitor.examples.classes, address, key_of)


def picture_of(visitor: Visitor, source: Source) -> np.ndarray:
    """From the thumbnail that was made when the file arrived."""
    with Image.open(visitor.files.thumbnail(source)) as image:
        return np.asarray(image)


def find_item(visitor: Visitor, key: str) -> Example:
    for item in findings_of(visitor).study.items:
        if key_of(item.item) == key:
            return item
    raise InputError("That item has changed since the page was drawn.")


def _held_out(visitor: Visitor, tests: TestCollection) -> list[Example]:
    """Without those that have since become examples. Equal files have one Features, which is how they are known."""
    if tests.choice != visitor.choice:
        sources = tracked(tests.described, len(tests.described), "Reading the test items")
        tests.described, tests.choice = {source: visitor.check(source) for source in sources}, visitor.choice
    learned = set(visitor.lens().classifier.support)
    described = (Example(item, tests.described[item.source]) for item in tests.items)
    return [test for test in described if test.features not in learned or test.item.source in tests.copies]
