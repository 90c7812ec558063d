"""A prediction, with what it was made for."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..features.features import Features
from ..media.names import NONE_OF_THESE
from ..media.source import Source, Trim
from .inspection import Inspection
from .method import Classifier, Prediction


@dataclass(frozen=True, repr=False)
class Answer(Prediction):
    """`label` is the likeliest class, even where the query is `unknown`; `verdict` is what to tell a person."""

    source: Source  # what was judged: the query, or its best stretch
    stretch: Trim | None = None  # of a long clip, in the file's own seconds; None where it was judged whole
    given_by: str = field(default="", compare=False)  # a Classifier's identity
    features: Features | None = field(default=None, compare=False)  # of `source`; None where only the result is kept
    inspection: Inspection | None = None  # where the examples are one class of images

    @classmethod
    def of(
        cls, said: Prediction, by: Classifier, source: Source, features: Features, stretch: Trim | None = None
    ) -> Self:
        return cls(said.probabilities, said.familiarity, said.unknown, source, stretch, by.identity, features)

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def verdict(self) -> str:
        return NONE_OF_THESE if self.unknown else self.label

    @property
    def headline(self) -> str:
        """The verdict, in the words of the job."""
        if self.inspection:
            return self.inspection.words.capitalize()
        return NONE_OF_THESE.capitalize() if self.unknown else self.label

    @property
    def certainty(self) -> float:
        """Of the verdict, from 0 to 1."""
        return 1 - self.familiarity if self.unknown else self.strength

    def at_sensitivity(self, sensitivity: float) -> Self:
        inspection = self.inspection and replace(self.inspection, sensitivity=sensitivity)
        return replace(self, unknown=self.familiarity < sensitivity, inspection=inspection)

    def named(self, file: str) -> Self:
        """For a copy of the query."""
        return replace(self, source=replace(self.source, name=file))

    def without_features(self) -> Self:
        """Small enough to keep for every file of a large folder."""
        return replace(self, features=None)

    def to_json(self) -> dict[str, Any]:
        said = {"label": self.label, "probabilities": self.probabilities, "familiarity": self.familiarity}
        where = {"stretch": trim_to_json(self.stretch)} if self.stretch else {}
        found = self.inspection.to_json() if self.inspection else {}
        return {"file": self.file, **said, "unknown": self.unknown, **where, **found}

    def __repr__(self) -> str:
        figures = f"probability={self.probability:.2f}, familiarity={self.familiarity:.2f}, unknown={self.unknown}"
        return f"Answer(file={self.file!r}, label={self.label!r}, {figures})"


def trim_to_json(trim: Trim) -> dict[str, float]:
    return {"start_seconds": round(trim[0], 3), "end_seconds": round(trim[1], 3)}
