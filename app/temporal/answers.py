"""A file's answer. A clip that is much longer than the examples is judged by its best stretch."""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from ..features.describer import Describer
from ..features.features import Features
from ..media.source import Source
from ..recognition.answer import Answer
from ..recognition.method import DEFAULT_SENSITIVITY, Classifier, Example
from .durations import Durations
from .stretches import LongClip, StretchFinder, part_of

# Clips of one action differ in length several times over, so length alone is a late sign that a clip holds more.
DOUBTED_FROM, ALWAYS_FROM = 1.2, 2.0  # times the typical example: from these, cuts are looked for
SURE = 0.9  # between the two, an answer this strong stands
UNBROKEN_UP_TO = 1.25  # times the longest example: a clip that stays in one scene is then an ordinary one


class Answerer:
    """The one way from a described query to its Answer, for predicting and for measuring alike."""

    def __init__(self, describer: Describer[Features], *, remember: int | None) -> None:
        """It keeps the stretches of the last `remember` long queries, or with None of all, for other classifiers."""
        self.describer, self._finder = describer, StretchFinder(describer, remember)
        self._best_stretch = functools.lru_cache(1)(self._finder.best)  # a page asks again at each change of a setting

    def answer(
        self,
        classifier: Classifier,
        queries: Sequence[tuple[Source, Features]],
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> list[Answer]:
        """Each query on its own."""
        predictions = classifier.predict([features for _, features in queries], sensitivity=sensitivity)
        answers = [Answer.of(said, classifier, *query) for query, said in zip(queries, predictions, strict=True)]
        durations = Durations.of(classifier)
        lengths = [None if features in classifier.support else durations for _, features in queries]
        return self._by_best_stretches(answers, lengths, lambda _: classifier, sensitivity)

    def answer_left_out(
        self,
        classifier: Classifier,
        without: Callable[[Example], Classifier],
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> list[Answer]:
        """Each example, as the others would answer it. `without` is called only for those that are long among them."""
        examples, predictions = classifier.examples, classifier.leave_one_out(sensitivity=sensitivity)
        answers = [
            Answer.of(said, classifier, e.item.source, e.features)
            for e, said in zip(examples, predictions, strict=True)
        ]
        return self._by_best_stretches(
            answers, Durations.left_out(classifier), lambda i: without(examples[i]), sensitivity
        )

    def _by_best_stretches(
        self,
        answers: list[Answer],
        lengths: Sequence[Durations | None],
        judge: Callable[[int], Classifier],
        sensitivity: float,
    ) -> list[Answer]:
        long = {
            index: (durations, LongClip(whole.source, whole.features))
            for index, (whole, durations) in enumerate(zip(answers, lengths, strict=True))
            if durations and whole.features and _may_hold_more(durations, whole.features, whole.strength)
        }
        with ThreadPoolExecutor() as pool:
            shots = list(pool.map(lambda pair: self._finder.usable_shots(*pair), long.values()))
        for (index, (_, clip)), usable in zip(long.items(), shots, strict=True):
            if usable is not None and len(usable) < 2:  # one ordinary shot after all
                continue
            if best := self._best_stretch(classifier := judge(index), clip, usable):
                (said,) = classifier.predict([best.features], sensitivity=sensitivity)
                part = part_of(clip.source, best.trim)
                answers[index] = Answer.of(said, classifier, part, best.features, part.trim)
        return answers


def _may_hold_more(durations: Durations, whole: Features, strength: float) -> bool:
    """Whether a query is worth the second decoding that finding its cuts takes."""
    times = whole.duration_seconds / durations.typical
    usual = min(UNBROKEN_UP_TO * durations.longest, durations.longest_ordinary)
    if times <= DOUBTED_FROM or (whole.unbroken and whole.duration_seconds <= usual):
        return False
    return times > ALWAYS_FROM or strength < SURE
