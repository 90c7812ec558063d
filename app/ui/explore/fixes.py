"""One item up close, and what can be done about it."""

from dataclasses import replace
from secrets import token_hex

from ...analysis.study import HeldOut
from ...errors import InputError
from ...lens import Example
from ...media.preview import thumbnail
from ...media.reader import open_footage
from ...media.source import Item
from ...plots.pictures import data_url
from ...progress import report
from ...project.example_set import key_of
from ...project.work import Work
from ..files import url_of
from ..page import ActionHandler
from ..panels import Action, render
from ..teaching import rename
from ..visitor import Visitor
from .state import find_item, view_of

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
    visitor.change(
        f"moving {item.name} to “{label}”", lambda work: _replacing(work, item, replace(item.item, label=label))
    )


def remove(visitor: Visitor, action: Action) -> None:
    item = find_item(visitor, action.text("key"))
    visitor.change(f"removing {item.name}", lambda work: _replacing(work, item, None))


def promote(visitor: Visitor, action: Action) -> None:
    """It leaves the test collection."""
    item = find_item(visitor, action.text("key"))

    def edit(work: Work) -> Work:
        return replace(_replacing(work, item, None), examples=work.examples.teaching(item.item))

    visitor.change(f"making {item.name} an example", edit)


def merge(visitor: Visitor, action: Action) -> None:
    if (class_id := visitor.examples.ids.get(action.text("label"))) is None:
        raise InputError("That class has changed since the page was drawn.")
    rename(visitor, class_id, action.text("value"))


def _replacing(work: Work, old: Example, new: Item | None) -> Work:
    if isinstance(old, HeldOut):
        tests = (new if test.source == old.item.source else test for test in work.tests)
        return replace(work, tests=tuple(filter(None, tests)))
    return replace(
        work, examples=work.examples.replacing({old.item: new}) if new else work.examples.without([old.item])
    )


ACTIONS: dict[str, ActionHandler] = {"relabel": relabel, "remove": remove, "promote": promote, "merge": merge}
