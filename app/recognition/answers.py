"""A file's answer. A clip that is much longer than the examples is judged by its best stretch."""

import functools
from collections.abc import Iterable, Iterator, Sequence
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
from app.recognition.durations import Durations
from app.recognition.method import DEFAULT_SENSITIVITY, Classifier, Prediction

# Clips of one action differ in length several times over, so length alone is a late sign that a clip holds more.
CUTS_MATTER_FROM = 1.5  # times the typical example
LONG_FROM_LONGEST, LONG_FROM_TYPICAL = 2.0, 5.0  # an unbroken shot is searched from either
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

    def __init__(self, describer: Describer, *, remember: int | None = 0) -> None:
        """It keeps the stretches of the last `remember` long queries, or with None of all, for other classifiers."""
        self.describer = describer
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
        durations = Durations.of(classifier)
        stretches = [durations and self._best_stretch(classifier, durations, *query) for query in queries]
        judged = [
            (part_of(source, best.trim), best.description) if best else (source, description)
            for (source, description), best in zip(queries, stretches, strict=True)
        ]
        predictions = classifier.predict([description for _, description in judged], sensitivity=sensitivity)
        return [
            Answer(source, description, prediction, source.trim if best else None)
            for (source, description), prediction, best in zip(judged, predictions, stretches, strict=True)
        ]

    def _best_stretch(
        self, classifier: Classifier, durations: Durations, source: Source, whole: Description
    ) -> Stretch | None:
        """None for an ordinary query."""
        if whole.duration_seconds <= CUTS_MATTER_FROM * durations.typical or whole in classifier.support:
            return None
        lengths, shots = durations.window_lengths, self._shots(source)
        longest_ordinary = min(LONG_FROM_LONGEST * durations.longest, LONG_FROM_TYPICAL * durations.typical)
        shots = tuple((start, end) for start, end in shots if end - start >= MIN_SHOT_SHARE * lengths[0])
        if len(shots) <= MAX_WHOLE_SHOTS and all(end - start <= longest_ordinary for start, end in shots):
            return _best(classifier, self._whole_shots(source, shots)) if len(shots) > 1 else None
        few = whole.duration_seconds <= REMEMBERED_WINDOW_LENGTHS * lengths[0]
        best = _best(classifier, (self._windows if few else self._scan)(source, lengths))
        return best and self._stretch(source, best.trim)

    def _stretch(self, source: Source, trim: Trim) -> Stretch:
        return Stretch(trim, self.describer.describe_one(part_of(source, trim)))

    def _scan(self, source: Source, lengths: Sequence[float]) -> Iterator[Stretch]:
        return describe_windows(self.describer.extractor, open_footage(source), lengths)


def _best(classifier: Classifier, stretches: Iterable[Stretch]) -> Stretch | None:
    def strength(stretch: Stretch) -> float:
        (prediction,) = classifier.predict([stretch.description])
        return prediction.familiarity * prediction.probability

    return max(stretches, key=strength, default=None)
