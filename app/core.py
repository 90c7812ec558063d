"""What the app's own interfaces need of a Lens: its model, its examples, and answers for files already described."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from .analysis import choosing
from .analysis.inspections import InspectionFindings
from .analysis.study import Study
from .collections.labelled import Collection
from .collections.saved import save_set
from .errors import InputError, OnProblem, refuse
from .features.cache import Cache, default_folder
from .features.describer import batched, once
from .features.features import Features
from .features.steps import Steps
from .loading import Settings, shared_method
from .media.footage import Footage
from .media.outputs import SAVED_SET, check_output
from .media.source import Item, Source
from .progress import tracked
from .recognition.answer import Answer
from .recognition.inspector import Inspector
from .recognition.method import Classifier, Example
from .recognition.recogniser import Recogniser
from .temporal.answers import Answerer
from .temporal.live import live_window_seconds
from .temporal.scan import Scanner, describe_recording
from .temporal.watching import judge_window

if TYPE_CHECKING:  # these bring in Plotly and SciPy, which a plain prediction should not wait for
    from .plots.explanation import Explanation
    from .plots.inspection_report import InspectionReport

FILES_AT_ONCE = 256


@dataclass(frozen=True)
class Taught:
    """What `fit` makes. It is replaced whole, so another thread sees the old examples or the new, never a mixture."""

    classifier: Classifier
    inspector: Callable[[], Inspector | None]  # made when it is first needed: a page may be about to add a second class
    descriptions: Mapping[str, str] = field(default_factory=dict)
    given: Collection | None = None  # as it was read, with any splits that it holds out


class LensCore:
    """None of this is public. `Lens` builds the library on it."""

    def _start(self, settings: Settings, recogniser: Recogniser | None = None) -> None:
        self.settings = settings
        self.recogniser = recogniser or Recogniser(shared_method(settings.choice), Cache(Features, default_folder()))
        self._answerer = Answerer(self.recogniser, remember=1)
        self._taught: Taught | None = None

    @property
    def classes(self) -> list[str]:
        return list(self._taught.classifier.classes) if self._taught else []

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

    def remembering(self, earlier: "LensCore | None") -> Self:
        """Another Lens, which keeps what it has seen of long clips: that of an `earlier` one from here, too."""
        other = self.with_settings(self.settings)
        is_same = earlier and earlier.recogniser is self.recogniser
        other._answerer = earlier._answerer if earlier and is_same else self._patient_answerer()
        return other

    def answer_all(self, files: Sequence[tuple[Source, Features]], *, whole: bool = False) -> list[Answer]:
        """What `predict` says of files that have been described, far sooner than one at a time."""
        may_be_slow = self.inspects or (not whole and any(features.is_clip for _, features in files))
        taught, batches = self._fitted(), list(batched(files, 1 if may_be_slow else FILES_AT_ONCE))
        answer = partial(self._answerer.answer, taught.classifier, whole=whole)
        steps = tracked(batches, len(batches), "Inspecting" if self.inspects else "Sorting")
        return [self._inspected(taught, a) for some in steps for a in answer(some)]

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

    @property
    def _support(self) -> list[Features]:
        return self.classifier.support if self._taught else []

    def _fitted(self) -> Taught:
        if not self._taught:
            raise InputError("there are no examples yet: add at least one to a class")
        return self._taught

    def _learn(
        self, examples: Sequence[Example], descriptions: Mapping[str, str], given: Collection | None = None
    ) -> None:
        classifier = self.recogniser.fit(examples, descriptions)
        inspector = once(partial(self.recogniser.inspector, classifier))
        self._taught = Taught(classifier, inspector, dict(descriptions), given)

    def _answer(self, taught: Taught, source: Source, features: Features) -> Answer:
        (answer,) = self._answerer.answer(taught.classifier, [(source, features)])
        return self._inspected(taught, answer)

    def _inspected(self, taught: Taught, answer: Answer, footage: Footage | None = None) -> Answer:
        """Under this Lens's settings, and inspected if its examples call for that."""
        if inspector := taught.inspector():
            answer = inspector.answer(answer, self.settings.limit, footage)
        return answer.at_sensitivity(self.settings.sensitivity)

    def _patient_answerer(self) -> Answerer:
        """For work that asks about the same files under many sets of examples."""
        return Answerer(self.recogniser, remember=None)
