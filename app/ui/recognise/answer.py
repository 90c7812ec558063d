"""The query and its answer. The answer is sent at once; its evidence and its moving preview follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import gradio as gr

from ...collections.reading import list_queries
from ...errors import InputError
from ...media.preview import thumbnail
from ...media.source import Source, Trim
from ...plots.explanation import Query
from ...plots.pictures import data_url
from ...recognition.method import Prediction
from ...recognition.prototypes import prototype_labels
from ..evidence import EvidencePanel
from ..example_set import key_of
from ..files import url_of
from ..messages import warn, working
from ..page import ActionHandler, Updates
from ..panels import Action, render
from ..teaching import colours, teach, teachable
from ..visitor import Visitor
from .state import RecogniseState

POSTER_SIDE = 320


@dataclass(frozen=True)
class Answer:
    prediction: Prediction
    sentence: str
    notes: list[str]
    prototypes_say: str
    stretch: Trim | None  # the part of a long query that was judged
    default_says: Prediction | None = None  # beside a trained model


@dataclass(frozen=True)
class View:
    """What the card shows so far."""

    query: Source | None = None
    poster: str = ""
    clip: str = ""
    answer: Answer | None = None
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
            yield {self.view: _card(visitor, View()), self.evidence.view: self.evidence.clear(visitor)}
            return
        judged = visitor.answer(source) if visitor.examples.can_answer else None
        shown = judged.source if judged else source
        query = Query.of(shown, judged.features if judged else visitor.describe(source))
        answer = _answer(visitor, query, judged.prediction, judged.stretch) if judged else None
        view = View(source, data_url(thumbnail(query.footage, POSTER_SIDE)), answer=answer)
        yield {self.view: _card(visitor, replace(view, evidence_due=True))}

        evidence = self.evidence.show(visitor, query) if answer else self.evidence.clear(visitor)
        yield {self.view: _card(visitor, view), self.evidence.view: evidence}

        if query.features.is_clip:
            view = replace(view, clip=url_of(visitor.files.preview(shown)))
        default = visitor.shelf.default_beside(visitor.choice)
        if answer and default != visitor.choice:
            says = visitor.answer(source, default).prediction
            view = replace(view, answer=replace(answer, default_says=says))
        yield {self.view: _card(visitor, view)}

    def _ask_upload(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        """A file that cannot be read leaves the last query in place."""
        uploads = action.uploads
        working("Reading the query")
        with visitor.files.temporary() as folder:
            first, *others = visitor.files.take(uploads, folder)
            source, *zipped = list_queries(first.path, folder, name=first.name)
            visitor.describe(source)
            path = source.path.rename(visitor.files.scratch("query", keep=2) / source.path.name)
        if others or zipped:
            warn(f"Only {source.name} was asked about. “Sort a folder” takes many at once.")
        visitor.state(RecogniseState).query = replace(source, path=path)
        yield from self.draw(visitor)

    def _ask_worked(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        state = visitor.state(RecogniseState)
        state.query = _worked_queries(visitor).get(action.text("value"), state.query)
        yield from self.draw(visitor)


def _answer(visitor: Visitor, query: Query, prediction: Prediction, stretch: Trim | None) -> Answer:
    classifier, features = visitor.classifier(), query.features
    explanation = classifier.explain(features, prediction.label, next(iter(list(prediction.probabilities)[1:]), None))
    sentence = explanation.sentence(classifier.closest(features, prediction.label).name)
    (plainly,) = prototype_labels(classifier.examples, [features])
    return Answer(prediction, sentence, explanation.notes, plainly, stretch)


def _card(visitor: Visitor, view: View) -> str:
    return render(
        "answer.html",
        **vars(view),
        revision=visitor.revision,
        query_key=view.query and key_of(view.query),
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
    teach(visitor, visitor.answer(query).source if visitor.examples.can_answer else query, action.text("value"))
