"""Kernel ridge regression over the support set, on a weighted sum of centred similarities."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

RIDGE = 0.1
SPREAD_FLOOR = 0.05  # examples that a cue cannot tell apart must not have their noise scaled up
PRIOR_SHARE = 0.2  # ridge favours small classes; this much of the class prior evens that out


class Fit(NamedTuple):
    """A query's scores are the sum over cues of (similarities - means) @ weights, plus the bias."""

    weights: Tensor  # (cues, examples, classes) the dual weights, times each cue's scale
    means: Tensor  # (cues, examples) each example's mean similarity to the support
    bias: Tensor  # (classes,)
    scales: Tensor  # (cues,) what each cue's similarity is multiplied by

    def scores(self, similarities: Tensor) -> Tensor:
        """(cues, queries, examples), NaN where missing, to (queries, classes)."""
        return ((similarities - self.means[:, None]).nan_to_num() @ self.weights).sum(0) + self.bias


def centre(kernels: Tensor) -> Tensor:
    """Centre each of (cues, n, n) over the examples that have the cue; the others become 0."""
    kernels = kernels - kernels.nanmean(1, keepdim=True)
    return (kernels - kernels.nanmean(2, keepdim=True)).nan_to_num()


def cue_scales(centred: Tensor, y: Tensor, trust: Tensor) -> Tensor:
    spread = centred.diagonal(dim1=1, dim2=2).mean(1).clamp(min=SPREAD_FLOOR)
    if len(y) > y.shape[1]:
        y = y - y.mean(0)
        off = 1 - torch.eye(len(y))
        trust = trust * F.cosine_similarity((centred * off).flatten(1), (y @ y.T * off).flatten()[None]).clamp(min=0.02)
    return trust / trust.sum() / spread


def fit(kernels: Tensor, targets: Tensor, trust: Tensor) -> Fit:
    """`kernels` is (cues, n, n), NaN where an example lacks a cue; `targets` (n,) class indices; `trust` (cues,)."""
    centred, y = centre(kernels), F.one_hot(targets).to(kernels.dtype)
    scales = cue_scales(centred, y, trust)
    fused = (scales[:, None, None] * centred).sum(0)
    dual = torch.linalg.solve(fused + RIDGE * torch.eye(len(y)), y - y.mean(0))
    has = ~kernels.diagonal(dim1=1, dim2=2).isnan()[..., None]  # (cues, n, 1)
    weights = has * (dual - (has * dual).sum(1, keepdim=True) / has.sum(1, keepdim=True))
    return Fit(scales[:, None, None] * weights, kernels.nanmean(1).nan_to_num(), PRIOR_SHARE * y.mean(0), scales)


def left_out_scores(kernels: Tensor, targets: Tensor, trust: Tensor) -> Tensor:
    """(n, classes) each example's scores from a fit without it, in closed form."""
    centred, y = centre(kernels), F.one_hot(targets).to(kernels.dtype)
    n = len(y)
    scores = torch.empty_like(y)
    folds = min(n, 5)
    for fold in range(folds):
        held = torch.arange(n) % folds == fold
        scales = cue_scales(centre(kernels[:, ~held][:, :, ~held]), y[~held], trust)
        fused = (scales[:, None, None] * centred).sum(0)
        hat = torch.linalg.solve(fused + RIDGE * torch.eye(n), fused) + 1 / n
        own = hat.diagonal()[:, None]
        prior = (y.sum(0) - y) / (n - 1)
        scores[held] = ((hat @ y - own * y) / (1 - own) - (1 - PRIOR_SHARE) * prior)[held]
    return scores
