"""The chance of each class at each step of a recording: its scores, smoothed by how classes follow one another."""

import math
from collections.abc import Sequence

import numpy as np

from .scores import NOTHING, UNKNOWN, Lesson, near_marks, scores_by_annotated, scores_by_examples

SHARPNESS = 10.0  # from scores to logits, where annotated recordings show what nothing is like
# Otherwise a step must pass a bar: the sum of these shares of its class's noise, the best score, and its class's best.
BAR_NOISE, BAR_BEST, BAR_OWN = 1.0, 0.05, 0.22
BAR_LEAST = 0.08
BAR_LOGIT = 4.5
BLURRED_STEPS = 2  # this near to a mark, a step is partly the mark itself
IDLE_SHARE, STILL_SPEED = 0.15, 0.02
SENSITIVITY_SLOPE = 1.5
# The log-odds against a change of class: one that annotated recordings show, one that they do not, and without any.
SHOWN_CHANGE, OTHER_CHANGE, ANY_CHANGE = 4.0, 10.0, 4.0
NEVER = 100.0


def chances_of(
    recording: Lesson, examples: Sequence[Lesson], annotated: Sequence[Lesson], classes: int, sensitivity: float
) -> np.ndarray:
    """(steps, 1 + classes) of nothing and of each class. A marked step is certain."""
    labels, is_marked = recording.labels, recording.labels != UNKNOWN
    taught = np.concatenate([lesson.labels for lesson in (recording, *examples, *annotated)])
    certain = np.eye(1 + classes)[labels.clip(NOTHING)]
    if is_marked.all() or not (taught > NOTHING).any():
        return certain
    costs = np.full((1 + classes,) * 2, OTHER_CHANGE if annotated else ANY_CHANGE)
    for lesson in annotated:
        costs[lesson.labels[:-1], lesson.labels[1:]] = SHOWN_CHANGE
    np.fill_diagonal(costs, 0)

    if annotated:
        logits = SHARPNESS * scores_by_annotated(recording, examples, annotated, classes)
    else:
        logits = _against_bar(scores_by_examples(recording, examples, classes), labels)
        logits[:, 1:] = np.minimum(logits[:, 1:], logits[:, 1:] * _liveliness([recording, *examples], taught, classes))
    logits -= NEVER * ~np.isin(np.arange(1 + classes), taught if annotated else np.append(taught, NOTHING))
    logits[:, NOTHING] += SENSITIVITY_SLOPE * math.log(max(sensitivity, 1e-12) / max(1 - sensitivity, 1e-12))
    evidence = np.exp((logits - logits.max(1, keepdims=True)).clip(-NEVER))
    # Where no order is known, a mark's end says that its class ends there, so going on with it costs a change.
    evidence[is_marked] = certain[is_marked] if annotated else np.eye(1 + classes)[NOTHING]
    return np.where(is_marked[:, None], certain, _smoothed(evidence, np.exp(-costs), recording.steps.opens_shot))


def _against_bar(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logits. How high a repeat can score depends on how alike things are, so the bar goes by the scores themselves."""
    is_far = ~near_marks(labels, BLURRED_STEPS)
    free = scores[is_far, 1:] if is_far.any() else scores[:, 1:]
    base = min(float(np.median(free)), 0)
    noise, best = np.sqrt(2 * np.square((free - base).clip(max=0)).mean(0)), free.max() - base
    bars = BAR_NOISE * noise.clip(max=best / 3) + BAR_BEST * best + BAR_OWN * (free.max(0) - base)
    return BAR_LOGIT * np.insert((scores[:, 1:] - base) / bars.clip(BAR_LEAST), NOTHING, 1, axis=1)


def _liveliness(lessons: Sequence[Lesson], labels: np.ndarray, classes: int) -> np.ndarray:
    """(steps, classes) of the first lesson: below 1 where it is far stiller than a class's examples mostly are."""
    speeds = np.concatenate([lesson.steps.speeds for lesson in lessons])
    slow = np.array(
        [np.percentile(speeds[labels == label], 25) if label in labels else 0 for label in range(1, 1 + classes)]
    )
    return (lessons[0].steps.speeds[:, None] + STILL_SPEED) / (IDLE_SHARE * slow + STILL_SPEED)


def _smoothed(evidence: np.ndarray, changes: np.ndarray, opens_shot: np.ndarray) -> np.ndarray:
    """Each step's chances given all the steps of its shot, by a hidden Markov model's forward and backward passes."""
    before, after, within = np.ones_like(evidence), np.ones_like(evidence), np.flatnonzero(~opens_shot)
    for step in within:
        before[step] = _unit(before[step - 1] * evidence[step - 1]) @ changes
    for step in within[::-1]:
        after[step - 1] = changes @ _unit(after[step] * evidence[step])
    return _unit(before * evidence * after)


def _unit(odds: np.ndarray) -> np.ndarray:
    return odds / odds.sum(-1, keepdims=True)
