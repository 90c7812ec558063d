"""Adding a test collection, and taking it away."""

from dataclasses import replace

from ...errors import InputError
from ...lens import Features
from ...media.source import Item
from ...progress import report, tracked
from ..page import ActionHandler
from ..panels import Action
from ..visitor import Visitor
from .state import Explorer, TestCollection

SCRATCH = "tests"


def add_tests(visitor: Visitor, action: Action) -> None:
    """A collection that cannot be read leaves the last one in place."""
    uploads, explorer, choice = action.uploads, visitor.state(Explorer), visitor.choice
    report("Unpacking")
    with visitor.files.temporary() as folder:
        collection = visitor.files.take_collection(uploads, folder)
        bounds = visitor.bounds
        collection.check_size("The test collection", max_classes=bounds.classes, max_examples=bounds.examples)
        read, problems = _read(visitor, collection.items)
        home = folder.rename(visitor.files.scratch(SCRATCH) / folder.name)
    moved = {
        replace(item, source=replace(item.source, path=home / item.source.path.relative_to(folder))): features
        for item, features in read.items()
    }
    described = {item.source: features for item, features in moved.items()}
    learned = set(visitor.lens().classifier.support if visitor.examples.can_answer else ())
    copies = {source for source, features in described.items() if features in learned}
    explorer.tests = TestCollection(tuple(moved), copies, described, choice)
    explorer.problems = [*collection.problems, *problems]
    visitor.touch()


def _read(visitor: Visitor, items: list[Item]) -> tuple[dict[Item, Features], list[str]]:
    results = visitor.describe([item.source for item in items])
    read, problems = {}, []
    for item, result in zip(items, tracked(results, len(items), "Reading the test items"), strict=True):
        if isinstance(result, InputError):
            problems.append(str(result))
        else:
            read[item] = result
    if not read:
        raise InputError(f"No file of the test collection could be read ({problems[0]})")
    return read, problems


def drop_tests(visitor: Visitor, action: Action) -> None:
    visitor.state(Explorer).tests = None
    visitor.files.scratch(SCRATCH)  # a new folder deletes the last
    dismiss(visitor, action)


def dismiss(visitor: Visitor, action: Action) -> None:
    visitor.state(Explorer).problems = []
    visitor.touch()


ACTIONS: dict[str, ActionHandler] = {"add-tests": add_tests, "drop-tests": drop_tests, "dismiss": dismiss}
