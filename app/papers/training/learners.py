"""What differs between the three models in training: how each embeds a file, scores an episode and is penalised."""

from abc import ABC, abstractmethod
from itertools import combinations, islice
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...networks import (
    FrameManta,
    MotionManta,
    Saml,
    best_match,
    class_means,
    contrastive_loss,
    hybrid_contrastive_loss,
    time_warp,
)
from ...recognition.alignment import FRAGMENTS
from .episodes import Batch
from .options import MantaOptions

DTW_PAIRS_A_CLASS = 6


class Learner(nn.Module, ABC):
    """`forward` is the loss, so that one wrapper spreads every part of it over processes."""

    model: Any  # a Pretrained; all but the motion model have `compare`

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """One episode's loss."""

    @abstractmethod
    def embed(self, inputs: Tensor) -> Tensor:
        """(n, ...) inputs -> what `logits` compares."""

    def logits(self, embedded: Tensor, labels: Tensor, supports: int) -> Tensor:
        """(queries, classes) for an episode whose first `supports` files are its support set."""
        return self.model.compare(embedded[supports:], class_means(embedded[:supports], labels[:supports]))

    def cross_entropy(self, embedded: Tensor, batch: Batch) -> Tensor:
        """Manta's Eq. 11 and SAML's Eq. 3.7."""
        return F.cross_entropy(self.logits(embedded, batch.labels, batch.supports), batch.labels[batch.supports :])

    def diagnostics(self, embedded: Tensor, classes: list[list[int]]) -> dict[str, float]:
        """Further curves, from the validation files and their indices by class."""
        return {}


class SamlLearner(Learner):
    model: Saml

    def __init__(self, model: Saml) -> None:
        super().__init__()
        self.model = model

    def embed(self, inputs: Tensor) -> Tensor:
        return self.model(inputs)

    def forward(self, batch: Batch) -> Tensor:
        return self.cross_entropy(self.embed(batch.inputs), batch)


class ScaleLearner(Learner):
    model: FrameManta | MotionManta

    def embed(self, inputs: Tensor) -> Tensor:
        return self.model(inputs).sequences

    def diagnostics(self, embedded: Tensor, classes: list[list[int]]) -> dict[str, float]:
        """Each scale's DTW score between clips of one class, as in Manta's Figure 6."""
        pairs = [pair for members in classes for pair in islice(combinations(members, 2), DTW_PAIRS_A_CLASS)]
        first, second = (F.normalize(embedded[list(side)], dim=-1) for side in zip(*pairs, strict=True))
        by_scale = (first @ second.mT).transpose(0, 1).cpu().numpy()
        return {
            f"DTW at scale {scale}": float(np.mean([time_warp(cosines)[1] for cosines in tables]))
            for scale, tables in zip(self.model.scales, by_scale, strict=True)
        }


class MantaLearner(ScaleLearner):
    model: FrameManta

    def __init__(self, model: FrameManta, options: MantaOptions) -> None:
        super().__init__()
        self.model, self.options = model, options

    def forward(self, batch: Batch) -> Tensor:
        """Eq. 14. The contrastive branch reads the projected features, beside the Mamba branch."""
        options, projected = self.options, self.model.project(self.model.encoder(batch.inputs))
        total = options.cross_entropy_weight * self.cross_entropy(self.model.align(projected).sequences, batch)
        if not options.contrastive:
            return total
        return total + hybrid_contrastive_loss(projected.mean(1), batch.labels, batch.supports, options.temperature)


def motion_similarities(sequences: Tensor) -> Tensor:
    """(2, n, n) what the default method compares: the cosine of whole clips, and their fragments' best matches."""
    fused = sequences.sum(1)
    whole = F.normalize(fused.mean(1), dim=-1)
    fragments = F.normalize(fused.unflatten(1, (FRAGMENTS, -1)).mean(2), dim=-1)
    even = torch.full_like(fragments[..., 0], 1 / FRAGMENTS)
    return torch.stack([(whole @ whole.T).float(), best_match(fragments, even, fragments, even).float()])


class MotionLearner(ScaleLearner):
    model: MotionManta

    def __init__(self, model: MotionManta) -> None:
        super().__init__()
        self.model = model

    def logits(self, embedded: Tensor, labels: Tensor, supports: int) -> Tensor:
        return class_means(motion_similarities(embedded).sum(0)[:supports, supports:], labels[:supports]).T

    def forward(self, batch: Batch) -> Tensor:
        tables = motion_similarities(self.embed(batch.inputs))
        return torch.stack([contrastive_loss(table, batch.labels) for table in tables]).sum()
