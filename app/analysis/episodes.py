"""Accuracy over N-way K-shot episodes of a labelled collection, beside plain prototypes."""

import random
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from ..collections.episodes import Episode, can_spare_a_group, draw_episode
from ..collections.labelled import Collection
from ..errors import InputError, refuse
from ..media.limits import MAX_FITTED_EXAMPLES
from ..media.names import is_none_of_these
from ..media.source import Item, Source
from ..progress import tracked
from ..recognition.answer import Answer
from ..recognition.method import Example
from ..recognition.prototypes import prototype_labels
from ..recognition.recogniser import Recogniser
from ..temporal.answers import Answerer
from .scores import Estimate
from .study import Refit

USUAL_WAY = 5

Classes = dict[str, list[Example]]


@dataclass(frozen=True)
class Evaluation:
    """Mean accuracies over the episodes, each with its 95% interval."""

    accuracy: Estimate
    prototypes: Estimate
    way: int
    shot: int
    episodes: int
    seed: int
    queries: int  # in all
    classes: int  # that the episodes were drawn from
    left_out: list[str]  # the classes that are too small

    def to_json(self) -> dict[str, Any]:
        setting = {name: getattr(self, name) for name in ("way", "shot", "episodes", "seed", "queries", "classes")}
        return {**self.accuracy.to_json(), "prototypes": self.prototypes.to_json(), **setting}


@dataclass(frozen=True)
class EpisodePlan:
    way: int | None  # None for USUAL_WAY, or all the classes if there are fewer
    shot: int
    queries: int  # the most of each class
    episodes: int
    seed: int

    def __post_init__(self) -> None:
        for name, least in {"way": 2, "shot": 1, "queries": 1, "episodes": 1}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} must be {least} or more, not {value}")

    def draw(self, classes: Classes) -> list[Episode[Example]]:
        way = self.way or max(min(USUAL_WAY, len(classes)), 2)
        if len(classes) < way:
            raise InputError(
                f"{way}-way {self.shot}-shot episodes need {way} classes that each have {self.shot} examples "
                f"and a query from another group; {len(classes)} do"
            )
        rng, members = random.Random(self.seed), list(classes.values())
        return [draw_episode(members, group_of, [self.shot] * way, self.queries, rng) for _ in range(self.episodes)]

    def evaluate(
        self, examples: Sequence[Example], recogniser: Recogniser, descriptions: Mapping[str, str], answerer: Answerer
    ) -> Evaluation:
        classes = usable_classes(examples, self.shot)
        drawn = self.draw(classes)
        recogniser.compare_ahead(
            [([e.features for e in support], [q.features for q in asked]) for support, asked in drawn]
        )
        fit = partial(recogniser.fit, class_descriptions=descriptions)
        results = [accuracies(episode, fit, answerer) for episode in tracked(drawn, len(drawn), "Episodes")]
        ours, plain = (Estimate.of_means(means) for means in zip(*results, strict=True))
        way, asked = len(drawn[0].support) // self.shot, sum(len(episode.queries) for episode in drawn)
        small = [label for label in by_class(examples) if label not in classes]
        return Evaluation(ours, plain, way, self.shot, self.episodes, self.seed, asked, len(classes), small)


def accuracies(episode: Episode[Example], fit: Refit, answerer: Answerer) -> tuple[float, float]:
    """The model's, as `predict` answers, then that of plain prototypes."""
    support, queries = episode
    answers = answerer.answer(fit(support), [(query.item.source, query.features) for query in queries])
    plain = prototype_labels(support, [query.features for query in queries])
    return share_right((answer.label for answer in answers), queries), share_right(plain, queries)


def replay(
    episodes: Sequence[tuple[Sequence[Item], Sequence[Source]]], recogniser: Recogniser, answerer: Answerer
) -> Iterator[list[Answer]]:
    for items, _ in episodes:
        Collection(list(items)).check_size("an episode", max_examples=MAX_FITTED_EXAMPLES)
    files = [Episode([item.source for item in items], list(queries)) for items, queries in episodes]
    sources = dict.fromkeys(source for support, queries in files for source in support + queries)
    known = {e.item.source: e.features for e in recogniser.examples([Item(source, "") for source in sources], refuse)}
    recogniser.compare_ahead([([known[s] for s in support], [known[q] for q in queries]) for support, queries in files])
    for items, queries in tracked(episodes, len(episodes), "Episodes"):
        classifier = recogniser.fit([Example(item, known[item.source]) for item in items])
        answers = answerer.answer(classifier, [(query, known[query]) for query in queries])
        yield list(map(inspector.answer, answers)) if (inspector := recogniser.inspector(classifier)) else answers


def share_right(answers: Iterable[str], items: Iterable[Example]) -> float:
    return fmean(answer == item.label for answer, item in zip(answers, items, strict=True))


def by_class(examples: Iterable[Example]) -> Classes:
    """Without the examples of what to turn away."""
    classes: Classes = {}
    for example in examples:
        if not is_none_of_these(example.label):
            classes.setdefault(example.label, []).append(example)
    return classes


def group_of(example: Example) -> Hashable:
    """A file with no group is one by itself, together with any copy of its bytes."""
    return example.item.group or example.features


def usable_classes(examples: Iterable[Example], shot: int) -> Classes:
    """The classes that keep `shot` examples when one of their groups is asked about."""
    return {label: c for label, c in by_class(examples).items() if can_spare_a_group(c, group_of, shot)}
