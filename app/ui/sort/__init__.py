"""The tab that sorts a folder: it asks about a few of the files, and puts the rest in piles."""

from collections.abc import Iterator

import gradio as gr

from ...errors import InputError
from ...media.preview import thumbnail
from ...plots.inspection import outlined
from ...plots.pictures import data_url
from ...progress import report
from .. import editor
from ..evidence import EvidencePanel
from ..files import url_of
from ..page import ActionHandler, Page, Updates
from ..panels import Action, html_panel, render
from ..teaching import teachable
from ..visitor import Visitor
from . import board, export, labelling, opening
from .state import SortState, arranging, entry_of

TITLE = "Sort a folder"
PICTURE_SIDE = 320


def build(page: Page) -> None:
    tab = SortTab(page)
    outputs = [tab.board, tab.chosen, tab.evidence.view]
    actions: dict[str, ActionHandler] = {
        **opening.ACTIONS,
        **labelling.ACTIONS,
        **export.ACTIONS,
        "more": tab.show_more,
        "choose": tab.choose,
        "close": tab.close,
        "teach": tab.teach,
    }
    page.on_refresh(tab.draw, outputs)
    page.on_action(tab.dialog, editor.ACTIONS)
    for view in (tab.board, tab.chosen):
        page.on_action(view, actions, [*outputs, tab.dialog])


class SortTab:
    def __init__(self, page: Page) -> None:
        self.dialog = html_panel("sort-editor")
        with gr.Row(elem_classes="chosen-and-why"):
            self.chosen, self.evidence = html_panel("sort-chosen"), EvidencePanel(page, "sort-evidence")
        self.board = html_panel("sort-board")

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        """While the new piles are slow to come, the last ones stand in, with the person's latest labels."""
        job = arranging(visitor)
        for number, _ in enumerate(visitor.follow(job) if job else ()):
            if number == 0:
                yield {self.board: board.draw(visitor)}
        yield {self.board: board.draw(visitor)}
        yield self._chosen(visitor)

    def show_more(self, visitor: Visitor, action: Action) -> Updates:
        board.show_more(visitor, action.text("pile"))
        return {self.board: board.draw(visitor)}

    def choose(self, visitor: Visitor, action: Action) -> Updates:
        if not visitor.examples.can_answer:
            raise InputError("Nothing has been sorted yet, so there is nothing to explain.")
        visitor.state(SortState).chosen = entry_of(visitor, action.text("keys"))
        report("Looking closer")
        return self._chosen(visitor)

    def close(self, visitor: Visitor, action: Action) -> Updates:
        visitor.state(SortState).chosen = None
        return self._chosen(visitor)

    def teach(self, visitor: Visitor, action: Action) -> Updates | None:
        if (chosen := visitor.state(SortState).chosen) is None:
            raise InputError("Choose a file first.")
        answer = visitor.state(SortState).arrangement.answers.get(chosen.digest)
        return editor.correct(visitor, chosen.source, answer, action.text("value"), self.dialog)

    def _chosen(self, visitor: Visitor) -> Updates:
        state = visitor.state(SortState)
        if not (state.chosen and visitor.examples.can_answer):
            return {self.chosen: "", self.evidence.view: self.evidence.clear(visitor)}
        why = visitor.lens().explain(state.arrangement.answers.get(state.chosen.digest, state.chosen.source))
        answer = why.answer
        card = render(
            "chosen.html",
            name=answer.file + (", best at {:.1f}–{:.1f} s".format(*answer.stretch) if answer.stretch else ""),
            label=answer.headline if answer.inspection else answer.verdict,
            found=answer.inspection,
            probability=None if answer.unknown else answer.probability,
            clip=url_of(visitor.files.preview(answer.source)) if why.features.is_clip else "",
            picture=data_url(outlined(thumbnail(why.footage, PICTURE_SIDE), answer.inspection)),
            teachable=teachable(visitor),
            closes=True,
        )
        return {self.chosen: card, self.evidence.view: self.evidence.show(visitor, why)}
