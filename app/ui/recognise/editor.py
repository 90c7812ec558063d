"""The dialog that trims a clip, limits a file to a rectangle, and moves an example to another class."""

import math
from dataclasses import replace
from secrets import token_hex

from ...errors import InputError
from ...media.preview import thumbnail
from ...media.reader import open_footage
from ...media.source import Source
from ...plots.pictures import data_url
from ...progress import report
from ..files import url_of
from ..page import ActionHandler
from ..panels import Action, render
from ..visitor import Visitor
from .classes import remove_example
from .state import RecogniseState

PICTURE_SIDE = 480
WHOLE = (0.0, 0.0, 1.0, 1.0)


def open_example(visitor: Visitor, action: Action) -> str:
    item = visitor.examples.find(action.text("key"))
    return _dialog(visitor, item.source, key=action.text("key"), label=item.label)


def open_query(visitor: Visitor) -> str:
    return _dialog(visitor, _query(visitor), key=None, label=None)


def _dialog(visitor: Visitor, source: Source, *, key: str | None, label: str | None) -> str:
    report("Opening")
    whole = Source(source.path, source.name)
    footage = open_footage(whole)
    duration = math.ceil(footage.duration_seconds * 100) / 100
    return render(
        "editor.html",
        opening=token_hex(4),  # so that opening one file twice is a change
        source=source,
        key=key,
        label=label,
        classes=visitor.examples.classes,
        duration=duration,
        trim=[min(round(seconds, 2), duration) for seconds in source.trim or (0, duration)],
        rectangle=source.rectangle or WHOLE,
        picture=data_url(thumbnail(footage, PICTURE_SIDE)),
        clip=url_of(visitor.files.preview(whole)) if duration else None,
    )


def change_example(visitor: Visitor, action: Action) -> None:
    item = visitor.examples.find(action.text("key"))
    edited = replace(item, source=_edited(visitor, item.source, action), label=action.text("label"))
    visitor.change(f"editing {item.source.name}", lambda examples: examples.replacing({item: edited}))


def change_query(visitor: Visitor, action: Action) -> None:
    visitor.state(RecogniseState).query = _edited(visitor, _query(visitor), action)
    visitor.touch()


def _edited(visitor: Visitor, source: Source, action: Action) -> Source:
    """The part of the file that the form marks, which is described now so that a bad one changes nothing."""
    x, y, width, height = (action.number(name, 0, 100) / 100 for name in ("left", "top", "width", "height"))
    rectangle = x, y, min(width, 1 - x), min(height, 1 - y)
    trim = None
    if duration := action.number("duration", 0):
        start, end = action.number("start", 0), action.number("end", 0)
        trim = None if start == 0 and end >= duration else (start, end)
    edited = replace(source, trim=trim, rectangle=None if rectangle == WHOLE else rectangle)
    visitor.check(edited)
    return edited


def _query(visitor: Visitor) -> Source:
    if (query := visitor.state(RecogniseState).query) is None:
        raise InputError("There is no query yet.")
    return query


ACTIONS: dict[str, ActionHandler] = {
    "change-example": change_example,
    "change-query": change_query,
    "remove": remove_example,
}
