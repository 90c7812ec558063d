"""Accuracy over episodes of classes that training never saw."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from ...networks import class_means
from .episodes import Pool, Shape

FILES_AT_ONCE = 8
Logits = Callable[[Tensor, Tensor, int], Tensor]  # as `Learner.logits`


@dataclass(frozen=True)
class Accuracy:
    way: int
    shots: int
    episodes: int
    percent: float
    interval: float  # half the width of the 95% interval over episodes; another split of the classes varies more

    def __str__(self) -> str:
        return f"{self.percent:.1f} ± {self.interval:.1f}%"

    @property
    def task(self) -> str:
        return f"{self.way}-way {self.shots}-shot"


@torch.no_grad()
def embed_pool(pool: Pool, embed: Callable[[Tensor], Tensor], device: torch.device) -> Tensor:
    parts = torch.arange(len(pool.labels)).split(FILES_AT_ONCE)
    return torch.cat([embed(pool.load(part.tolist()).to(device)) for part in parts])


@torch.no_grad()
def accuracy(pool: Pool, embedded: Tensor, logits: Logits, shape: Shape, episodes: int) -> Accuracy:
    """Every model meets the same episodes, whatever its seed, so that their figures can be compared."""
    rng, scores = random.Random(shape.shots), []
    for _ in range(episodes):
        files, labels, supports = pool.draw(shape, rng)
        answers = logits(embedded[files], labels.to(embedded.device), supports).argmax(1).cpu()
        scores.append((answers == labels[supports:]).float().mean())
    percents = 100 * torch.stack(scores)
    interval = 1.96 * float(percents.std(correction=0)) / episodes**0.5
    return Accuracy(supports // shape.shots, shape.shots, episodes, float(percents.mean()), interval)


def mean_features(features: Tensor) -> Tensor:
    """(n, ..., channels) frozen features -> (n, channels) unit vectors: their mean over frames or regions."""
    return F.normalize(features.float().flatten(1, -2).mean(1), dim=-1)


def prototype_logits(vectors: Tensor, labels: Tensor, supports: int) -> Tensor:
    """The untrained baseline: each query's cosine with each class's mean vector."""
    return vectors[supports:] @ F.normalize(class_means(vectors[:supports], labels[:supports]), dim=-1).T
