"""Figures of merit for a set of outcomes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

from .study import Outcome

Z_95 = NormalDist().inv_cdf(0.975)
RELIABILITY_BINS = 5


@dataclass(frozen=True)
class Estimate:
    """A fraction, and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of_hits(cls, hits: Iterable[bool]) -> "Estimate":
        """With Wilson's interval, which stays honest for a handful of items and at 100%."""
        flags = list(hits)
        share, pull = fmean(flags), Z_95**2 / len(flags)
        centre = (share + pull / 2) / (1 + pull)
        half = (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
        return cls(share, min(max(centre - half, 0.0), share), max(min(centre + half, 1.0), share))

    @classmethod
    def of_means(cls, means: Sequence[float]) -> "Estimate":
        """With the normal interval over episodes that few-shot papers give."""
        mean = fmean(means)
        half = Z_95 * stdev(means) / len(means) ** 0.5 if len(means) > 1 else 1.0
        return cls(mean, max(mean - half, 0.0), min(mean + half, 1.0))

    def __str__(self) -> str:
        return f"{self.value:.1%} (95% interval {self.low:.1%} to {self.high:.1%})"

    def to_json(self) -> dict[str, float | list[float]]:
        return {"accuracy": self.value, "interval": [self.low, self.high]}


@dataclass(frozen=True)
class ClassScore:
    label: str
    items: int
    precision: float | None  # None where nothing was given this class
    recall: float | None  # None where it has no items


@dataclass(frozen=True)
class Bin:
    """Answers that were given with about the same probability."""

    probability: float  # their mean
    accuracy: Estimate
    items: int


@dataclass(frozen=True)
class Scores:
    accuracy: Estimate
    prototypes: Estimate
    confusion: Counter[tuple[str, str]]  # by true class, then predicted class
    classes: list[ClassScore]
    reliability: list[Bin]

    @property
    def overconfidence(self) -> float:
        """The mean probability of the answers, less the share of them that is right."""
        bins = self.reliability
        return fmean([b.probability for b in bins], [b.items for b in bins]) - self.accuracy.value


def score(outcomes: Sequence[Outcome], classes: Sequence[str]) -> Scores:
    """Needs at least one outcome."""
    confusion = Counter((outcome.item.label, outcome.answer.label) for outcome in outcomes)
    having = Counter(outcome.item.label for outcome in outcomes)
    given = Counter(outcome.answer.label for outcome in outcomes)

    def share(label: str, totals: Counter[str]) -> float | None:
        return confusion[label, label] / totals[label] if totals[label] else None

    return Scores(
        accuracy=Estimate.of_hits(outcome.right for outcome in outcomes),
        prototypes=Estimate.of_hits(outcome.prototypes_say == outcome.item.label for outcome in outcomes),
        confusion=confusion,
        classes=[ClassScore(label, having[label], share(label, given), share(label, having)) for label in classes],
        reliability=_reliability(outcomes),
    )


def _reliability(outcomes: Sequence[Outcome]) -> list[Bin]:
    bins: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        index = min(int(outcome.answer.probability * RELIABILITY_BINS), RELIABILITY_BINS - 1)
        bins.setdefault(index, []).append(outcome)
    return [
        Bin(fmean(o.answer.probability for o in held), Estimate.of_hits(o.right for o in held), len(held))
        for _, held in sorted(bins.items())
    ]
