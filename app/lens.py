"""The product: the page, the commands, the HTTP API and the library all go through a Lens."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .analysis import choosing
from .analysis.choosing import shuffled
from .analysis.episodes import EpisodePlan, Evaluation, replay
from .collections.given import Examples, File, Input, Inputs, collection_of, source_of, sources_of
from .collections.labelled import Collection
from .collections.marks import annotated_in
from .collections.packing import pack_files, unpack_files
from .core import LensCore
from .errors import InputError, InputWarning, OnProblem, refuse
from .features.features import Features
from .features.steps import Steps
from .loading import Settings
from .media.limits import MAX_FITTED_EXAMPLES
from .media.source import Item, Source
from .progress import tracked
from .recognition.answer import Answer
from .recognition.method import Example
from .temporal.scan import Scanner, open_recording
from .temporal.segments import Segment

if TYPE_CHECKING:  # these bring in Plotly and SciPy, which a plain prediction should not wait for
    from .plots.explanation import Explanation
    from .plots.inspection_report import InspectionReport
    from .plots.report import Report

__all__ = ["Answer", "Example", "Features", "Lens", "Scanner", "Steps", "open_recording", "shuffled"]


class Lens(LensCore):
    """Recognises clips and images from a few examples of each class. It can be shared by threads, and pickled."""

    def __init__(
        self,
        *,
        quality: str | None = None,
        model: str | None = None,
        backbone: str | None = None,
        device: str | None = None,
        sensitivity: float | None = None,
        limit: float | None = None,
    ) -> None:
        """The options are those of the commands. The networks load when they are first needed."""
        chosen = {"quality": quality, "model": model and os.fspath(model), "backbone": backbone, "device": device}
        self._start(Settings().changed(**chosen, sensitivity=sensitivity, limit=limit))

    # Teaching

    def fit(
        self, examples: Examples, *, descriptions: Mapping[str, str] | None = None, on_problem: OnProblem | None = None
    ) -> Self:
        """Learn a dict of classes to their inputs, or a collection, in place of any earlier examples.

        What is left out goes to `on_problem`. Without that it is an InputWarning or, in a dict, an InputError.
        """
        collection = collection_of(examples)
        collection.check_size("the examples", max_examples=MAX_FITTED_EXAMPLES)
        _, learned = self._read(collection, on_problem or _usual_for(examples))
        if unknown := set(descriptions or ()) - set(collection.classes):
            raise InputError(f"there is no class “{min(unknown)}” to describe")
        self._learn(learned, {**collection.descriptions, **(descriptions or {})}, collection)
        self._fitted().inspector()  # now, while the files are sure to be there
        return self

    @classmethod
    def load(cls, file: File | Collection, *, on_problem: OnProblem | None = None, **options: Any) -> Self:
        """Open a saved set, with its saved settings where `options`, which are those of `Lens()`, give no others."""
        collection = collection_of(file)
        lens = cls.using(Settings().restoring(collection.settings, on_problem or _warn, **options))
        return lens.fit(collection, on_problem=on_problem)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the examples' files and the settings as one `.lens` file."""
        self.save_collection(self.collection, Path(path))

    @property
    def reading(self) -> str:
        """How the examples were read, such as "3 classes, 18 clips, from train/labels.csv"."""
        return (self._fitted().given or self.collection).reading

    # Asking

    def predict(self, queries: Inputs, *, on_problem: OnProblem = refuse) -> list[Answer]:
        """An Answer for each input, and each file of a folder or archive. `on_problem` passes bad ones over."""
        return list(self.predict_each(queries, on_problem=on_problem))

    def predict_each(self, queries: Inputs, *, on_problem: OnProblem = refuse) -> Iterator[Answer]:
        """The same, one at a time and in constant memory."""
        taught, (sources, to_describe) = self._fitted(), tee(sources_of(queries, "query", on_problem))
        for source, described in zip(sources, self.describe(to_describe), strict=True):
            try:
                if isinstance(described, InputError):
                    raise described
                answer = self._answer(taught, source, described)
            except InputError as error:
                on_problem(str(error))
            else:
                yield answer.without_features()

    def explain(self, query: Input | Answer | Segment, *, rival: str | None = None) -> "Explanation":
        """Why an input, an earlier Answer or a scan's Segment has its class, and not the next or the `rival`."""
        from .plots.inspection import explanation_of

        taught, label = self._fitted(), None
        classifier = taught.classifier
        if isinstance(query, Segment):
            features, label = self.recogniser.describer.describe_one(part := query.source), query.label
            query = Answer.of(classifier.predict([features])[0], classifier, part, features, part.trim)
        if isinstance(query, Answer) and query.given_by == classifier.identity:
            features = query.features or self.recogniser.describer.describe_one(query.source)
            answer = replace(query.at_sensitivity(self.settings.sensitivity), features=features)
            answer = self._inspected(taught, answer) if answer.inspection else answer
        else:
            source = query.source if isinstance(query, Answer) else source_of(query, "query")
            answer = self._answer(taught, source, self.recogniser.describer.describe_one(source))
        why = explanation_of(classifier, answer, label=label)
        return why.against(rival) if rival else why

    def scan(
        self, recording: Input, *, annotated: File | Collection | None = None, on_problem: OnProblem | None = None
    ) -> list[Segment]:
        """The stretches of a long recording in which the classes happen, in order of time.

        It learns from the examples, if there are any, and from a table of `annotated` recordings' segments.
        """
        source, on_problem = source_of(recording, "recording"), on_problem or _warn
        open_recording(source)  # refused before anything is learned
        segments = [] if annotated is None else annotated_in(annotated, on_problem).items
        examples = self.collection.items if self._taught or not segments else []
        return self.scanner(examples, segments, on_problem=on_problem).scan(source, self.settings.sensitivity).segments

    def suggest(self, files: Inputs, count: int = 10, *, on_problem: OnProblem = refuse) -> list[str]:
        """The names of the files that are most worth labelling, in order. It needs no examples, but heeds any."""
        if not 1 <= count <= choosing.POOL:
            raise InputError(f"the count must be from 1 to {choosing.POOL}, not {count}")
        sources, known = shuffled(sources_of(files, "file", on_problem)), self._support
        read: dict[Features, Source] = {}  # copies of a file have the same Features
        described = tracked(self.describe(sources), min(len(sources), choosing.POOL), "Reading the files")
        for source, features in zip(sources, described, strict=False):
            if isinstance(features, InputError):
                on_problem(str(features))
            elif features not in known and read.setdefault(features, source) and len(read) == choosing.POOL:
                break
        pairs = [(source, features) for features, source in read.items()]
        said = self.answer_all(pairs, whole=True) if self.classes[1:] else []
        names = [source.name for source in read.values()]
        return [names[place] for place in self.choose(list(read), said, count).order]

    # Measuring

    def evaluate(
        self,
        collection: Examples | None = None,
        *,
        way: int | None = None,
        shot: int = 1,
        queries: int = 5,
        episodes: int = 600,
        seed: int = 0,
        on_problem: OnProblem | None = None,
    ) -> Evaluation:
        """Mean accuracy over random episodes of a labelled collection, or of the examples."""
        plan = EpisodePlan(way, shot, queries, episodes, seed)
        read, examples = (
            (self.collection, self.classifier.examples) if collection is None else self._read(collection, on_problem)
        )
        return plan.evaluate(examples, self.recogniser, read.descriptions, self._patient_answerer())

    def report(
        self,
        test: Examples | None = None,
        *,
        sweeps: Iterable[str] | None = (),
        sweep_items: int | None = None,
        on_problem: OnProblem | None = None,
    ) -> "Report | InspectionReport":
        """Where the examples fail: on a labelled `test` collection, on their own test split, or each left out.

        For all `sweeps`, give None.
        """
        from .plots.report import Report

        given = self._fitted().given
        judged = (given and given.test) if test is None else collection_of(test).for_testing
        if self.inspects and (sweeps is None or list(sweeps)):
            raise InputError("sweeps need examples of two classes or more")
        tests = self._read(judged, on_problem or _usual_for(test))[1] if judged else None
        if self.inspects:
            return self.inspection_report(tests or [])
        return Report.of(self.study(tests), self.title, sweeps, sweep_items)

    def replay(self, episodes: Sequence[tuple[Sequence[Item], Sequence[Source]]]) -> Iterator[list[Answer]]:
        """Answer many tasks of examples and queries. Each file is described once, and each pair compared once."""
        return replay(episodes, self.recogniser, self._patient_answerer())

    def __getstate__(self) -> tuple[Any, ...]:
        """The examples' files and features go with it, so it works on a machine that has neither."""
        if not self._taught:
            return (self.settings,)
        examples = self._taught.classifier.examples
        return (
            self.settings,
            pack_files([e.item for e in examples]),
            [e.features for e in examples],
            self._taught.descriptions,
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._start(state[0])
        if state[1:]:
            packed, features, descriptions = state[1:]
            self._learn(list(map(Example, unpack_files(packed), features)), descriptions)

    def __repr__(self) -> str:
        return f"Lens({self.title}, quality={self.settings.choice.quality!r}, classes={self.classes})"

    def _read(self, given: Examples, on_problem: OnProblem | None) -> tuple[Collection, list[Example]]:
        collection, on_problem = collection_of(given), on_problem or _usual_for(given)
        for problem in collection.problems:
            on_problem(problem)
        return collection, self.recogniser.examples(collection.items, on_problem)


def _usual_for(given: Examples | None) -> OnProblem:
    return refuse if isinstance(given, Mapping) else _warn


def _warn(problem: str) -> None:
    warnings.warn(problem, InputWarning, stacklevel=2)
