"""Adding a test collection, and taking it away."""

from dataclasses import replace

from ...errors import InputError
from ...progress import report
from ..messages import counted
from ..page import ActionHandler
from ..panels import Action
from ..visitor import Visitor
from .state import ExploreState


def add_tests(visitor: Visitor, action: Action) -> None:
    """A collection that cannot be read leaves the last one in place."""
    state, choice, bounds = visitor.state(ExploreState), visitor.settings.choice, visitor.files.bounds
    report("Unpacking")
    with visitor.files.temporary() as folder:
        collection = visitor.files.take_collection(action.uploads, folder)
        collection.check_size("The test collection", max_classes=bounds.classes, max_examples=bounds.examples)
        read, problems = visitor.read([item.source for item in collection.items], "Reading the test items")
        if not (items := [item for item in collection.items if item.source in read]):
            raise InputError(f"No file of the test collection could be read ({problems[0]})")
        with visitor.keeping([item.source for item in items]) as kept:
            tests = tuple(replace(item, source=source) for item, source in zip(items, kept, strict=True))
            state.described = {choice: {source: read[item.source] for item, source in zip(items, kept, strict=True)}}
            visitor.change(f"adding {counted(len(tests), 'test item')}", lambda work: replace(work, tests=tests))
    state.problems = [*collection.problems, *problems]
    visitor.touch()


def drop_tests(visitor: Visitor, action: Action) -> None:
    visitor.change("removing the test collection", lambda work: replace(work, tests=()))
    dismiss(visitor, action)


def dismiss(visitor: Visitor, action: Action) -> None:
    visitor.state(ExploreState).problems = []
    visitor.touch()


ACTIONS: dict[str, ActionHandler] = {"add-tests": add_tests, "drop-tests": drop_tests, "dismiss": dismiss}
