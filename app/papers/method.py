"""What the two papers' own models share: a class is the mean of its examples, and a trained network scores it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

from ..features.cache import Cache
from ..features.describer import Extractor
from ..features.extractor import DefaultExtractor
from ..features.features import Features
from ..media.footage import Footage
from ..media.source import content_hash
from ..networks import WEIGHTS_FILE, FrameManta, Saml, class_means
from ..recognition.evidence import Evidence
from ..recognition.margin import APPEARANCE, Margin, Term
from ..recognition.method import Classifier, Example, Method, Verdicts
from ..recognition.similarities import Similarities
from .folder import CONFIG_FILE, ModelFolder
from .inputs import Reader, SampledFrames

Model = TypeVar("Model", FrameManta, Saml)

COLUMNS_AT_ONCE = 64
NO_REJECTION = "This model only ranks the classes: to turn files away, give it examples named “none of these”."


class TrainedModel(Extractor[SampledFrames, Features], Generic[Model]):
    """A trained Manta or SAML: it describes files, compares them, and shows how."""

    model: Model

    def __init__(self, folder: ModelFolder, model: Model, reader: Reader, device: torch.device) -> None:
        self.model, self.reader, self.device = model.requires_grad_(False).to(device), reader, device
        self.identity = reader.identity | {
            name: content_hash(folder.path / name) for name in (WEIGHTS_FILE, CONFIG_FILE)
        }

    def load(self) -> None:
        self.reader.load()

    def prepare(self, footage: Footage) -> SampledFrames:
        return self.reader.prepare(footage)

    def encode(self, batch: Sequence[SampledFrames]) -> list[Features]:
        return [self.describe(sampled, self.reader.tensor(sampled)[None].to(self.device)) for sampled in batch]

    def compare(self, query: Tensor, others: Tensor) -> Tensor:
        """(others,) logits of one embedding against several."""
        parts = others.to(self.device).split(COLUMNS_AT_ONCE)
        return torch.cat([self.model.compare(query[None].to(self.device), part)[0] for part in parts]).cpu()

    @abstractmethod
    def describe(self, sampled: SampledFrames, inputs: Tensor) -> Features:
        """`inputs` is a batch of this one file."""

    @abstractmethod
    def embedding(self, features: Features) -> Tensor:
        """What the model compares, and what a class is the mean of."""

    @abstractmethod
    def logit_parts(self, query: Tensor, class_mean: Tensor) -> dict[str, float]:
        """The named parts that add up to one class's logit."""

    @abstractmethod
    def evidence(self, query: Features, example: Features) -> Evidence:
        """How the two files would be compared if the example were a class of its own."""

    def notes(self, files: Sequence[Features]) -> list[str]:
        """What this model cannot use of these files."""
        return []


class PublishedMethod(Method):
    extractor: TrainedModel[Any]

    def __init__(self, title: str, extractor: TrainedModel[Any], step_extractor: DefaultExtractor) -> None:
        self.title, self.extractor, self.step_extractor = title, extractor, step_extractor

    def fit(
        self,
        examples: Sequence[Example],
        similarities: Similarities,
        cache: Cache[Features],
        class_descriptions: Mapping[str, str],
    ) -> Classifier:
        return MeanClassifier(examples, self.extractor)


class MeanClassifier(Classifier):
    def __init__(self, examples: Sequence[Example], trained: TrainedModel[Any]) -> None:
        super().__init__(examples)
        self.trained = trained
        self.means = class_means(self._embeddings(self.support), self.targets)

    def refit(self, examples: Sequence[Example]) -> Classifier:
        return MeanClassifier(examples, self.trained)

    def _embeddings(self, files: Sequence[Features]) -> Tensor:
        return torch.stack([self.trained.embedding(file) for file in files])

    def _against(self, files: Sequence[Features], others: Tensor) -> Tensor:
        return torch.stack([self.trained.compare(self.trained.embedding(file), others) for file in files])

    def judge(self, queries: Sequence[Features]) -> Verdicts:
        """Neither paper turns a query away, so all but a blank one count as familiar."""
        return Verdicts(self._against(queries, self.means), torch.tensor([float(not q.blank) for q in queries]))

    def judge_left_out(self) -> Verdicts:
        verdicts, counts = self.judge(self.support), self.targets.bincount().tolist()
        for logits, file, target in zip(verdicts.logits, self.support, self.targets.tolist(), strict=True):
            own, count = self.trained.embedding(file), counts[target]
            if count == 1:
                logits[target] = -torch.inf
            else:
                logits[target] = self.trained.compare(own, (count * self.means[target, None] - own) / (count - 1))[0]
        return verdicts

    def similarity(self, rows: Sequence[Features], columns: Sequence[Features]) -> Tensor:
        return self._against(rows, self._embeddings(columns))

    def explain(self, query: Features, label: str, rival: str | None) -> Margin:
        notes = [*self.trained.notes([query, *self.support]), NO_REJECTION]
        if rival is None:
            return Margin(label, None, [], notes)
        return Margin(label, rival, self._terms(query, label, 1.0) + self._terms(query, rival, -1.0), notes)

    def _terms(self, query: Features, label: str, sign: float) -> list[Term]:
        members = [index for index, example in enumerate(self.examples) if example.label == label]
        parts = self.trained.logit_parts(self.trained.embedding(query), self.means[self.labels.index(label)])
        return [Term(APPEARANCE, cue, members[0] if len(members) == 1 else None, sign, v) for cue, v in parts.items()]

    def evidence(self, query: Features, example: Features) -> Evidence:
        return self.trained.evidence(query, example)
