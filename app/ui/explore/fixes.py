"""One item up close, and what can be done about it. Examples and test items share one Undo."""

from dataclasses import replace
from secrets import token_hex

from ...analysis.study import HeldOut
from ...media.preview import thumbnail
from ...media.reader import open_footage
from ...media.source import Item
from ...plots.pictures import data_url
from ...progress import report
from ..example_set import key_of
from ..files import url_of
from ..messages import warn
from ..page import ActionHandler
from ..panels import Action, render
from ..visitor import Visitor
from .state import Explorer, TestEdit, find_item, view_of

POSTER_SIDE = 240


def open_item(visitor: Visitor, action: Action) -> str:
    """The dialog. An example that was not judged, as beside a test collection, is judged here by the others."""
    report("Opening")
    item, findings_view = find_item(visitor, action.text("key")), view_of(visitor)
    study, source = findings_view.findings.study, item.item.source
    judged = study.outcomes if isinstance(item, HeldOut) else study.left_out if study.can_leave_out(item) else []
    return render(
        "explore/item.html",
        opening=token_hex(4),  # so that opening one item twice is a change
        findings_view=findings_view,
        item=item,
        source_key=key_of(source),
        outcome=next((outcome for outcome in judged if outcome.item == item), None),
        poster=data_url(thumbnail(open_footage(source), POSTER_SIDE)),
        clip=url_of(visitor.files.preview(source)) if item.features.is_clip else None,
    )


def relabel(visitor: Visitor, action: Action) -> None:
    item, label = find_item(visitor, action.text("key")), visitor.examples.named(action.text("value"))
    if isinstance(item, HeldOut):
        _edit_test(visitor, f"moving {item.name} to “{label}”", item.item, [replace(item.item, label=label)])
    else:
        visitor.relabel([item.item], label)


def remove(visitor: Visitor, action: Action) -> None:
    item = find_item(visitor, action.text("key"))
    if isinstance(item, HeldOut):
        _edit_test(visitor, f"removing {item.name}", item.item, [])
    else:
        visitor.remove([item.item])


def promote(visitor: Visitor, action: Action) -> None:
    warn(*visitor.add([find_item(visitor, action.text("key")).item]))


def undo(visitor: Visitor, action: Action) -> None:
    tests = visitor.state(Explorer).tests
    if tests and _latest_test_edit(visitor):
        tests.items = tests.edits.pop().before
        visitor.touch()
    else:
        visitor.undo()


def last_change(visitor: Visitor) -> str | None:
    edit = _latest_test_edit(visitor)
    return edit.what if edit else visitor.last_change


def _latest_test_edit(visitor: Visitor) -> TestEdit | None:
    tests = visitor.state(Explorer).tests
    return tests.edits[-1] if tests and tests.edits and tests.edits[-1].examples is visitor.examples else None


def _edit_test(visitor: Visitor, what: str, old: Item, new: list[Item]) -> None:
    if tests := visitor.state(Explorer).tests:
        tests.edits.append(TestEdit(what, tests.items, visitor.examples))
        tests.items = tuple(kept for item in tests.items for kept in (new if item.source == old.source else [item]))
        visitor.touch()


ACTIONS: dict[str, ActionHandler] = {"relabel": relabel, "remove": remove, "promote": promote, "undo": undo}
