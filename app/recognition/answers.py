"""A file's answer. A clip that is much longer than the examples is judged by its best stretch."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from app.errors import InputError
from app.features.cuts import find_shots
from app.features.describer import Describer
from app.features.description import Description
from app.features.scanning import Stretch, describe_windows
from app.features.windows import MIN_SHOT_SHARE
from app.media.reader import open_footage
from app.media.source import Source, Trim
from app.recognition.durations import Durations, window_lengths
from app.recognition.method import DEFAULT_SENSITIVITY, Classifier, Prediction
from app.recognition.watching import judge_window

# Clips of one action differ in length several times over, so length alone is a late sign that a clip holds more.
DOUBTED_FROM, ALWAYS_FROM = 1.2, 2.0  # times the typical example: from these, cuts are looked for
SURE = 0.9  # between the two, an answer this strong stands
UNBROKEN_UP_TO = 1.25  # times the longest example: a clip that stays in one scene is then an ordinary one
MAX_WHOLE_SHOTS = 8
REMEMBERED_WINDOW_LENGTHS = 16  # the windows of a longer clip would fill the memory


@dataclass(frozen=True)
class Answer:
    source: Source  # what was judged: the query, or its best stretch
    description: Description  # of that
    prediction: Prediction
    stretch: Trim | None = None  # in the file's own seconds; None where the query was judged whole

    def to_json(self) -> dict[str, Any]:
        where = {"stretch": trim_to_json(self.stretch)} if self.stretch else {}
        return self.prediction.to_json(self.source.name) | where


def trim_to_json(trim: Trim) -> dict[str, float]:
    return {"start_seconds": round(trim[0], 3), "end_seconds": round(trim[1], 3)}


def part_of(source: Source, trim: Trim) -> Source:
    """A stretch of a source, which may itself be trimmed."""
    offset = source.trim[0] if source.trim else 0.0
    return replace(source, trim=(offset + trim[0], offset + trim[1]))


class Answerer:
    """The one way from a query's file to its Answer, for the commands, the page and the HTTP endpoint."""

    def __init__(
        self,
        describer: Describer,
        *,
        remember: int | None = 0,
        on_progress: Callable[[float], object] = lambda share: None,
    ) -> None:
        """It keeps the stretches of the last `remember` long queries, or with None of all, for other classifiers.

        `on_progress` is told what share of a long query has been scanned.
        """
        self.describer, self.on_progress = describer, on_progress
        self._best_stretch = functools.lru_cache(1)(self._search)  # a page asks again at each change of a setting
        keep = functools.lru_cache(remember)
        self._shots = keep(lambda source: find_shots(open_footage(source)))
        self._whole_shots = keep(lambda source, shots: [self._stretch(source, shot) for shot in shots])
        self._windows = keep(lambda source, lengths: list(self._scan(source, lengths)))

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
        queries: Sequence[tuple[Source, Description]],
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> list[Answer]:
        """For files that are described already. Each is answered on its own."""
        predictions = classifier.predict([description for _, description in queries], sensitivity=sensitivity)
        answers = [Answer(*query, prediction) for query, prediction in zip(queries, predictions, strict=True)]
        if durations := Durations.of(classifier):
            long = [index for index, whole in enumerate(answers) if _may_hold_more(classifier, durations, whole)]
            with ThreadPoolExecutor() as pool:
                shots = list(pool.map(functools.partial(self._usable_shots, durations), [answers[i] for i in long]))
            for index, usable in zip(long, shots, strict=True):
                source, whole = queries[index]
                if best := self._best_stretch(classifier, source, whole.duration_seconds, usable):
                    (prediction,) = classifier.predict([best.description], sensitivity=sensitivity)
                    part = part_of(source, best.trim)
                    answers[index] = Answer(part, best.description, prediction, part.trim)
        return answers

    def _usable_shots(self, durations: Durations, whole: Answer) -> tuple[Trim, ...] | None:
        """The clip's shots, if they are few and each could be an ordinary query. None where it needs a scan."""
        longest = durations.longest_ordinary
        if whole.description.duration_seconds > MAX_WHOLE_SHOTS * longest:
            return None
        shortest = MIN_SHOT_SHARE * durations.window_lengths[0]
        shots = tuple((start, end) for start, end in self._shots(whole.source) if end - start >= shortest)
        return shots if len(shots) <= MAX_WHOLE_SHOTS and all(b - a <= longest for a, b in shots) else None

    def _search(
        self, classifier: Classifier, source: Source, duration_seconds: float, shots: tuple[Trim, ...] | None
    ) -> Stretch | None:
        """None where the clip is one ordinary shot after all."""
        if shots is not None:
            return _best(classifier, self._whole_shots(source, shots)) if len(shots) > 1 else None
        lengths = window_lengths(classifier)
        few = duration_seconds <= REMEMBERED_WINDOW_LENGTHS * lengths[0]
        best = _best(classifier, (self._windows if few else self._scan)(source, lengths))
        return best and self._stretch(source, best.trim)

    def _stretch(self, source: Source, trim: Trim) -> Stretch:
        return Stretch(trim, self.describer.describe_one(part_of(source, trim)))

    def _scan(self, source: Source, lengths: Sequence[float]) -> Iterator[Stretch]:
        footage, reached = open_footage(source), 0.0
        for window in describe_windows(self.describer.extractor, footage, lengths):
            reached = max(reached, window.trim[1])
            self.on_progress(reached / footage.duration_seconds)
            yield window


def _may_hold_more(classifier: Classifier, durations: Durations, whole: Answer) -> bool:
    """Whether a query is worth the second decoding that finding its cuts takes."""
    times = whole.description.duration_seconds / durations.typical
    if times <= DOUBTED_FROM or whole.description in classifier.support:
        return False
    usual = min(UNBROKEN_UP_TO * durations.longest, durations.longest_ordinary)
    if whole.description.unbroken and whole.description.duration_seconds <= usual:
        return False
    return times > ALWAYS_FROM or _strength(whole.prediction) < SURE


def _strength(prediction: Prediction) -> float:
    return prediction.familiarity * prediction.probability


def _best(classifier: Classifier, stretches: Iterable[Stretch]) -> Stretch | None:
    return max(stretches, key=lambda stretch: _strength(judge_window(classifier, stretch.description)), default=None)
