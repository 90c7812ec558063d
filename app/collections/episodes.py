"""Few-shot episodes of labelled things, in which no query shares a group with an example."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from ..errors import InputError

T = TypeVar("T")

ATTEMPTS = 200  # at one episode, before the groups are blamed


class Episode(NamedTuple, Generic[T]):
    support: list[T]  # class by class
    queries: list[T]  # in rounds of one for each class


def can_spare_a_group(members: Sequence[T], group_of: Callable[[T], Hashable], shots: int) -> bool:
    """Whether a class keeps `shots` examples when one of its groups is asked about."""
    return len(members) - min(Counter(map(group_of, members)).values()) >= shots


def draw_episode(
    classes: Sequence[Sequence[T]],
    group_of: Callable[[T], Hashable],
    shots: Sequence[int],
    queries: int,
    rng: random.Random,
) -> Episode[T]:
    """A random class for each number of `shots`. All get as many queries: `queries`, or what their groups allow."""
    for _ in range(ATTEMPTS):
        chosen = [rng.sample(members, len(members)) for members in rng.sample(classes, len(shots))]
        if asked := _queries(chosen, group_of, shots, queries):
            taken = set(map(group_of, asked))
            pools = ([member for member in members if group_of(member) not in taken] for members in chosen)
            return Episode(
                [one for pool, size in zip(pools, shots, strict=True) for one in rng.sample(pool, size)], asked
            )
    shape = f"{len(shots)}-way {max(shots)}-shot"
    raise InputError(f"the groups leave too few files for {shape} episodes; try a lower way or shot")


def _queries(chosen: list[list[T]], group_of: Callable[[T], Hashable], shots: Sequence[int], rounds: int) -> list[T]:
    """Whole rounds, for as long as each class keeps its shots outside the queries' groups."""
    costs: dict[Hashable, Counter[int]] = {}  # the files that each class loses when a group is asked about
    for number, members in enumerate(chosen):
        for member in members:
            costs.setdefault(group_of(member), Counter())[number] += 1
    spare = [len(members) - size for members, size in zip(chosen, shots, strict=True)]
    if min(spare) < 0:
        return []
    waiting, queries = [list(members) for members in chosen], list[T]()

    def is_affordable(member: T) -> bool:
        return all(lost <= spare[number] for number, lost in costs.get(group_of(member), {}).items())

    for _ in range(rounds):
        new = []
        for members in waiting:
            place = next((place for place, member in enumerate(members) if is_affordable(member)), None)
            if place is None:
                return queries
            new.append(members.pop(place))
            for number, lost in costs.pop(group_of(new[-1]), {}).items():
                spare[number] -= lost
        queries += new
    return queries
