"""The dialog that trims a clip, limits a file to a rectangle, and chooses its class."""

import math
from dataclasses import dataclass, replace
from secrets import token_hex

import gradio as gr

from ..errors import InputError
from ..lens import Answer
from ..media.preview import thumbnail
from ..media.reader import open_footage
from ..media.source import Source
from ..plots.pictures import data_url
from ..progress import report
from ..project.example_set import ExampleSet
from .files import url_of
from .page import ActionHandler, Updates
from .panels import Action, render
from .teaching import teach
from .visitor import Visitor

PICTURE_SIDE = 480
WHOLE = (0.0, 0.0, 1.0, 1.0)


@dataclass
class EditorState:
    correcting: tuple[Source, str] | None = None  # a long clip, and the class whose stretch is being marked


def open_example(visitor: Visitor, action: Action) -> str:
    examples, key = visitor.examples, action.text("key")
    item = examples.find(key)
    return _dialog(visitor, item.source, "change-example", key=key, class_id=examples.ids[item.label])


def open_query(visitor: Visitor) -> str:
    return _dialog(visitor, _query(visitor), "change-query")


def correct(visitor: Visitor, source: Source, answer: Answer | None, label: str, dialog: gr.HTML) -> Updates | None:
    """Teach a query. A long one was judged by a stretch that may not show this class, so the person is asked which."""
    if not (answer and answer.stretch):
        teach(visitor, source, label)
        return None
    visitor.state(EditorState).correcting = source, label
    return {dialog: _dialog(visitor, answer.source, "teach-stretch", teaching=label)}


def teach_stretch(visitor: Visitor, action: Action) -> None:
    if (correcting := visitor.state(EditorState).correcting) is None:
        raise InputError("That clip is no longer open. Please choose its class again.")
    teach(visitor, _edited(visitor, correcting[0], action), correcting[1])


def _dialog(
    visitor: Visitor, source: Source, action: str, *, key: str = "", class_id: str = "", teaching: str = ""
) -> str:
    report("Opening")
    whole = Source(source.path, source.name)
    footage = open_footage(whole)
    picture = thumbnail(footage, PICTURE_SIDE)
    duration = math.ceil(footage.duration_seconds * 100) / 100
    return render(
        "editor.html",
        opening=token_hex(4),  # so that opening one file twice is a change
        source=source,
        key=key,
        action=action,
        class_id=class_id,
        classes=visitor.examples.ids,
        teaching=teaching,
        duration=duration,
        trim=[min(round(seconds, 2), duration) for seconds in source.trim or (0, duration)],
        rectangle=source.rectangle or WHOLE,
        picture=data_url(picture),
        aspect=picture.shape[1] / picture.shape[0],
        clip=url_of(visitor.files.preview(whole)) if duration else None,
    )


def change_example(visitor: Visitor, action: Action) -> None:
    key = action.text("key")
    source = _edited(visitor, visitor.examples.find(key).source, action)

    def edit(examples: ExampleSet) -> ExampleSet:
        item = examples.find(key)
        return examples.replacing({item: replace(item, source=source, label=examples.label_of(action.text("class")))})

    visitor.edit_examples(f"editing {source.name}", edit)


def remove_example(visitor: Visitor, action: Action) -> None:
    key = action.text("key")
    what = f"removing {visitor.examples.find(key).source.name}"
    visitor.edit_examples(what, lambda examples: examples.without([examples.find(key)]))


def change_query(visitor: Visitor, action: Action) -> None:
    visitor.ask(query=_edited(visitor, _query(visitor), action), tried=None)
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
    if (query := visitor.asked.query) is None:
        raise InputError("There is no query yet.")
    return query


ACTIONS: dict[str, ActionHandler] = {
    "change-example": change_example,
    "change-query": change_query,
    "teach-stretch": teach_stretch,
    "remove": remove_example,
}
