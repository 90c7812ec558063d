"""A file's answer. A clip that is much longer than the examples is judged by its best stretch."""

import functools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..features.describer import Describer
from ..features.features import Features
from ..media.source import Source, Trim
from ..recognition.method import DEFAULT_SENSITIVITY, Classifier, Prediction
from .durations import Durations
from .stretches import StretchFinder, part_of, strength

# Clips of one action differ in length several times over, so length alone is a late sign that a clip holds more.
DOUBTED_FROM, ALWAYS_FROM = 1.2, 2.0  # times the typical example: from these, cuts are looked for
SURE = 0.9  # between the two, an answer this strong stands
UNBROKEN_UP_TO = 1.25  # times the longest example: a clip that stays in one scene is then an ordinary one


@dataclass(frozen=True)
class Answer:
    source: Source  # what was judged: the query, or its best stretch
    features: Features  # of that
    prediction: Prediction
    stretch: Trim | None = None  # in the file's own seconds; None where the query was judged whole

    def to_json(self) -> dict[str, Any]:
        where = {"stretch": trim_to_json(self.stretch)} if self.stretch else {}
        return self.prediction.to_json(self.source.name) | where


def trim_to_json(trim: Trim) -> dict[str, float]:
    return {"start_seconds": round(trim[0], 3), "end_seconds": round(trim[1], 3)}


class Answerer:
    """The one way from a query's file to its Answer, for the commands, the page and the HTTP endpoint."""

    def __init__(
        self,
        describer: Describer[Features],
        *,
        remember: int | None = 0,
        on_progress: Callable[[float], object] = lambda share: None,
    ) -> None:
        """It keeps the stretches of the last `remember` long queries, or with None of all, for other classifiers.

        `on_progress` is told what share of a long query has been scanned.
        """
        self.describer, self._finder = describer, StretchFinder(describer, remember, on_progress)
        self._best_stretch = functools.lru_cache(1)(self._finder.best)  # a page asks again at each change of a setting

    def answer_files(
        self, classifier: Classifier, sources: Sequence[Source], *, sensitivity: float = DEFAULT_SENSITIVITY
    ) -> Iterator[Answer | InputError]:
        """Each file's Answer, or why it has none: in order, and in constant memory."""
        for source, described in zip(sources, self.describer.describe(sources), strict=True):
            try:
                if isinstance(described, InputError):
                    raise described
                (answer,) = self.answer(classifier, [(source, described)], sensitivity=sensitivity)
            except InputError as error:
                yield error
            else:
                yield answer

    def answer(
        self,
        classifier: Classifier,
        queries: Sequence[tuple[Source, Features]],
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> list[Answer]:
        """For files that are described already. Each is answered on its own."""
        predictions = classifier.predict([features for _, features in queries], sensitivity=sensitivity)
        answers = [Answer(*query, prediction) for query, prediction in zip(queries, predictions, strict=True)]
        if durations := Durations.of(classifier):
            long = [index for index, whole in enumerate(answers) if _may_hold_more(classifier, durations, whole)]
            clips = [(answers[index].source, answers[index].features.duration_seconds) for index in long]
            with ThreadPoolExecutor() as pool:
                shots = list(pool.map(lambda clip: self._finder.usable_shots(durations, *clip), clips))
            for index, (source, seconds), usable in zip(long, clips, shots, strict=True):
                if best := self._best_stretch(classifier, source, seconds, usable):
                    (prediction,) = classifier.predict([best.features], sensitivity=sensitivity)
                    part = part_of(source, best.trim)
                    answers[index] = Answer(part, best.features, prediction, part.trim)
        return answers


def _may_hold_more(classifier: Classifier, durations: Durations, whole: Answer) -> bool:
    """Whether a query is worth the second decoding that finding its cuts takes."""
    times = whole.features.duration_seconds / durations.typical
    if times <= DOUBTED_FROM or whole.features in classifier.support:
        return False
    usual = min(UNBROKEN_UP_TO * durations.longest, durations.longest_ordinary)
    if whole.features.unbroken and whole.features.duration_seconds <= usual:
        return False
    return times > ALWAYS_FROM or strength(whole.prediction) < SURE
