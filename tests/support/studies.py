"""Studies for tests: of the worked leaves through the real networks, and of made-up vectors through the real ridge."""

import functools
from pathlib import Path

import torch
import torch.nn.functional as F

from app.analysis.study import Study
from app.features.cache import Cache, default_folder
from app.features.features import Features, Regions
from app.loading import ModelChoice, load_method
from app.media.source import Item, Source
from app.recognition.method import Example
from app.recognition.recogniser import Recogniser
from app.temporal.answers import Answerer

WIDTH = 32


@functools.cache
def recogniser() -> Recogniser:
    return Recogniser(load_method(ModelChoice(device="cpu")), Cache(Features, default_folder()))


def described(items: list[Item]) -> list[Example]:
    return [Example(item, recogniser().describer.describe_one(item.source)) for item in items]


def study_of(examples: list[Example], tests: list[Example] | None = None) -> Study:
    return Study(recogniser().fit(examples), Answerer(recogniser(), remember=None), tests)


def at(vector: torch.Tensor, label: str, name: str, group: str | None = None) -> Example:
    """An image of one region. It has no file."""
    unit, one = F.normalize(vector, dim=0), torch.ones(1)
    look = Regions(unit[None], one, torch.zeros(1, 1, 1).long(), one * 0, torch.tensor([[0.0, 0, 1, 1]]), unit)
    return Example(Item(Source(Path(name), name), label, group), Features(0.0, unit, picture=look, colour=unit))


def clusters(classes: int, size: int, *, spread: float = 0.1, seed: int = 0, groups: int = 0) -> list[Example]:
    """Class `cN` lies around the Nth axis. With `groups`, files are dealt to that many, which the classes share."""
    noise = spread * torch.randn(classes, size, WIDTH, generator=torch.Generator().manual_seed(seed))
    return [
        at(torch.eye(WIDTH)[c] + noise[c, n], f"c{c}", f"c{c}/{seed}-{n}", f"g{n % groups}" if groups else None)
        for c in range(classes)
        for n in range(size)
    ]
