"""N-way K-shot episodes from a labelled collection, in which no query shares a group with an example."""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ..errors import InputError
from ..recognition.method import Example, is_none_of_these
from ..recognition.prototypes import prototype_labels
from .study import Fit

ATTEMPTS = 200  # at one episode, before the groups are blamed

Classes = dict[str, list[Example]]


@dataclass(frozen=True)
class Episode:
    support: list[Example]
    queries: list[Example]

    def accuracies(self, fit: Fit) -> tuple[float, float]:
        """The model's, then that of plain prototypes."""
        descriptions = [query.features for query in self.queries]
        answers = [prediction.label for prediction in fit(self.support).predict(descriptions)]
        return share_right(answers, self.queries), share_right(
            prototype_labels(self.support, descriptions), self.queries
        )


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
    return {
        label: members
        for label, members in by_class(examples).items()
        if len(members) - min(Counter(map(group_of, members)).values()) >= shot
    }


def draw_episodes(classes: Classes, *, way: int, shot: int, queries: int, count: int, seed: int) -> list[Episode]:
    """Every class of an episode has the same number of queries: `queries`, or as many as its groups allow."""
    if len(classes) < way:
        raise InputError(
            f"{way}-way {shot}-shot episodes need {way} classes that each have {shot} examples "
            f"and a query from another group; {len(classes)} do"
        )
    rng = random.Random(seed)
    return [_draw(classes, way, shot, queries, rng) for _ in range(count)]


def _draw(classes: Classes, way: int, shot: int, rounds: int, rng: random.Random) -> Episode:
    for _ in range(ATTEMPTS):
        chosen = [rng.sample(members, len(members)) for members in rng.sample(list(classes.values()), way)]
        if queries := _queries(chosen, shot, rounds):
            asked = set(map(group_of, queries))
            pools = ([member for member in members if group_of(member) not in asked] for members in chosen)
            return Episode([example for pool in pools for example in rng.sample(pool, shot)], queries)
    raise InputError(f"the groups leave too few files for {way}-way {shot}-shot episodes; try a lower way or shot")


def _queries(chosen: Sequence[list[Example]], shot: int, rounds: int) -> list[Example]:
    """Whole rounds of one query a class, for as long as each class keeps `shot` files outside the queries' groups."""
    free = [Counter(map(group_of, members)) for members in chosen]
    queries: list[Example] = []
    for _ in range(rounds):
        new = []
        for members in chosen:
            spare = [groups.total() - shot for groups in free]
            allowed = (m for m in members if all(f[group_of(m)] <= n for f, n in zip(free, spare, strict=True)))
            query = next((member for member in allowed if member not in queries), None)
            if query is None:
                return queries
            new.append(query)
            for groups in free:
                del groups[group_of(query)]
        queries += new
    return queries
