"""Labelled inputs, and few-shot episodes drawn from them."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from ...errors import InputError

MOST_DRAWS = 200


class Shape(NamedTuple):
    """The most classes in an episode, and the most examples and queries of each."""

    way: int
    shots: int
    queries: int


class Episode(NamedTuple):
    files: list[int]  # indices into a Pool: the support set, then the queries
    labels: Tensor  # (files,) counted from 0
    supports: int


class Batch(NamedTuple):
    inputs: Tensor  # (files, ...) the support set, then the queries
    labels: Tensor  # (files,)
    supports: int


@dataclass(frozen=True)
class Pool:
    """The files of one split. Files of one group share an actor, a source video or an object."""

    labels: Sequence[Hashable]
    groups: Sequence[Hashable]
    load: Callable[[Sequence[int]], Tensor]  # indices -> the model's inputs, stacked

    @cached_property
    def classes(self) -> list[list[int]]:
        members = defaultdict(list)
        for index, label in enumerate(self.labels):
            members[label].append(index)
        return list(members.values())

    def draw(self, shape: Shape, rng: random.Random) -> Episode:
        """No group is on both sides. A small class gives fewer queries, but at least one."""
        eligible = [members for members in self.classes if len(members) > shape.shots]
        for _ in range(MOST_DRAWS if len(eligible) > 1 else 0):
            if episode := self._divide(rng.sample(eligible, min(shape.way, len(eligible))), shape, rng):
                return episode
        raise InputError(
            f"no {shape.shots}-shot episode can be drawn: its classes each need {shape.shots + 1} files or more, "
            "not all from one group"
        )

    def _divide(self, classes: list[list[int]], shape: Shape, rng: random.Random) -> Episode | None:
        # One order of the groups for all classes, so that their examples come from as few groups as they can.
        rank: dict[Hashable, float] = defaultdict(rng.random)
        ordered = [sorted(members, key=lambda file: (rank[self.groups[file]], rng.random())) for members in classes]
        support = [members[: shape.shots] for members in ordered]
        taken = {self.groups[file] for members in support for file in members}
        queries = [
            [f for f in reversed(members) if self.groups[f] not in taken][: shape.queries] for members in ordered
        ]
        if not all(queries):
            return None
        pairs = [(file, label) for side in (support, queries) for label, files in enumerate(side) for file in files]
        files, labels = zip(*pairs, strict=True)
        return Episode(list(files), torch.tensor(labels), len(classes) * shape.shots)

    def batch(self, shape: Shape, rng: random.Random) -> Batch:
        files, labels, supports = self.draw(shape, rng)
        return Batch(self.load(files), labels, supports)
