"""The first tab: teach classes on one side; ask, and see the answer and its evidence, on the other."""

import gradio as gr

from app.ui.evidence import EvidencePanel
from app.ui.page import Page
from app.ui.recognise import classes, editor, welcome
from app.ui.recognise.answer import AnswerPanel
from app.ui.surface import surface
from app.ui.visitor import Visitor

TITLE = "Recognise"


def build(page: Page) -> None:
    greeting = surface("welcome")
    with gr.Row(elem_id="workbench"):
        with gr.Column(elem_id="teach"):
            board = surface("classes")
        with gr.Column(elem_id="ask"):
            answer = AnswerPanel(surface("answer"), EvidencePanel(page, "evidence"))
    dialog = surface("editor")

    def draw(visitor: Visitor) -> tuple[str, str]:
        return welcome.draw(visitor), classes.draw(visitor)

    page.on_refresh(draw, [greeting, board])
    page.on_refresh(answer.draw, answer.outputs)
    page.on_action(greeting, welcome.ACTIONS)
    page.on_action(board, {**classes.ACTIONS, **welcome.ACTIONS, "edit": editor.open_example}, [dialog])
    page.on_action(dialog, editor.ACTIONS)
    page.on_action(
        answer.view,
        {**answer.actions, "edit": lambda visitor, _: {dialog: editor.open_query(visitor)}},
        [*answer.outputs, dialog],
    )
