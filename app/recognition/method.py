"""What every model offers: examples in, a Classifier out, and Predictions from that."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..errors import InputError
from ..features.cache import Cache
from ..features.describer import Extractor
from ..features.extractor import DefaultExtractor
from ..features.features import Features
from ..features.patches import PatchExtractor
from ..media.names import is_none_of_these
from ..media.source import Item
from .evidence import Evidence
from .margin import Margin
from .similarities import Similarities

DEFAULT_SENSITIVITY = 0.5

Task = tuple[Sequence[Features], Sequence[Features]]  # the examples, then the queries


@dataclass(frozen=True)
class Example:
    item: Item
    features: Features

    @property
    def label(self) -> str:
        return self.item.label

    @property
    def name(self) -> str:
        return self.item.source.name


@dataclass(frozen=True)
class Prediction:
    probabilities: dict[str, float]  # by class, the likeliest first; they add up to 1
    familiarity: float  # from 0 to 1: how much it is like any class at all
    unknown: bool  # "none of these": the familiarity is below the sensitivity

    @property
    def label(self) -> str:
        return next(iter(self.probabilities))

    @property
    def probability(self) -> float:
        return self.probabilities[self.label]

    @property
    def strength(self) -> float:
        """How surely it is of its class: both like the examples, and like that class's more than the others'."""
        return self.familiarity * self.probability


class Verdicts(NamedTuple):
    logits: Tensor  # (queries, labels) in the order of `Classifier.labels`
    familiarity: Tensor  # (queries,)


class Classifier(ABC):
    """Takes the examples once, then predicts many times."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = list(examples)
        self.identity = token_hex(8)  # by which its answers are told from those of other examples
        self.support = [example.features for example in examples]
        self.labels = list(dict.fromkeys(example.label for example in examples))
        self.classes = [label for label in self.labels if not is_none_of_these(label)]
        if not self.classes:
            raise InputError("there are no examples yet: add at least one to a class")
        index = {label: number for number, label in enumerate(self.labels)}
        self.targets = torch.tensor([index[example.label] for example in examples])  # (examples,)

    @abstractmethod
    def refit(self, examples: Sequence[Example]) -> "Classifier":
        """One that judges in the same way, however many these examples are: to study the effect of changing them."""

    @abstractmethod
    def judge(self, queries: Sequence[Features]) -> Verdicts:
        """Each query on its own: the others never change its verdict."""

    @abstractmethod
    def judge_left_out(self) -> Verdicts:
        """Each example as the other examples judge it. A class left with no example has a logit of minus infinity."""

    @abstractmethod
    def similarity(self, rows: Sequence[Features], columns: Sequence[Features]) -> Tensor:
        """(rows, columns) the similarity that this classifier goes by; higher is more alike."""

    @abstractmethod
    def explain(self, query: Features, label: str, rival: str | None) -> Margin:
        """The parts of the margin, in logits, of `label` over `rival` (None where there is one class)."""

    @abstractmethod
    def evidence(self, query: Features, example: Features) -> Evidence:
        """How the query was compared with one example."""

    def predict(self, queries: Sequence[Features], *, sensitivity: float = DEFAULT_SENSITIVITY) -> list[Prediction]:
        """From a sensitivity of 0 to one of 1, more and more queries are "none of these"."""
        return self._predictions(self.judge(queries), sensitivity) if queries else []

    def leave_one_out(self, *, sensitivity: float = DEFAULT_SENSITIVITY) -> list[Prediction]:
        """A Prediction for each example, made without it. Needs two examples or more."""
        return self._predictions(self.judge_left_out(), sensitivity)

    def closest(self, query: Features, label: str) -> Example:
        """The example of a class that is most like the query."""
        members = [example for example in self.examples if example.label == label]
        return members[int(self.similarity([query], [member.features for member in members]).argmax())]

    def _predictions(self, verdicts: Verdicts, sensitivity: float) -> list[Prediction]:
        is_class = torch.tensor([not is_none_of_these(label) for label in self.labels])
        logits = verdicts.logits.double().nan_to_num(neginf=-1e9)
        familiarity = verdicts.familiarity.double()
        if not is_class.all():
            familiarity = familiarity.minimum(logits.softmax(1)[:, is_class].sum(1))
        return [
            Prediction(
                dict(sorted(zip(self.classes, row, strict=True), key=lambda p: -p[1])), known, known < sensitivity
            )
            for row, known in zip(logits[:, is_class].softmax(1).tolist(), familiarity.tolist(), strict=True)
        ]


class Method(ABC):
    """A loaded model. It holds nothing of anyone's files, so every visitor can share it."""

    title: str
    extractor: Extractor[Any, Features]
    patch_extractor: PatchExtractor | None = None  # of a model that can inspect
    step_extractor: DefaultExtractor  # for recordings, which every model scans with the default networks

    def likeness(self, files: Sequence[Features], similarities: Similarities) -> Tensor:
        """(files, files) how alike they are, where none has a label."""
        pooled = torch.stack([file.pooled for file in files])
        return pooled @ pooled.T

    def compare_ahead(self, tasks: Sequence[Task], similarities: Similarities) -> None:  # noqa: B027
        """Comparing a file with all its partners at once may be much quicker than task by task."""

    @abstractmethod
    def fit(
        self,
        examples: Sequence[Example],
        similarities: Similarities,
        cache: Cache[Features],
        class_descriptions: Mapping[str, str],
    ) -> Classifier:
        """Learn the examples' classes. Only a model that reads names uses `class_descriptions`."""
