"""Accuracy against the number of examples a class: would more help?"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median_low
from typing import TypeVar

from ..collections.episodes import Episode
from ..progress import tracked
from ..recognition.method import Example
from .episodes import accuracies, by_class
from .study import Study

T = TypeVar("T")

SHOTS = (1, 2, 3, 5, 10, 20, 50)
MAX_QUERIES = 250  # in one draw
ANSWERS_WANTED = 750  # at each number of examples
MAX_DRAWS = 20
WORTHWHILE_GAIN = 0.02
MIN_SHOTS_FOR_TREND = 3
CEILING = 0.99


@dataclass(frozen=True)
class Point:
    """Mean accuracies at one setting of a curve."""

    at: float
    accuracy: float
    prototypes: float

    @classmethod
    def of(cls, at: float, pairs: Sequence[tuple[float, float]]) -> "Point":
        return cls(at, *map(fmean, zip(*pairs, strict=True)))


def growth_curve(study: Study, *, seed: int = 0) -> list[Point]:
    """Random subsets of the examples, each judged on the test items or else on the examples that it leaves out."""
    classes = list(by_class(study.classifier.examples).values())
    judged = [outcome.item for outcome in study.outcomes]
    spare = 0 if study.has_tests else 1  # of each class, to ask about
    most = max(median_low(map(len, classes)) - spare, 1)
    rng = random.Random(seed)

    def draw(shot: int) -> Episode[Example]:
        support = [e for members in classes for e in rng.sample(members, max(min(shot, len(members) - spare), 1))]
        learned = set(support)
        return Episode(support, sample([item for item in judged if item not in learned], MAX_QUERIES, rng))

    points = []
    shots = [*(shot for shot in SHOTS if shot < most), most]
    for shot in tracked(shots, len(shots), "Trying fewer examples"):
        first = draw(shot)
        draws = min(max(ANSWERS_WANTED // len(first.queries), 1), MAX_DRAWS)
        if shot == most and all(len(members) - spare <= most for members in classes):
            points.append(Point.of(shot, [(o.right, o.prototypes_say == o.item.label) for o in study.outcomes]))
        else:
            episodes = [first, *(draw(shot) for _ in range(draws - 1))]
            points.append(Point.of(shot, [accuracies(episode, study.fit, study.answerer) for episode in episodes]))
    return points


def sample(items: Sequence[T], limit: int | None, rng: random.Random) -> list[T]:
    """All the items, or `limit` of them at random."""
    return rng.sample(items, limit) if limit and limit < len(items) else list(items)


def would_more_help(curve: Sequence[Point]) -> str:
    """It goes by the last doubling of the examples."""
    last = curve[-1]
    if last.accuracy >= CEILING:
        return "Next to nothing here is left to gain. Harder test items would tell you more."
    if last.at < MIN_SHOTS_FOR_TREND:
        return "There are too few examples to see a trend; with so few, more nearly always help."
    earlier = [point for point in curve if point.at <= last.at / 2][-1]
    change = (
        f"from {earlier.at:g} to {last.at:g} a class, accuracy went from {earlier.accuracy:.0%} to {last.accuracy:.0%}"
    )
    if last.accuracy - earlier.accuracy >= WORTHWHILE_GAIN:
        return f"More examples would probably help: {change}."
    return f"More of the same would help little: {change}."
