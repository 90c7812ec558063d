"""Collections as tables of similarities, and batches of episodes cut from them: thousands cost a second."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import nan
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from app.analysis.episodes import by_class, group_of
from app.collections.episodes import draw_episode
from app.errors import InputError
from app.features.features import Features
from app.lens import Lens
from app.recognition.constants import CLIPS, STILLS, Profile
from app.recognition.cues import CUES, SIGLIP
from app.recognition.default import DefaultMethod
from app.recognition.method import DEFAULT_SENSITIVITY, Example
from benchmarks.common import examples_of
from models import ridge
from models.confidence import Calibration, Confidence, LeftOut

QUERIES = 2  # of each class in an episode
OTHERS, STRANGERS = 3, 2  # further queries: from the collection's other classes, then from other collections
STRANGE_FILES = 12
ATTEMPTS = 30


@dataclass(frozen=True)
class Bank:
    name: str
    kind: str  # STILLS or CLIPS
    examples: list[Example]
    table: Tensor  # (cues, files and then strangers, files)
    names: Tensor  # (files and then strangers, classes) cosines with the class names; 0 for the fast quality
    meaningless: Tensor  # the same with "class 1", "class 2" and so on

    @classmethod
    def of(cls, name: str, examples: list[Example], strangers: list[Features], lens: Lens) -> "Bank":
        files, labels = [example.features for example in examples], list(by_class(examples))
        moving = 2 * sum(file.motion is not None for file in files) > len(files)
        assert isinstance(lens.recogniser.method, DefaultMethod)
        names = [torch.zeros(len(files + strangers), len(labels))] * 2
        if reader := lens.recogniser.method.reader(lens.recogniser.describer.cache):
            numbered = [f"class {number + 1}" for number in range(len(labels))]
            seen = SIGLIP.vectors(files + strangers)
            names = [seen @ reader.vectors(texts, {}, moving=moving).T for texts in (labels, numbered)]
        return cls(
            name,
            CLIPS if moving else STILLS,
            examples,
            lens.recogniser.similarities.table(CUES, files + strangers, files),
            *names,
        )


def load_banks(paths: Sequence[Path], lens: Lens) -> list[Bank]:
    """Needs two collections or more of each kind that is given, since each is strange to the others."""
    sets = {path.name: examples_of(lens, path) for path in paths}
    banks = []
    for name, examples in sets.items():
        is_clip = examples[0].features.is_clip
        related = name.split("_")[0]  # as in "weizmann" and "weizmann_direction"
        others = [e.features for other, rest in sets.items() if other.split("_")[0] != related for e in rest]
        strangers = random.Random(0).choices([file for file in others if file.is_clip == is_clip], k=STRANGE_FILES)
        banks.append(Bank.of(name, examples, strangers, lens))
    return banks


class Tasks(NamedTuple):
    """Episodes with the same class sizes. Their queries are QUERIES rounds of the classes, OTHERS and STRANGERS."""

    kernels: Tensor  # (episodes, cues, n, n)
    similarities: Tensor  # (episodes, cues, queries, n)
    support_names: Tensor  # (episodes, n, classes)
    query_names: Tensor  # (episodes, queries, classes)
    y: Tensor  # (n, classes)
    has_others: bool  # without a spare class, the OTHERS are strangers too

    @property
    def truth(self) -> Tensor:
        return torch.arange(self.y.shape[1]).repeat(QUERIES).expand(len(self.kernels), -1)

    def fit(self, profile: Profile) -> tuple[ridge.Fit, Tensor]:
        """The ridge, and the (episodes, queries, classes) scores."""
        fit = ridge.fit(ridge.AllPairs(self.kernels[:, profile.cues]), self.support_names, self.y, profile.recipe)
        return fit, fit.scores(self.similarities[:, profile.cues], self.query_names)

    def judge(self, profile: Profile) -> "Judged":
        fit, scores = self.fit(profile)
        apart, among = (
            ridge.distances(table[:, profile.cues], fit.blend.scales) for table in (self.similarities, self.kernels)
        )
        sizes, targets = self.y.sum(0), self.y.argmax(1)
        checks = (sizes[targets] > 1).nonzero()[:, 0]
        others = among.masked_fill(torch.eye(len(targets), dtype=torch.bool), torch.inf).amin(-1)
        left_out = LeftOut(fit.left_out_scores(self.y, checks), others[:, checks], targets[checks])
        return Judged(self, scores, apart.nan_to_num(1).amin(-1), left_out, ridge.mean_distances(among, self.y)[1])

    def accuracy(self, scores: Tensor) -> float:
        return float((scores[:, : self.truth.shape[1]].argmax(-1) == self.truth).float().mean())


class Judged(NamedTuple):
    """All of some tasks that does not depend on the calibration."""

    tasks: Tasks
    scores: Tensor  # (episodes, queries, classes)
    nearest: Tensor  # (episodes, queries)
    left_out: LeftOut
    between: Tensor  # (episodes,)

    def figures(self, calibration: Calibration) -> "Figures":
        tasks, count = self.tasks, self.tasks.truth.shape[1]
        confidence = Confidence.of(self.left_out, self.between, tasks.y.sum(0), calibration)
        sure, chosen = (confidence.gain * self.scores)[:, :count].softmax(-1).max(-1)
        gaps = (sure - (chosen == tasks.truth).float()).flatten()[sure.flatten().argsort()]
        error = float(torch.stack([part.mean().abs() for part in gaps.tensor_split(10)]).mean())
        away = confidence.familiarity(self.scores, self.nearest) < DEFAULT_SENSITIVITY
        alarms, others, strangers = (float(part.float().mean()) for part in away.split([count, OTHERS, STRANGERS], 1))
        return Figures(tasks.accuracy(self.scores), error, alarms, others if tasks.has_others else nan, strangers)


class Figures(NamedTuple):
    accuracy: float
    calibration_error: float  # over ten bins of equal size
    false_alarms: float
    others_caught: float
    strangers_caught: float


def draw(
    bank: Bank, sizes: Sequence[int], count: int, *, naming: Sequence[str] = ("true",), seed: int = 0
) -> Tasks | None:
    """None where the collection is too small. Episodes take turns at `naming`: true, meaningless, shuffled or none."""
    rng, index = random.Random(seed), {id(example): number for number, example in enumerate(bank.examples)}
    classes = [[index[id(example)] for example in members] for members in by_class(bank.examples).values()]
    if len(sizes) > len(classes):
        return None
    attempts = (_episode(bank, classes, sizes, rng) for _ in range(ATTEMPTS * count))
    try:
        episodes = list(islice(filter(None, attempts), count))
    except InputError:
        return None
    if len(episodes) < count:
        return None
    support, queries, chosen = (torch.tensor(part) for part in zip(*episodes, strict=True))
    names = torch.stack(
        [_names(bank, labels, naming[number % len(naming)], rng) for number, labels in enumerate(chosen)]
    )
    every = torch.arange(count)[:, None]
    return Tasks(
        kernels=bank.table[:, support[:, :, None], support[:, None]].transpose(0, 1),
        similarities=bank.table[:, queries[:, :, None], support[:, None]].transpose(0, 1),
        support_names=names[every, support],
        query_names=names[every, queries],
        y=F.one_hot(torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))).float(),
        has_others=len(classes) > len(sizes),
    )


def _episode(
    bank: Bank, classes: list[list[int]], sizes: Sequence[int], rng: random.Random
) -> tuple[list[int], list[int], list[int]] | None:
    """The support, the queries and the classes. No query of those classes shares a group with the support."""
    groups = [group_of(example) for example in bank.examples]
    support, queries = draw_episode(classes, groups.__getitem__, sizes, QUERIES, rng)
    if len(queries) < QUERIES * len(sizes):
        return None
    label_of = {file: label for label, members in enumerate(classes) for file in members}
    chosen = [label_of[query] for query in queries[: len(sizes)]]
    strangers = range(len(groups), bank.table.shape[1])
    others = [file for file, label in label_of.items() if label not in chosen] or strangers
    return support, queries + rng.choices(others, k=OTHERS) + rng.choices(strangers, k=STRANGERS), chosen


def _names(bank: Bank, labels: Tensor, naming: str, rng: random.Random) -> Tensor:
    if naming == "meaningless":
        return bank.meaningless[:, : len(labels)]
    if naming == "shuffled":
        labels = labels[rng.sample(range(len(labels)), len(labels))]
    return bank.names[:, labels] * (naming != "none")
