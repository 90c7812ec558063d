"""The settings of the loop, and each model's usual ones."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import nn

from .episodes import Shape
from .options import option

OPTIMISERS = ("sgd", "adam", "adamw")
SCHEDULES = ("constant", "halving", "cosine")
WARM_UP_SHARE = 0.1
TEST_WAY, TEST_QUERIES = 5, 15


@dataclass(frozen=True)
class Recipe:
    episodes: int = option(10_000, "training episodes, over all processes", least=1)
    way: int = option(5, "classes in a training episode", least=2)
    shots: int = option(1, "examples of each class", least=1)
    queries: int = option(5, "queries of each class in a training episode", least=1)
    optimiser: str = option("sgd", "sgd has momentum 0.9; adamw has weight decay 0.05", choices=OPTIMISERS)
    learning_rate: float = option(1e-3, "at its highest", least=1e-12)
    schedule: str = option("constant", "of the learning rate; cosine warms up first", choices=SCHEDULES)
    halve_every: int = option(2000, "episodes, for the halving schedule", least=1)
    clip_norm: float = option(0.0, "the gradient's greatest norm, or 0 for no bound", least=0)
    freeze_batch_norm: bool = option(False, "keep the batch norms' statistics as they are")
    validate_every: int = option(500, "episodes between validations", least=1)
    validation_episodes: int = option(200, "episodes in a validation", least=1)
    test_episodes: int = option(600, "episodes in the final test, for each number of shots", least=1)
    seed: int = option(0, "of the split, the first weights and the training episodes", least=0, most=2**32)

    @property
    def shape(self) -> Shape:
        return Shape(self.way, self.shots, self.queries)

    def rate_at(self, episode: int) -> float:
        if self.schedule == "halving":
            return self.learning_rate * 0.5 ** (episode // self.halve_every)
        if self.schedule == "cosine":
            warmth = min(1.0, (episode + 1) / (WARM_UP_SHARE * self.episodes))
            return self.learning_rate * warmth * (1 + math.cos(math.pi * episode / self.episodes)) / 2
        return self.learning_rate

    def make_optimiser(self, parameters: Iterable[nn.Parameter]) -> torch.optim.Optimizer:
        if self.optimiser == "sgd":
            return torch.optim.SGD(parameters, self.learning_rate, momentum=0.9)
        decay = 0.05 if self.optimiser == "adamw" else 0.0
        return torch.optim.AdamW(parameters, self.learning_rate, weight_decay=decay, fused=True)


def held_out_shape(shots: int) -> Shape:
    return Shape(TEST_WAY, shots, TEST_QUERIES)


RECIPES = {
    "manta": Recipe(test_episodes=10_000),
    "saml": Recipe(episodes=20_000, queries=15, optimiser="adam", schedule="halving"),
    "motion": Recipe(
        episodes=4000, queries=2, optimiser="adamw", schedule="cosine", way=128, learning_rate=2e-3, clip_norm=2.0
    ),
}
