"""The score above which a picture differs from the good ones, and what counts towards it."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..features.patches import Patches, middle_picture
from ..media.footage import ArrayFootage, Footage
from ..media.reader import open_footage
from ..media.source import Source
from .differences import Recipe, score_of

NUDGE_DEGREES, NUDGE_SHARE, NUDGE_LIGHT = 5, 1 / 64, 0.85
USUAL_SPREAD, USUAL_WEIGHT = 0.15, 4  # of the logarithms of good pictures' scores; it counts as so many examples
STANDS_OUT = 3.5  # times the mean heat. No place of another cat does: it differs a little everywhere
NEAR = 1.1
LEAST_SCORE = 0.01  # a nudge leaves a black picture as it was
LEAST_FAMILIARITY = 0.1  # as a whole: less than this adds no more to the score


def nudged(source: Source) -> Footage:
    """The same part, put down again under other light."""
    picture = middle_picture(open_footage(source))
    size = picture.shape[1::-1]
    move = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), NUDGE_DEGREES * min(size) / max(size), 1)
    move[:, 2] += NUDGE_SHARE * min(size)
    moved = cv2.warpAffine(picture, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return ArrayFootage.still(cv2.convertScaleAbs(moved, alpha=NUDGE_LIGHT))


def is_copy(picture: Patches, other: Patches, nudge: float) -> bool:
    """Such as a second shot of a part that has not been moved: it cannot show how much good parts vary."""
    own, theirs = picture.features, other.features
    return own.shape == theirs.shape and score_of(1 - (own * theirs).sum(-1).float().numpy()) <= max(nudge, LEAST_SCORE)


def limit_of(left_out: Sequence[float], nudge: float, recipe: Recipe) -> float:
    """From each good picture's score against the others, and a nudged one's against itself."""
    if not left_out:
        return recipe.nudges * max(nudge, LEAST_SCORE)
    logs = np.log(np.maximum(left_out, LEAST_SCORE))
    # The spread of five scores is mostly chance.
    variance = (logs.var() * len(logs) + USUAL_WEIGHT * USUAL_SPREAD**2) / (len(logs) - 1 + USUAL_WEIGHT)
    return float(np.exp(logs.mean() + recipe.deviations * variance**0.5))


def weighed(heat: np.ndarray, limit: float, familiarity: float) -> np.ndarray:
    """Scaled so that it is over the limit if a place is and stands out, or if the picture as a whole is unfamiliar."""
    if not (score := score_of(heat)):
        return heat
    prominence = score / (STANDS_OUT * float(heat.mean()))
    by_place = min(score, limit * max(prominence, prominence**0.25))  # the root keeps most passing scores as they are
    as_a_whole = limit * (1 / max(familiarity, LEAST_FAMILIARITY) - 1) ** 0.5
    return heat * np.float32(max(by_place, as_a_whole) / score)


def lowered(limit: float, good: Sequence[float], defective: Sequence[float]) -> float:
    """The limit that misjudges the fewest of these scores. It never rises: the next defect may be a slighter one."""
    scores = np.unique([*good, *defective])
    between = (scores[1:] + scores[:-1]) / 2

    def errors(candidate: float) -> int:
        return sum(score > candidate for score in good) + sum(score <= candidate for score in defective)

    return min([limit, *between[between < limit][::-1].tolist()], key=errors)


def limit_for(false_alarms: float, good: Sequence[float], defective: Sequence[float]) -> float:
    """A limit that at most this share of the good scores is over. It stays near them, to find slighter defects too."""
    passing = sorted(good, reverse=True)[int(false_alarms * len(good))]
    return (passing + min([NEAR * passing, *(score for score in (*good, *defective) if score > passing)])) / 2
