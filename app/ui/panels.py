"""A part of the page that the server draws as HTML, and whose controls call back by name.

Draw one with `render("name.html", ...)`, from app/ui/templates, where every value is escaped. In the markup:

    <button data-action="remove" data-key="…">          a click calls handlers["remove"]; `action.text("key")`
    <select data-action="pick">, <input data-action=…>  a change calls it, with `action.text("value")`
    <form data-action="save">                           submitting calls it, with each field by its name
    <div data-drop="add" data-label="…">                files or folders dropped on it are `action.uploads`
      <button data-pick="files|file|folder|camera">     inside that, other ways to the same action
    {{ figure | figure }}                               a Plotly figure
    <dialog data-modal>                                 opens once drawn; `data-close` on a button closes it,
                                                        as does its form once the server has taken it
    <form data-resets="…">                             is emptied whenever that value changes
    <div data-opens="…">                                an action inside it also opens the tab of that title
    <button data-repeats>                               acts on both clicks of a double click
    <div data-reveal="…">                               is scrolled into view whenever that value changes

The macros `icon(name)` and `drop_zone(action, title, hint, picks)` are in parts.html; base.css and page.css have
the classes (card, quiet, note, button, primary, chip, toolbar, thumbs). Wire it up with `Page.on_action`.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gradio as gr

from ..errors import InputError
from ..plots.markup import Templates
from .uploads import Upload

render = Templates(Path(__file__).parent / "templates").render


def html_panel(name: str, html: str = "") -> gr.HTML:
    """`name` is the element's id."""
    attach = "Lens.attach(element, trigger, upload, watch)"
    return gr.HTML(str(html), elem_id=name, elem_classes="lens", js_on_load=attach, apply_default_css=False)


@dataclass(frozen=True)
class Action:
    """What a control sent. Any client can send anything, so each value is checked as it is read."""

    fields: Mapping[str, Any]
    problems: list[str] = field(default_factory=list)  # for a control that waits to hear how it went

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        if not isinstance(value, str):
            raise InputError(f"The page sent no {name}. Please reload it.")
        return value.encode(errors="replace").decode()

    def number(self, name: str, low: float = -math.inf, high: float = math.inf) -> float:
        try:
            value = float(self.text(name))
        except ValueError:
            value = math.nan
        if not (math.isfinite(value) and low <= value <= high):
            raise InputError(f"The {name} must be a number from {low:g} to {high:g}.")
        return value

    @property
    def uploads(self) -> list[Upload]:
        """At least one. Bring them in with `visitor.files.take`, or `review.offer`."""
        files = self.fields.get("files")
        if not (isinstance(files, list) and files and all(isinstance(file, dict) for file in files)):
            raise InputError("No file arrived.")
        return [Upload.of(Action(file).text("path"), Action(file).text("name")) for file in files]
