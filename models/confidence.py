"""Ridge scores to calibrated logits, and to the chance that a query belongs to any class at all.

The examples set both, each judged by the others. Where they are too few for that, cautious constants stand in.
Batched as in `ridge`.
"""

from math import exp
from typing import NamedTuple

import torch
from torch import Tensor

NEAR = 0.03  # added to every distance: below it, two files are the same for all purposes
LOG_GAINS = torch.linspace(-1, 6, 57)
GAIN_DOUBT = 0.35  # the scale of a Laplace prior on a task's log gain: most are near the usual one, and a few far off
WRONG_LABELS = 0.02  # of the examples: so that one of them does not flatten every answer
TELLING = 0.5  # of the usual gain: below it, the examples are poor at telling their classes apart
TURNED_AWAY = 0.1  # of the left-out examples, at a familiarity of one half
MOST_RISE = 0.9  # of the limit: examples from one sitting are more alike than a new query is
FEW_CLASSES = 0.6  # over their number, it lowers the limit: the nearest of few examples is further off
STEEPNESS = 6.0


class Calibration(NamedTuple):
    log_gain: float  # of the usual factor from scores to logits
    limit: float  # the `fit` below which a query is unfamiliar, where the examples cannot say
    repeats: float  # with so many examples beyond the first of each class, they have half of the say in the limit
    lone_distance: float  # stands for the distance between classes, where there is only one


class LeftOut(NamedTuple):
    """Examples, each as the others judge it. A class's only example is never among them."""

    scores: Tensor  # (..., checks, classes)
    nearest: Tensor  # (..., checks) the distance to the nearest other example
    targets: Tensor  # (checks,)


class Confidence(NamedTuple):
    gain: Tensor  # (..., 1, 1) what scores are multiplied by to give logits
    telling: Tensor  # (..., 1) from 0 to 1, how well the examples tell their classes apart
    unit: Tensor  # (..., 1) the mean distance between classes
    limits: Tensor  # (..., classes) for a query that is most like that class

    @classmethod
    def of(cls, left_out: LeftOut, between: Tensor, sizes: Tensor, usual: Calibration) -> "Confidence":
        """`between` is (...) the examples' mean distance between classes, and `sizes` (classes,) their numbers."""
        classes, repeats = len(sizes), len(left_out.targets) - len(left_out.targets.unique())
        unit = (between + NEAR if classes > 1 else torch.full_like(between, usual.lone_distance))[..., None]
        gain = _gain(left_out, usual.log_gain)
        telling = (gain / exp(usual.log_gain) / TELLING).clamp(max=1)
        limit = cautious = torch.full_like(unit, usual.limit - FEW_CLASSES / classes * (classes > 1))
        if repeats:
            conformal = fit(left_out.scores, left_out.nearest, unit).quantile(TURNED_AWAY, -1, keepdim=True)
            say = telling * repeats / (repeats + usual.repeats)
            limit = cautious + say * (conformal - cautious).clamp(max=MOST_RISE)
        return cls(gain[..., None], telling, unit, limit.where(sizes > 1, limit.minimum(cautious)))

    def familiarity(self, scores: Tensor, nearest: Tensor) -> Tensor:
        """(..., queries) from their scores, and their distances to the nearest example."""
        return (STEEPNESS * (fit(scores, nearest, self.unit) - self.limits.gather(-1, scores.argmax(-1)))).sigmoid()


def fit(scores: Tensor, nearest: Tensor, unit: Tensor) -> Tensor:
    """How well files fit their best class: by its score, and by being nearer to an example than other classes are."""
    return scores.amax(-1) - ((nearest + NEAR) / unit).log()


def _gain(left_out: LeftOut, usual: float) -> Tensor:
    """The posterior mean of its logarithm. Examples that cannot tell each other apart bring it near to nothing."""
    scores, rows = left_out.scores, torch.arange(len(left_out.targets))
    chances = torch.stack([(gain * scores).softmax(-1)[..., rows, left_out.targets] for gain in LOG_GAINS.exp()], -1)
    likelihood = ((1 - WRONG_LABELS) * chances + WRONG_LABELS / scores.shape[-1]).log().sum(-2)
    posterior = (likelihood - (LOG_GAINS - usual).abs() / GAIN_DOUBT).softmax(-1)
    return (posterior @ LOG_GAINS).exp()[..., None]
