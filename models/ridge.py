"""Kernel ridge regression over the support set, on a weighted sum of centred similarities.

Tensors may have leading batch dimensions, for episodes that share their labels. `y` is always (n, classes), one-hot.
A similarity is NaN where either file lacks the cue.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

SPREAD_FLOOR = 0.05  # examples that a cue cannot tell apart must not have their noise scaled up
AGREEMENT_FLOOR = 0.05
HALF_REPEATS = 4  # with this many examples beyond the first of each class, they have half of the say
FOLDS = 10
NAME_SHARPNESS = 100.0  # about SigLIP 2's own logit scale


class FusionConstants(NamedTuple):
    """The fusion's constants. A pair is the value with one example a class, then with very many."""

    trust: Tensor  # (cues,) the log of each cue's weight, before the examples have their say
    spread_power: Tensor  # (2,) a cue counts for more the further apart it puts the examples,
    agreement_power: Tensor  # () and the better that agrees with their labels
    even_share: Tensor  # (2,) the log-odds of the weight that is shared out evenly, so that no cue goes unheard
    log_ridge: Tensor  # (2,)
    size_share: Tensor  # (2,) of the class prior, for loose classes and for tight ones: without it small classes win
    name_weight: Tensor  # (2,) of a class name's cosine with a file, where the examples bear the names out
    name_doubt: Tensor  # (2,) the slope and offset from the names' log-likelihood to the belief in them


class Blend(NamedTuple):
    """What the labelled examples say of the cues."""

    scales: Tensor  # (..., cues) what each cue's similarity is multiplied by
    spread: Tensor  # (...) how far apart the examples are, by the cues that count
    name_scale: Tensor  # (...) what the names' cosines are multiplied by
    ridge: Tensor  # ()
    size_share: Tensor  # (...)


class Solution(NamedTuple):
    """With G the inverse of the blended kernel plus the ridge."""

    dual: Tensor  # (..., n, classes) G times the targets
    diagonal: Tensor  # (..., n) of G
    ridge: Tensor


class AllPairs:
    """A support set by its (..., cues, n, n) kernels."""

    def __init__(self, kernels: Tensor) -> None:
        self.kernels, self.sample = kernels, torch.arange(kernels.shape[-1])
        self.means = kernels.nanmean(-2)

    def solve(self, mix: Blend, targets: Tensor) -> Solution:
        kernel = (mix.scales[..., None, None] * centre(self.kernels)).sum(-3)
        eye, ridge = torch.eye(len(self.sample)), mix.ridge
        # Best-partner similarities can have negative eigenvalues, and one near minus the ridge would blow the fit up.
        if torch.linalg.cholesky_ex(kernel.detach() + ridge.detach() / 2 * eye).info.any():
            ridge = ridge.maximum(-2 * torch.linalg.eigvalsh(kernel.detach())[..., :1, None])
        inverse = torch.linalg.inv(kernel + ridge * eye)
        return Solution(inverse @ targets, inverse.diagonal(dim1=-2, dim2=-1), ridge)


class Vectors:
    """A support set by (n, width) vectors for each cue, whose products are its kernels. Not batched.

    Time and memory are linear in n: the kernels are formed only for a `sample`, by which the cues are weighed.
    """

    def __init__(self, vectors: Sequence[Tensor], sample: Tensor) -> None:
        self.vectors, self.sample = vectors, sample
        self.kernels = torch.stack([cue[sample] @ cue[sample].T for cue in vectors])
        self.means = torch.stack([cue @ cue.nanmean(0) for cue in vectors])

    def solve(self, mix: Blend, targets: Tensor) -> Solution:
        """By Woodbury's identity, G = (I - WWᵀ) / ridge, where W is the blended vectors, whitened."""
        cues = zip(self.vectors, mix.scales.sqrt(), strict=True)
        blended = torch.cat([_less_mean(cue, 0).nan_to_num_().mul_(scale) for cue, scale in cues], 1)
        root = torch.linalg.cholesky((blended.T @ blended).double() + mix.ridge * torch.eye(blended.shape[1]))
        white = torch.linalg.solve_triangular(root.float().T, blended, upper=True, left=False, out=blended)
        dual = targets.addmm(white, white.T @ targets, alpha=-1).div_(mix.ridge)
        return Solution(dual, (1 - white.norm(dim=1).square()) / mix.ridge, mix.ridge)


Support = AllPairs | Vectors


class Fit(NamedTuple):
    blend: Blend
    dual: Tensor  # (..., n, classes) the examples' weights
    misses: Tensor  # (..., n, 1) times its weights, by how much a fit without an example misses its label
    means: Tensor  # (..., cues, n) each example's mean similarity to the support; NaN where it lacks the cue
    name_means: Tensor  # (..., 1, classes) each name's mean cosine with the support
    bias: Tensor  # (..., 1, classes)

    def scores(self, similarities: Tensor, names: Tensor) -> Tensor:
        """(..., cues, queries, n) similarities and (..., queries, classes) name cosines to (..., queries, classes)."""
        centred = _less_mean(similarities - self.means[..., None, :], -1).nan_to_num()
        return (self.blend.scales[..., None, None] * centred).sum(-3) @ self.dual + self.name_scores(names) + self.bias

    def left_out_scores(self, y: Tensor, rows: Tensor) -> Tensor:
        """(..., rows, classes) from a ridge without each of these examples, in closed form."""
        priors = (y.sum(0) - y[rows]) / (len(y) - 1)
        fitted = y[rows] - self.misses[..., rows, :] * self.dual[..., rows, :]
        return fitted - priors + self.blend.size_share[..., None, None] * (priors - 1 / y.shape[1])

    def weights(self, dual: Tensor) -> Tensor:
        """(cues, n) what each similarity, less its mean, is multiplied by in the score of these (n,) dual weights."""
        return self.blend.scales[:, None] * _less_mean(dual.where(~self.means.isnan(), torch.nan), -1)

    def name_scores(self, names: Tensor) -> Tensor:
        return self.blend.name_scale[..., None, None] * _less_mean(names - self.name_means, -1)


def experience(y: Tensor) -> float:
    """From 0, with one example a class, toward 1: how much the examples show of what varies within a class."""
    repeats = len(y) - int(y.any(0).sum())
    return repeats / (repeats + HALF_REPEATS)


def centre(kernels: Tensor) -> Tensor:
    """Centre (..., n, n) kernels over the examples that have the cue; the others' rows become 0."""
    return _less_mean(_less_mean(kernels, -1), -2).nan_to_num()


def blend(kernels: Tensor, names: Tensor, y: Tensor, recipe: FusionConstants) -> Blend:
    """Weigh (..., cues, n, n) kernels and the (..., n, classes) cosines of the examples with the class names."""
    n, known, centred = len(y), experience(y), centre(kernels)
    present = (~kernels.diagonal(dim1=-2, dim2=-1).isnan()).sum(-1)
    spread = (centred.diagonal(dim1=-2, dim2=-1).sum(-1) / (present - 1).clamp(min=1)).clamp(min=1e-3)
    others, same = ~torch.eye(n, dtype=torch.bool), y @ y.T
    trust = recipe.trust.expand_as(spread)
    if int(y.any(0).sum()) > 1:
        # The examples' likeness to themselves would agree with any labels, so it is left out.
        pairs, ideal = (_less_mean(kernel[..., others], -1) for kernel in (centred, centre(same)))
        agreement = F.cosine_similarity(pairs, ideal, -1).clamp(min=0) + AGREEMENT_FLOOR if known else spread**0
        trust = (
            trust + _mix(recipe.spread_power, known) * spread.log() + known * recipe.agreement_power * agreement.log()
        )
    even = _mix(recipe.even_share, known).sigmoid()
    shares = (1 - even) * trust.softmax(-1) + even / trust.shape[-1]
    scales = shares / spread.clamp(min=SPREAD_FLOOR)
    within, between = mean_distances(distances(kernels, scales), y)
    tightness = (1 - within / between.clamp(min=1e-3)).clamp(0, 1)
    likelihood = ((NAME_SHARPNESS * _less_mean(names, -2)).softmax(-1) * y.shape[1] + 0.2).div(1.2).log()
    belief = (recipe.name_doubt[0] * (likelihood * y).sum((-2, -1)) + recipe.name_doubt[1]).sigmoid()
    return Blend(
        scales=scales,
        spread=(shares * spread).sum(-1),
        name_scale=belief * _mix(recipe.name_weight, known),
        ridge=_mix(recipe.log_ridge, known).exp(),
        size_share=_mix(recipe.size_share, tightness),
    )


def fit(support: Support, names: Tensor, y: Tensor, recipe: FusionConstants, mix: Blend | None = None) -> Fit:
    """The names give a first guess, and the ridge learns what that guess gets wrong."""
    mix = mix or blend(support.kernels, names[..., support.sample, :], y[support.sample], recipe)
    dual, diagonal, ridge = support.solve(mix, _unexplained(names, y, mix))
    return Fit(
        blend=mix,
        dual=dual,
        misses=ridge / (ridge * diagonal[..., None] - 1 / len(y)),  # without the intercept's 1 / n, the label leaks
        means=support.means,
        name_means=names.mean(-2, keepdim=True),
        bias=mix.size_share[..., None, None] * (y.mean(0) - 1 / y.shape[1]),
    )


def left_out_scores(support: Support, names: Tensor, y: Tensor, recipe: FusionConstants) -> Tensor:
    """(n, classes) for a few examples, where the blend too would leak the label: it comes from other folds.

    The sample must be all the examples, in order.
    """
    scores, folds = torch.empty_like(y), min(len(y), FOLDS)
    for fold in range(folds):
        held = torch.arange(len(y)) % folds == fold
        mix = blend(support.kernels[:, ~held][:, :, ~held], names[~held], y[~held], recipe)
        scores[held] = fit(support, names, y, recipe, mix).left_out_scores(y, held)
    return scores


def distances(similarities: Tensor, scales: Tensor) -> Tensor:
    """(..., cues, rows, columns) to (..., rows, columns): 1 less the blended similarity, over the cues of each pair."""
    scales = scales[..., None, None] * ~similarities.isnan()
    return 1 - (scales * similarities.nan_to_num()).sum(-3) / scales.sum(-3)


def mean_distances(apart: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """The mean of (..., n, n) distances within classes and between them; 0 where there is no such pair."""
    same = y @ y.T
    within, between = (
        (apart * pairs).sum((-2, -1)) / pairs.sum().clamp(min=1) for pairs in (same - torch.eye(len(y)), 1 - same)
    )
    return within, between


def _unexplained(names: Tensor, y: Tensor, mix: Blend) -> Tensor:
    """The labels less the names' guess, centred."""
    return _less_mean(y - mix.name_scale[..., None, None] * _less_mean(names, -1), -2)


def _less_mean(values: Tensor, dim: int) -> Tensor:
    return values - values.nanmean(dim, keepdim=True)


def _mix(pair: Tensor, share: float | Tensor) -> Tensor:
    return pair[0] + share * (pair[1] - pair[0])
