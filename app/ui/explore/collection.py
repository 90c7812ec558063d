"""Adding a test collection, and taking it away."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...collections.labelled import Collection
from ...collections.options import ReadingOptions
from ...collections.unpacking import RoomCheck
from ...collections.uploaded import uploaded_collection
from ...errors import InputError
from ...media.names import counted
from ...media.source import Source
from ..page import ActionHandler
from ..panels import Action
from ..review import offer
from ..visitor import Visitor
from .state import ExploreState


def add_tests(visitor: Visitor, action: Action) -> None:
    offer(visitor, action.uploads, _read_tests, partial(keep_tests, visitor), "Test on them")


def _read_tests(uploads: Sequence[Source], folder: Path, check_room: RoomCheck, options: ReadingOptions) -> Collection:
    collection = uploaded_collection(uploads, folder, check_room, options)
    return collection if options.subset else collection.for_testing


def keep_tests(visitor: Visitor, collection: Collection) -> None:
    """A collection that cannot be read leaves the last one in place."""
    state, choice, bounds = visitor.state(ExploreState), visitor.settings.choice, visitor.files.bounds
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
