"""Ridge scores to calibrated logits, and to the chance that a query belongs to any class at all.

Both are linear in a few signs of how hard the task is, most of them ratios of distances within the support set, so that
they carry over to other data, numbers of classes and backbones. Batched as in `ridge`.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .ridge import Blend, distances, experience, mean_distances

NEAR = 0.03  # added to every distance: below it, two files are the same for all purposes
SIGNS = (
    "constant",
    "classes",
    "spread",
    "unevenness",
    "looseness",
    "top score",
    "lead",
    "nearest",
    "all",
    "names",
    "few",
)
TURNED_AWAY = 0.08  # of good queries, at a familiarity of one half
SHARPENINGS = torch.logspace(-2, 4, 49, base=2)
WEIGHTS = 2 * len(SIGNS)  # each sign's weight with one example a class, then what experience adds to it


class Calibration(NamedTuple):
    """Weights of the SIGNS."""

    gain: Tensor  # to the log of the factor between scores and logits
    familiarity: Tensor  # to log-odds; 0 is where about one in ten good queries is turned away
    one_class: Tensor  # the same, where there is no other class to measure distances against


class Spacing(NamedTuple):
    """How the examples lie among themselves. Each tensor is (..., 1)."""

    known: float  # their `experience`
    unit: Tensor  # the mean distance between classes
    within: Tensor  # that within them
    unevenness: Tensor  # of the distances between classes

    @classmethod
    def of(cls, kernels: Tensor, y: Tensor, mix: Blend) -> "Spacing":
        support = distances(kernels, mix.scales) + NEAR
        within, between = (mean[..., None].clamp(min=NEAR) for mean in mean_distances(support, y))
        unit = between if y.shape[1] > 1 else torch.ones_like(between)
        _, unevenness = mean_distances((support / unit[..., None] - 1).abs(), y)
        return cls(experience(y), unit, within, unevenness[..., None])


def signs(scores: Tensor, query_distances: Tensor, spacing: Spacing, mix: Blend) -> Tensor:
    """(..., queries, WEIGHTS) from (..., queries, classes) scores and (..., queries, n) distances, NaN to skip one."""
    (known, unit, within, unevenness), classes = spacing, scores.shape[-1]
    floor = -1.5 if classes > 1 else -torch.inf  # ratios beyond those that the weights were chosen on count no further
    best, second = F.pad(scores, (0, 1), value=-1).topk(2).values.unbind(-1)
    apart = (query_distances + NEAR) / unit[..., None]
    columns: list[float | Tensor] = [
        1,
        1 / classes,
        unit.log(),
        3 * unevenness.clamp(max=0.4),
        (within / unit).log().clamp(min=floor) * (known > 0),
        3 * best.clamp(max=0.6) * (classes > 1),
        3 * (best - second).clamp(max=0.6) * (classes > 1),
        apart.nan_to_num(torch.inf).amin(-1).log().clamp(min=floor),
        apart.nanmean(-1).log().clamp(min=floor / 3),
        mix.name_scale[..., None] / 10 * (classes > 1),
        4 * known * (1 - known),  # the distances within classes rest on only a few pairs
    ]
    plain = torch.stack([column + torch.zeros_like(best) for column in columns], -1)
    return torch.cat([plain, known * plain], -1)


def gain(evidence: Tensor, calibration: Calibration) -> Tensor:
    """(..., queries) what each query's scores are multiplied by to give logits."""
    return (evidence @ calibration.gain).exp()


def familiarity_logit(evidence: Tensor, classes: int, calibration: Calibration) -> Tensor:
    return evidence @ (calibration.familiarity if classes > 1 else calibration.one_class)


def corrected(calibration: Calibration, evidence: Tensor, scores: Tensor, targets: Tensor) -> Calibration:
    """With the constants that suit many left-out examples: the weights were chosen on tasks of a few classes.

    Examples are often more like each other than a new query is, so they never make it turn more queries away.
    """
    logits = gain(evidence, calibration)[:, None] * scores
    doubt = 1 / len(targets)  # if every example is right, the likeliest gain would be endless
    losses = torch.stack([F.cross_entropy(times * logits, targets, label_smoothing=doubt) for times in SHARPENINGS])
    shortfall = -familiarity_logit(evidence, scores.shape[1], calibration).quantile(TURNED_AWAY)
    constant = torch.eye(WEIGHTS)[SIGNS.index("constant")]
    return calibration._replace(
        gain=calibration.gain + constant * SHARPENINGS[losses.argmin()].log(),
        familiarity=calibration.familiarity + constant * shortfall.clamp(min=0),
    )
