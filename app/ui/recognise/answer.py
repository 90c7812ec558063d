"""The query and its answer. The answer is sent at once; its evidence and its moving preview follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import gradio as gr

from ...collections.labelled import Collection
from ...collections.uploaded import uploaded_files
from ...errors import InputError
from ...lens import Answer
from ...loading import DEFAULT_MODEL
from ...media.footage import Footage
from ...media.preview import thumbnail
from ...media.reader import open_footage
from ...media.source import Item, Source
from ...plots.explanation import Explanation
from ...plots.inspection import outlined
from ...plots.pictures import data_url
from ...progress import report
from ...project.example_set import key_of
from ..editor import correct, open_query
from ..evidence import EvidencePanel
from ..files import url_of
from ..jobs import Job
from ..messages import warn
from ..page import ActionHandler, Updates
from ..panels import Action, render
from ..review import offer
from ..teaching import colours, teachable
from ..visitor import Visitor
from ..worked import worked_examples

POSTER_SIDE = 320
ANSWERING = "answer"


@dataclass(frozen=True)
class AnswerCard:
    """What the card shows so far."""

    query: Source | None = None
    poster: str = ""
    clip: str = ""
    why: Explanation | None = None
    default_says: Answer | None = None  # beside a trained model
    job: Job[Explanation] | None = None
    evidence_due: bool = False


class AnswerPanel:
    def __init__(self, view: gr.HTML, evidence: EvidencePanel, dialog: gr.HTML) -> None:
        self.view, self.evidence, self.dialog = view, evidence, dialog
        self.outputs = [view, evidence.view]
        self.actions: dict[str, ActionHandler] = {
            "ask": self._ask_upload,
            "try": self._ask_worked,
            "teach": self._teach,
            "edit": lambda visitor, _: {dialog: open_query(visitor)},
            "why-not": lambda visitor, action: {evidence.view: evidence.why_not(visitor, action)},
        }

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        source = visitor.asked.query
        for updates in self._stages(visitor, source):
            if visitor.asked.query != source:  # a newer query has the card now
                return
            yield updates

    def _stages(self, visitor: Visitor, source: Source | None) -> Iterator[Updates]:
        if source is None:
            yield {self.view: _card(visitor, AnswerCard()), self.evidence.view: self.evidence.clear(visitor)}
            return
        if job := _answering(visitor, source):
            for number, _ in enumerate(filter(lambda _: job.total, visitor.follow(job))):  # once it is known to be long
                if number == 0:
                    waiting = AnswerCard(source, _poster(open_footage(source)), job=job)
                    yield {self.view: _card(visitor, waiting), self.evidence.view: self.evidence.clear(visitor)}
        why = job.result if job else None
        footage = why.footage if why else open_footage(source)
        card = AnswerCard(source, _poster(footage, why.answer if why else None), why=why, job=job)
        yield {self.view: _card(visitor, replace(card, evidence_due=True))}

        evidence = self.evidence.show(visitor, why) if why else self.evidence.clear(visitor)
        yield {self.view: _card(visitor, card), self.evidence.view: evidence}

        if len(footage.times) > 1 and (why or not job):
            report("Making a preview")
            card = replace(card, clip=url_of(visitor.files.preview(why.answer.source if why else source)))
        if why and (choice := visitor.settings.choice).model != DEFAULT_MODEL:
            (says,) = visitor.lens(replace(choice, model=DEFAULT_MODEL)).predict(source)
            card = replace(card, default_says=says)
        yield {self.view: _card(visitor, card)}

    def _ask_upload(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        """A file that cannot be read leaves the last query in place."""

        def take(files: Collection) -> None:
            report("Reading the query")
            first, *others = files.items
            visitor.check(first.source)
            visitor.ask(query=first.source, tried=None)
            if others:
                warn(f"Only {first.source.name} was asked about. “Sort a folder” takes many at once.")

        offer(visitor, action.uploads, uploaded_files, take, "Ask about it")
        yield from self._ask_anew(visitor)

    def _ask_worked(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        if query := _worked_queries(visitor).get(title := action.text("value")):
            visitor.ask(query=query.source, tried=title)
        yield from self._ask_anew(visitor)

    def _ask_anew(self, visitor: Visitor) -> Iterator[Updates]:
        visitor.jobs.drop(ANSWERING)  # it may be the same file, stopped
        yield from self.draw(visitor)

    def _teach(self, visitor: Visitor, action: Action) -> Updates | None:
        if (query := visitor.asked.query) is None:
            raise InputError("There is no query to add.")
        job = _answering(visitor, query)
        return correct(
            visitor, query, visitor.result_of(job).answer if job else None, action.text("value"), self.dialog
        )


def _answering(visitor: Visitor, query: Source) -> Job[Explanation] | None:
    if not visitor.examples.can_answer:
        visitor.jobs.drop(ANSWERING)
        return None
    return visitor.job(ANSWERING, (query, visitor.settings.sensitivity), lambda lens: lens.explain(query))


def _poster(footage: Footage, answer: Answer | None = None) -> str:
    return data_url(outlined(thumbnail(footage, POSTER_SIDE), answer.inspection if answer else None))


def _card(visitor: Visitor, card: AnswerCard) -> str:
    tries, tried = _worked_queries(visitor), visitor.asked.tried
    truth = tries[tried].label if tried in tries else None
    return render(
        "answer.html",
        **vars(card),
        revision=visitor.revision,
        query_key=card.query and key_of(card.query),
        colours=colours(visitor),
        teachable=teachable(visitor),
        tries=tries,
        tried=tried,
        truth=truth if truth in visitor.examples.classes else None,
    )


def _worked_queries(visitor: Visitor) -> dict[str, Item]:
    """Those of the worked example that was loaded, while any of its classes is left."""
    loaded = (worked for worked in worked_examples() if worked.title == visitor.asked.worked)
    return next((w.queries for w in loaded if any(item.label in visitor.examples.classes for item in w.items)), {})
