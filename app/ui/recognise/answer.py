"""The query and its answer. The answer is sent at once; its evidence and its moving preview follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import gradio as gr

from ...collections.uploaded import uploaded_queries
from ...errors import InputError
from ...lens import Answer
from ...loading import DEFAULT_MODEL
from ...media.preview import thumbnail
from ...media.reader import open_footage
from ...media.source import Source
from ...plots.explanation import Explanation
from ...plots.pictures import data_url
from ...progress import report
from ..evidence import EvidencePanel
from ..example_set import key_of
from ..files import url_of
from ..messages import warn
from ..page import ActionHandler, Updates
from ..panels import Action, render
from ..teaching import colours, teach, teachable
from ..visitor import Visitor
from .state import RecogniseState

POSTER_SIDE = 320


@dataclass(frozen=True)
class AnswerCard:
    """What the card shows so far."""

    query: Source | None = None
    poster: str = ""
    clip: str = ""
    why: Explanation | None = None
    default_says: Answer | None = None  # beside a trained model
    evidence_due: bool = False


class AnswerPanel:
    def __init__(self, view: gr.HTML, evidence: EvidencePanel) -> None:
        self.view, self.evidence = view, evidence
        self.outputs = [view, evidence.view]
        self.actions: dict[str, ActionHandler] = {
            "ask": self._ask_upload,
            "try": self._ask_worked,
            "teach": _teach,
            "why-not": lambda visitor, action: {evidence.view: evidence.why_not(visitor, action)},
        }

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        state = visitor.state(RecogniseState)
        source = state.query
        for updates in self._stages(visitor, source):
            if state.query is not source:  # a newer query has the card now
                return
            yield updates

    def _stages(self, visitor: Visitor, source: Source | None) -> Iterator[Updates]:
        if source is None:
            yield {self.view: _card(visitor, AnswerCard()), self.evidence.view: self.evidence.clear(visitor)}
            return
        why = visitor.lens().explain(source) if visitor.examples.can_answer else None
        footage = why.footage if why else open_footage(source)
        card = AnswerCard(source, data_url(thumbnail(footage, POSTER_SIDE)), why=why)
        yield {self.view: _card(visitor, replace(card, evidence_due=True))}

        evidence = self.evidence.show(visitor, why) if why else self.evidence.clear(visitor)
        yield {self.view: _card(visitor, card), self.evidence.view: evidence}

        if len(footage.times) > 1:
            card = replace(card, clip=url_of(visitor.files.preview(why.answer.source if why else source)))
        if why and visitor.choice.model != DEFAULT_MODEL:
            (says,) = visitor.lens(replace(visitor.choice, model=DEFAULT_MODEL)).predict(source)
            card = replace(card, default_says=says)
        yield {self.view: _card(visitor, card)}

    def _ask_upload(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        """A file that cannot be read leaves the last query in place."""
        uploads = action.uploads
        report("Reading the query")
        with visitor.files.temporary() as folder:
            first, *others = visitor.files.take(uploads, folder)
            source, *zipped = uploaded_queries([first], folder, visitor.files.check_room)
            visitor.check(source)
            path = source.path.rename(visitor.files.scratch("query", keep=2) / source.path.name)
        if others or zipped:
            warn(f"Only {source.name} was asked about. “Sort a folder” takes many at once.")
        visitor.state(RecogniseState).query = replace(source, path=path)
        yield from self.draw(visitor)

    def _ask_worked(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        state = visitor.state(RecogniseState)
        state.query = _worked_queries(visitor).get(action.text("value"), state.query)
        yield from self.draw(visitor)


def _card(visitor: Visitor, card: AnswerCard) -> str:
    return render(
        "answer.html",
        **vars(card),
        revision=visitor.revision,
        query_key=card.query and key_of(card.query),
        colours=colours(visitor),
        teachable=teachable(visitor),
        tries=_worked_queries(visitor),
    )


def _worked_queries(visitor: Visitor) -> dict[str, Source]:
    """Those of the worked example that was loaded, while any of its classes is left."""
    worked = visitor.state(RecogniseState).worked
    return worked.queries if worked and any(item.label in visitor.examples.classes for item in worked.items) else {}


def _teach(visitor: Visitor, action: Action) -> None:
    if (query := visitor.state(RecogniseState).query) is None:
        raise InputError("There is no query to add.")
    teach(
        visitor, visitor.lens().predict(query)[0].source if visitor.examples.can_answer else query, action.text("value")
    )
