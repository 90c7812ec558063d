"""How inspection does on a test collection of good and defective pictures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..collections.tables import write_csv
from ..errors import InputError
from ..media.names import listed
from ..recognition.answer import Answer
from ..recognition.inspection import Inspection
from ..recognition.limits import limit_for
from ..recognition.method import Example
from .findings import path_of
from .scores import Estimate

GOOD = "good"  # as the MVTec layout calls them, whatever the class is called
FALSE_ALARM_RATES = (0.0, 0.01, 0.05, 0.1, 0.2)


@dataclass(frozen=True)
class Inspected:
    item: Example
    answer: Answer
    is_good: bool

    @property
    def found(self) -> Inspection:
        assert self.answer.inspection
        return self.answer.inspection

    @property
    def right(self) -> bool:
        return self.answer.unknown != self.is_good

    def to_json(self) -> dict[str, Any]:
        said = {"defective": not self.is_good, "unknown": self.answer.unknown, "score": self.found.score}
        return {"file": self.item.name, "label": self.item.label, **said, "familiarity": self.answer.familiarity}


@dataclass(frozen=True)
class OperatingPoint:
    """What a limit does to the test items, as shares of the good and of the defective."""

    limit: float
    false_alarms: float
    caught: float | None  # None where none is defective


class InspectionFindings:
    def __init__(self, tests: Sequence[Example], answers: Sequence[Answer]) -> None:
        """Items of the examples' class are good, and so are those called GOOD. All others are defective."""
        if not tests:
            raise InputError("With one class, add a test collection: a folder of good pictures, and others of defects.")
        good = {answers[0].label.casefold(), GOOD}
        pairs = zip(tests, answers, strict=True)
        self.outcomes = [Inspected(test, answer, test.label.casefold() in good) for test, answer in pairs]
        self.good, self.defective = ([o for o in self.outcomes if o.is_good == kind] for kind in (True, False))
        if not self.good:
            found = listed(sorted({test.label for test in tests}), 5)
            raise InputError(f"The test collection has {found}: call its good pictures “{answers[0].label}”.")
        self._scores = [outcome.found.score for outcome in self.good], [o.found.score for o in self.defective]

    @property
    def accuracy(self) -> Estimate:
        return Estimate.of_hits(outcome.right for outcome in self.outcomes)

    @property
    def auroc(self) -> float | None:
        return auroc(*self._scores) if self.defective else None

    @property
    def present(self) -> OperatingPoint:
        return self.at(self.good[0].found.limit)

    @property
    def choices(self) -> list[OperatingPoint]:
        """A limit for each of FALSE_ALARM_RATES that so many good items can tell from the one before."""
        limits = dict.fromkeys(limit_for(rate, *self._scores) for rate in FALSE_ALARM_RATES)
        return [self.at(limit) for limit in limits if limit > 0]

    @property
    def roc(self) -> list[OperatingPoint]:
        return [self.at(limit) for limit in sorted({0.0, *np.concatenate(self._scores).tolist()}, reverse=True)]

    @property
    def misses(self) -> list[Inspected]:
        """Defects that passed, the least noticed first."""
        return sorted((o for o in self.defective if not o.right), key=lambda outcome: outcome.found.score)

    @property
    def false_alarms(self) -> list[Inspected]:
        return sorted((o for o in self.good if not o.right), key=lambda outcome: -outcome.found.score)

    def at(self, limit: float) -> OperatingPoint:
        good, defective = (np.greater(scores, limit) for scores in self._scores)
        return OperatingPoint(limit, float(good.mean()), float(defective.mean()) if self.defective else None)

    def to_json(self) -> dict[str, Any]:
        def rows(outcomes: list[Inspected]) -> list[dict[str, Any]]:
            return [o.found.to_json() | o.to_json() | {"file": path_of(o.item)} for o in outcomes]

        present = self.present
        return {
            "good": len(self.good),
            "defective": len(self.defective),
            "auroc": self.auroc,
            **asdict(present),
            "limit": present.limit if np.isfinite(present.limit) else None,
            "limits": list(map(asdict, self.choices)),
            "mistakes": rows(self.misses + self.false_alarms),
        }

    def write_csv(self, path: Path) -> None:
        rows = [outcome.to_json() for outcome in self.outcomes]
        write_csv(path, list(rows[0]), [list(row.values()) for row in rows])


def auroc(good: Sequence[float] | np.ndarray, defective: Sequence[float] | np.ndarray) -> float:
    """The chance that a defective one scores above a good one; a tie counts half."""
    ranked = np.sort(good)
    below, not_above = ranked.searchsorted(defective, "left"), ranked.searchsorted(defective, "right")
    return float((below + not_above).mean() / 2 / len(ranked))
