"""Kernel ridge regression over the support set, on a weighted sum of centred similarities.

Tensors may have leading batch dimensions, for episodes that share their labels. `y` is always (n, classes), one-hot.
A similarity is NaN where either file lacks the cue.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

SPREAD_FLOOR = 0.05  # examples that a cue cannot tell apart must not have their noise scaled up
AGREEMENT_FLOOR = 0.05
HALF_REPEATS = 4  # with this many examples beyond the first of each class, they have half of the say
FOLDS, FOLDS_IF_MANY, MANY = 10, 2, 200  # half of many examples say all there is to say of the cues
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


class Fit(NamedTuple):
    blend: Blend
    weights: Tensor  # (..., cues, n, classes) the dual weights, times each cue's scale
    means: Tensor  # (..., cues, n) each example's mean similarity to the support
    name_means: Tensor  # (..., 1, classes) each name's mean cosine with the support
    bias: Tensor  # (..., 1, classes)

    def scores(self, similarities: Tensor, names: Tensor) -> Tensor:
        """(..., cues, queries, n) similarities and (..., queries, classes) name cosines to (..., queries, classes)."""
        by_examples = ((similarities - self.means[..., None, :]).nan_to_num() @ self.weights).sum(-3)
        return by_examples + self.name_scores(names) + self.bias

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


def fit(kernels: Tensor, names: Tensor, y: Tensor, recipe: FusionConstants) -> Fit:
    """The names give a first guess, and the ridge learns what that guess gets wrong."""
    mix = blend(kernels, names, y, recipe)
    inverse, _ = _inverse(centre(kernels), mix)
    dual = (inverse @ (_less_mean(y, 0) - _guess(names, mix)))[..., None, :, :]
    has = ~kernels.diagonal(dim1=-2, dim2=-1).isnan()[..., None]  # (..., cues, n, 1)
    weights = has * (dual - (has * dual).sum(-2, keepdim=True) / has.sum(-2, keepdim=True).clamp(min=1))
    return Fit(
        blend=mix,
        weights=mix.scales[..., None, None] * weights,
        means=kernels.nanmean(-2).nan_to_num(),
        name_means=names.mean(-2, keepdim=True),
        bias=mix.size_share[..., None, None] * (y.mean(0) - 1 / y.shape[1]),
    )


def left_out_scores(kernels: Tensor, names: Tensor, y: Tensor, recipe: FusionConstants) -> Tensor:
    """(n, classes) each example's scores from a fit without it, in closed form. Not batched.

    The hat matrix includes the intercept, and the blend comes from other folds: either would leak the label.
    """
    n, centred, scores = len(y), centre(kernels), torch.empty_like(y)
    priors = (y.sum(0) - y) / (n - 1)
    folds = FOLDS_IF_MANY if n > MANY else min(n, FOLDS)
    for fold in range(folds):
        held = torch.arange(n) % folds == fold
        mix = blend(kernels[:, ~held][:, :, ~held], names[~held], y[~held], recipe)
        guess = _guess(names, mix)
        inverse, ridge = _inverse(centred, mix)
        hat = (torch.eye(n) - ridge * inverse + 1 / n)[held]
        own = hat[:, held].diagonal()[:, None]
        fitted = guess[held] + (hat @ (y - guess) - own * (y - guess)[held]) / (1 - own)
        scores[held] = fitted - priors[held] + mix.size_share * (priors[held] - 1 / y.shape[1])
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


def _inverse(centred: Tensor, mix: Blend) -> tuple[Tensor, Tensor]:
    """The inverse of the blended kernel plus a ridge, and that ridge."""
    kernel, eye, ridge = (mix.scales[..., None, None] * centred).sum(-3), torch.eye(centred.shape[-1]), mix.ridge
    # Best-partner similarities can have negative eigenvalues, and one near minus the ridge would blow the fit up.
    if torch.linalg.cholesky_ex(kernel.detach() + ridge.detach() / 2 * eye).info.any():
        ridge = ridge.maximum(-2 * torch.linalg.eigvalsh(kernel.detach())[..., :1, None])
    return torch.linalg.inv(kernel + ridge * eye), ridge


def _guess(names: Tensor, mix: Blend) -> Tensor:
    return mix.name_scale[..., None, None] * _less_mean(_less_mean(names, -2), -1)


def _less_mean(values: Tensor, dim: int) -> Tensor:
    return values - values.nanmean(dim, keepdim=True)


def _mix(pair: Tensor, share: float | Tensor) -> Tensor:
    return pair[0] + share * (pair[1] - pair[0])
