"""Which files of a folder to label: a greedy cover (facility location) of those that the model is unsure of."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..features.features import Features
from ..media.source import Source
from ..networks import ridge
from ..recognition.method import Prediction

POOL = 600  # files: a random sample of this size stands for a larger folder
NEIGHBOURS, SPREAD = 4, 0.5


class Choice(NamedTuple):
    """Places among the files."""

    order: list[int]  # the most useful first
    groups: list[list[int]]  # for each of those, itself and the files that it stands for, the nearest first


def shuffled(sources: Iterable[Source]) -> list[Source]:
    """In an order that looks random, and is the same every time."""
    return sorted(sources, key=lambda source: hashlib.sha256(source.name.encode(errors="replace")).digest())


def choose(
    likeness: Callable[[Sequence[Features]], Tensor],
    files: Sequence[Features],
    said: Sequence[Prediction],
    examples: Sequence[Features],
    count: int,
) -> Choice:
    """`files` are in random order, and `said` has an answer for each, or for none."""
    files, examples = files[: max(POOL, count)], examples[-POOL:]
    if not files:
        return Choice([], [])
    near = _smoothed(likeness([*files, *examples]))[: len(files)]
    doubt = torch.tensor([1 - answer.strength for answer in said[: len(files)]]) if said else torch.ones(len(files))
    covered = near[:, len(files) :].amax(1) if examples else torch.full([len(files)], -1.0)
    order: list[int] = []
    leader = torch.full([len(files)], -1)
    for _ in range(min(count, len(files))):
        gains = doubt @ (near[:, : len(files)] - covered[:, None]).clamp(min=0)
        gains[order] = -1
        order.append(best := int(gains.argmax()))
        leader[near[:, best] > covered] = best
        covered = covered.maximum(near[:, best])
    groups = [[p for p in near[:, best].argsort(descending=True).tolist() if leader[p] == best] for best in order]
    return Choice(order, groups)


def _smoothed(likeness: Tensor) -> Tensor:
    """The mean of two cosines: directly, and through chains of nearest neighbours (Zhou et al., 2004)."""
    near, eye = _cosines(ridge.centre(likeness)), torch.eye(len(likeness))
    values, places = (near - 2 * eye).topk(min(NEIGHBOURS, len(near)))
    links = torch.zeros_like(near).scatter_(1, places, values.clamp(min=1e-3))
    links = links + links.T
    degrees = links.sum(1).sqrt()
    return (near + _cosines(torch.linalg.inv(eye - SPREAD * links / degrees / degrees[:, None]))) / 2


def _cosines(kernel: Tensor) -> Tensor:
    lengths = kernel.diagonal().clamp(min=1e-6).sqrt()
    return kernel / lengths / lengths[:, None]
