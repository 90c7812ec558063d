"""Labelled inputs, and few-shot episodes drawn from them."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from ...collections.episodes import can_spare_a_group, draw_episode
from ...errors import InputError


class Shape(NamedTuple):
    """The most classes in an episode, and the most examples and queries of each."""

    way: int
    shots: int
    queries: int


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
    _eligible: dict[int, list[list[int]]] = field(default_factory=dict, init=False)  # classes, by the shots

    @cached_property
    def classes(self) -> list[list[int]]:
        members = defaultdict(list)
        for index, label in enumerate(self.labels):
            members[label].append(index)
        return list(members.values())

    def draw(self, shape: Shape, rng: random.Random) -> tuple[list[int], Tensor, int]:
        """As a Batch, with indices in place of the inputs. A pool of few classes gives fewer ways."""
        group_of = self.groups.__getitem__
        if shape.shots not in self._eligible:
            self._eligible[shape.shots] = [c for c in self.classes if can_spare_a_group(c, group_of, shape.shots)]
        eligible = self._eligible[shape.shots]
        if len(eligible) < 2:
            raise InputError(
                f"no {shape.shots}-shot episode can be drawn: its classes each need {shape.shots + 1} files or more, "
                "not all from one group"
            )
        way = min(shape.way, len(eligible))
        support, queries = draw_episode(eligible, group_of, [shape.shots] * way, shape.queries, rng)
        labels = torch.cat([torch.arange(way).repeat_interleave(shape.shots), torch.arange(len(queries)) % way])
        return support + queries, labels, len(support)

    def batch(self, shape: Shape, rng: random.Random) -> Batch:
        files, labels, supports = self.draw(shape, rng)
        return Batch(self.load(files), labels, supports)
