"""The first tab: teach classes on one side; ask, and see the answer and its evidence, on the other."""

import gradio as gr

from .. import editor
from ..evidence import EvidencePanel
from ..page import Page
from ..panels import html_panel
from ..visitor import Visitor
from . import classes, welcome
from .answer import AnswerPanel

TITLE = "Recognise"


def build(page: Page) -> None:
    greeting, dialog = html_panel("welcome"), html_panel("editor")
    with gr.Row(elem_id="workbench"):
        with gr.Column(elem_id="teach"):
            board = html_panel("classes")
        with gr.Column(elem_id="ask"):
            answer = AnswerPanel(html_panel("answer"), EvidencePanel(page, "evidence"), dialog)

    def draw(visitor: Visitor) -> tuple[str, str]:
        return welcome.draw(visitor), classes.draw(visitor)

    page.on_refresh(draw, [greeting, board])
    page.on_refresh(answer.draw, answer.outputs)
    page.on_action(greeting, welcome.ACTIONS)
    page.on_action(board, {**classes.ACTIONS, **welcome.ACTIONS, "edit": editor.open_example}, [dialog])
    page.on_action(dialog, editor.ACTIONS)
    page.on_action(answer.view, answer.actions, [*answer.outputs, dialog])
