"""The product: the page, the commands, the HTTP API and the library all go through a Lens."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .analysis import choosing
from .analysis.choosing import shuffled
from .analysis.episodes import EpisodePlan, Evaluation, replay
from .analysis.inspections import InspectionFindings
from .analysis.study import Study
from .collections.given import Examples, File, Input, Inputs, collection_of, source_of, sources_of
from .collections.labelled import Collection
from .collections.marks import annotated_in
from .collections.packing import pack_files, unpack_files
from .collections.saved import save_set
from .errors import InputError, InputWarning, OnProblem, refuse
from .features.cache import Cache, default_folder
from .features.describer import batched, once
from .features.features import Features
from .features.steps import Steps
from .loading import Settings, shared_method
from .media.footage import Footage
from .media.limits import MAX_FITTED_EXAMPLES
from .media.outputs import SAVED_SET, check_output
from .media.source import Item, Source
from .progress import tracked
from .recognition.answer import Answer
from .recognition.inspector import Inspector
from .recognition.method import Classifier, Example
from .recognition.recogniser import Recogniser
from .temporal.answers import Answerer
from .temporal.live import live_window_seconds
from .temporal.scan import Scanner, describe_recording, open_recording
from .temporal.segments import Segment
from .temporal.watching import judge_window

if TYPE_CHECKING:  # these bring in Plotly and SciPy, which a plain prediction should not wait for
    from .plots.explanation import Explanation
    from .plots.inspection_report import InspectionReport
    from .plots.report import Report

__all__ = ["Answer", "Example", "Features", "Lens", "Scanner", "Steps", "open_recording", "shuffled"]

FILES_AT_ONCE = 256


@dataclass(frozen=True)
class _Taught:
    """What `fit` makes. It is replaced whole, so another thread sees the old examples or the new, never a mixture."""

    classifier: Classifier
    inspector: Callable[[], Inspector | None]  # made when it is first needed: a page may be about to add a second class
    descriptions: Mapping[str, str] = field(default_factory=dict)
    given: Collection | None = None  # as it was read, with any splits that it holds out


class Lens:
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

    def _start(self, settings: Settings, recogniser: Recogniser | None = None) -> None:
        self.settings = settings
        self.recogniser = recogniser or Recogniser(shared_method(settings.choice), Cache(Features, default_folder()))
        self._answerer = Answerer(self.recogniser, remember=1)
        self._taught: _Taught | None = None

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
    def classes(self) -> list[str]:
        return list(self._taught.classifier.classes) if self._taught else []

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
        said = self.answer_all([(source, features) for features, source in read.items()]) if self.classes[1:] else []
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

    # For the app's own interfaces

    @classmethod
    def using(cls, settings: Settings, recogniser: Recogniser | None = None) -> Self:
        """A server gives the recogniser, to choose where its networks run and whose cache it uses."""
        lens = cls.__new__(cls)
        lens._start(settings, recogniser)
        return lens

    @property
    def title(self) -> str:
        return self.recogniser.method.title

    @property
    def classifier(self) -> Classifier:
        return self._fitted().classifier

    @property
    def collection(self) -> Collection:
        taught = self._fitted()
        return Collection(
            [example.item for example in taught.classifier.examples], descriptions=dict(taught.descriptions)
        )

    @property
    def inspects(self) -> bool:
        """Whether its answers are inspections, as they are for one class of images."""
        return self.recogniser.inspects(self.classifier)

    @property
    def window_seconds(self) -> float:
        """How much of a camera's past makes a window; 0 where the examples are images."""
        return live_window_seconds(self.classifier)

    def with_settings(self, settings: Settings) -> Self:
        """Another Lens, with the same model and examples."""
        assert settings.choice == self.settings.choice
        other = self.__class__.__new__(self.__class__)
        vars(other).update(vars(self), settings=settings)
        return other

    def with_examples(self, collection: Collection) -> Self:
        """Another Lens, which reads only the files that this one does not know. Those must not have changed."""
        known = {e.item.source: e.features for e in self._taught.classifier.examples} if self._taught else {}
        other = self.with_settings(self.settings)
        other._learn(self.read_items(collection.items, known), collection.descriptions)
        return other

    def with_read_examples(self, examples: Sequence[Example]) -> Self:
        other = self.with_settings(self.settings)
        other._learn(examples, {})
        return other

    def without_examples(self) -> Self:
        other = self.with_settings(self.settings)
        other._taught = None
        return other

    def remembering(self, earlier: "Lens | None") -> Self:
        """Another Lens, which keeps what it has seen of long clips: that of an `earlier` one from here, too."""
        other = self.with_settings(self.settings)
        is_same = earlier and earlier.recogniser is self.recogniser
        other._answerer = earlier._answerer if earlier and is_same else self._patient_answerer()
        return other

    def answer_all(self, files: Sequence[tuple[Source, Features]]) -> list[Answer]:
        """What `predict` says of files that have been described, far sooner than one at a time."""
        taught, batches = self._fitted(), list(batched(files, 1 if self.inspects else FILES_AT_ONCE))
        steps = tracked(batches, len(batches), "Inspecting" if self.inspects else "Sorting")
        return [self._inspected(taught, a) for some in steps for a in self._answerer.answer(taught.classifier, some)]

    def choose(self, files: Sequence[Features], said: Sequence[Answer], count: int) -> choosing.Choice:
        """As `suggest`, of described files in random order. `said` has an answer for each, or for none."""
        likeness = partial(self.recogniser.method.likeness, similarities=self.recogniser.similarities)
        return choosing.choose(likeness, files, said, self._support, count)

    def read_items(self, items: Sequence[Item], known: Mapping[Source, Features]) -> list[Example]:
        return self.recogniser.examples(items, refuse, known)

    def save_collection(self, collection: Collection, path: Path) -> None:
        """With this Lens's settings, and without reading the examples."""
        check_output(path, SAVED_SET)
        save_set(
            replace(collection, settings=self.settings.to_json()), path, model=self.recogniser.method.extractor.identity
        )

    def describe(self, sources: Iterable[Source]) -> Iterator[Features | InputError]:
        """Each file's features, or why it has none. The cache keeps them for as long as the caller does."""
        return self.recogniser.describer.describe(sources)

    def explain_footage(self, footage: Footage, name: str, *, is_window: bool = False) -> "Explanation":
        """For frames that have no file: a disturbed copy, or a window of continuous footage such as a camera's."""
        from .plots.inspection import explanation_of

        taught, (features,) = self._fitted(), self.recogniser.describer.describe_footage([footage])
        classifier = taught.classifier
        said = judge_window(classifier, features) if is_window else classifier.predict([features])[0]
        answer = Answer.of(said, classifier, Source(Path(), name), features)
        return explanation_of(classifier, self._inspected(taught, answer, footage), footage=footage)

    def scanner(
        self,
        examples: Sequence[Item],
        annotated: Sequence[Item],
        *,
        earlier: Scanner | None = None,
        on_problem: OnProblem = refuse,
    ) -> Scanner:
        """It needs no `fit`."""
        return Scanner(self.recogniser.sequencer, examples, annotated, earlier=earlier, on_problem=on_problem)

    def describe_recording(self, recording: Source, parts: list[Steps]) -> Steps:
        return describe_recording(self.recogniser.sequencer, recording, parts)

    def study(self, tests: Sequence[Example] | None = None, earlier: Study | None = None) -> Study:
        """An `earlier` one, of the same model, spares the scanning of its long clips."""
        taught, is_same = self._fitted(), earlier and earlier.answerer.describer is self.recogniser.describer
        answerer = earlier.answerer if earlier and is_same else self._patient_answerer()
        return Study(taught.classifier, answerer, tests, sensitivity=self.settings.sensitivity)

    def inspection_report(self, tests: Sequence[Example]) -> "InspectionReport":
        from .plots.inspection_report import InspectionReport

        answers = self.answer_all([(test.item.source, test.features) for test in tests])
        return InspectionReport(InspectionFindings(tests, answers), self.title)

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

    @property
    def _support(self) -> list[Features]:
        return self.classifier.support if self._taught else []

    def _fitted(self) -> _Taught:
        if not self._taught:
            raise InputError("there are no examples yet: add at least one to a class")
        return self._taught

    def _learn(
        self, examples: Sequence[Example], descriptions: Mapping[str, str], given: Collection | None = None
    ) -> None:
        classifier = self.recogniser.fit(examples, descriptions)
        inspector = once(partial(self.recogniser.inspector, classifier))
        self._taught = _Taught(classifier, inspector, dict(descriptions), given)

    def _read(self, given: Examples, on_problem: OnProblem | None) -> tuple[Collection, list[Example]]:
        collection, on_problem = collection_of(given), on_problem or _usual_for(given)
        for problem in collection.problems:
            on_problem(problem)
        return collection, self.recogniser.examples(collection.items, on_problem)

    def _answer(self, taught: _Taught, source: Source, features: Features) -> Answer:
        (answer,) = self._answerer.answer(taught.classifier, [(source, features)])
        return self._inspected(taught, answer)

    def _inspected(self, taught: _Taught, answer: Answer, footage: Footage | None = None) -> Answer:
        """Under this Lens's settings, and inspected if its examples call for that."""
        if inspector := taught.inspector():
            answer = inspector.answer(answer, self.settings.limit, footage)
        return answer.at_sensitivity(self.settings.sensitivity)

    def _patient_answerer(self) -> Answerer:
        """For work that asks about the same files under many sets of examples."""
        return Answerer(self.recogniser, remember=None)


def _usual_for(given: Examples | None) -> OnProblem:
    return refuse if isinstance(given, Mapping) else _warn


def _warn(problem: str) -> None:
    warnings.warn(problem, InputWarning, stacklevel=2)
