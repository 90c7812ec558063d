"""How much each step of a recording is like each class: a ridge from the steps that a person has labelled."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.steps import LOOKS, Steps

NOTHING, UNKNOWN = 0, -1  # a step's label is one of these, or its class's number from 1
# Annotated recordings share a scene with the one that is scanned, so where things are tells much. Examples may not.
ANNOTATED_TRUST = {"places": 1.0, "what moves": 1.0, "headings": 1.0, "what goes which way": 1.5}
EXAMPLES_TRUST = {
    "whole picture": 2.5,
    "places": 0.5,
    "what moves": 3.75,
    "what goes which way": 0.5,
    "movement": 1.5,
    "movement, either way round": 1.5,
    "pace": 1.0,
}
AGREEMENT_FLOOR, AGREEMENT_POWER = 0.1, 2
RIDGE = 0.3
# A class weighs the square root of its number of steps. These weigh against that as examples of nothing:
USUAL_WEIGHT = 5.0  # all of a long recording's unmarked steps
NEAR_WEIGHT, NEAR_STEPS = 1.0, 5  # and again those beside a mark, which differ from it only in what is done
HALF_KNOWN_STEPS = 20  # a recording this short shows only half of what is usual; the examples stand in for the rest
SPREAD_FLOOR = 0.3  # of a cue's mean spread, added to each channel's
CONTEXT, CONTEXT_WEIGHT = (1, 3), 0.45  # steps either side
MAX_ROWS, MAX_USUAL_ROWS = 1000, 300  # neighbouring steps say nearly the same, so beyond these they are thinned


class Lesson(NamedTuple):
    steps: Steps
    labels: np.ndarray  # (steps,)


class View(NamedTuple):
    """One cue, as the ridge sees it."""

    recording: Tensor  # (steps, width)
    rows: Tensor  # (rows, width) of the steps that it learns from
    kernel: Tensor  # (rows, rows)


class Rows(NamedTuple):
    """The steps to learn from, in order."""

    indices: np.ndarray  # among all the lessons' steps, with the recording's first
    weights: Tensor
    targets: Tensor  # (rows, 1 + classes)


def scores_by_annotated(
    recording: Lesson, examples: Sequence[Lesson], annotated: Sequence[Lesson], classes: int
) -> np.ndarray:
    """(steps, 1 + classes) nothing is learned like any class. Each recording is measured against its own mean."""
    lessons = [recording, *examples, *annotated]
    rows = _rows(lessons, classes, [])
    cues = []
    for name, trust in ANNOTATED_TRUST.items():
        usual = [_usual(recording.steps, name)] * (1 + len(examples)) + [_usual(own.steps, name) for own in annotated]
        parts = (_in_context(own.steps, _unusual(own.steps, name, *u)) for own, u in zip(lessons, usual, strict=True))
        cues.append((trust, _view(parts, rows)))
    return _ridge(cues, rows._replace(targets=rows.targets - rows.weights @ rows.targets / rows.weights.sum()))


def scores_by_examples(recording: Lesson, examples: Sequence[Lesson], classes: int) -> np.ndarray:
    """(steps, 1 + classes) nothing is known of the rest, so the recording's own steps show what is usual in it."""
    lessons, is_free = [recording, *examples], recording.labels == UNKNOWN
    known = len(recording.steps) / (len(recording.steps) + HALF_KNOWN_STEPS)
    is_near = is_free & near_marks(recording.labels, NEAR_STEPS)
    rows = _rows(lessons, classes, [(is_free, USUAL_WEIGHT * known**2), (is_near, NEAR_WEIGHT)])
    stretches = _stretches(lessons, rows)
    shown = [example.steps for example in examples]
    # In one scene, looks mostly say where the subject stands; across scenes, they say what is going on.
    variety = float(_usual(recording.steps, "whole picture", shown, 1 - known)[1].sum())
    are_images = is_free.all() and all(steps.is_image for steps in shown)
    cues = []
    for name in LOOKS if are_images else EXAMPLES_TRUST:
        usual = _usual(recording.steps, name, shown, 1 - known)
        view = _view((_unusual(lesson.steps, name, *usual) for lesson in lessons), rows)
        trust = EXAMPLES_TRUST[name] * (variety + 1e-6 if name in LOOKS else 1)
        cues.append((trust * _agreement(view.kernel, stretches, rows.targets), view))
    return _ridge(cues, rows)


def near_marks(labels: np.ndarray, steps: int) -> np.ndarray:
    """Whether each step is within this many of one that is marked as a class."""
    return np.convolve(labels > NOTHING, np.ones(2 * steps + 1))[steps:-steps] > 0


def _ridge(cues: Sequence[tuple[float, View]], rows: Rows) -> np.ndarray:
    """From each cue's weight and its view."""
    ridge = torch.diag(RIDGE * sum(trust for trust, _ in cues) / rows.weights)
    dual = torch.linalg.solve(sum((trust * view.kernel for trust, view in cues), ridge), rows.targets)
    scores = torch.stack([trust * (view.recording @ (view.rows.T @ dual)) for trust, view in cues])
    return scores.sum(0).double().numpy()


def _rows(lessons: Sequence[Lesson], classes: int, unlabelled: Sequence[tuple[np.ndarray, float]]) -> Rows:
    """`unlabelled` are masks of the recording's steps that count as nothing, each with its weight."""
    labels = np.concatenate([lesson.labels for lesson in lessons])
    members = [np.flatnonzero(labels == label) for label in range(1 + classes)]
    roots = np.sqrt([len(own) for own in members])
    groups = [(own, root, MAX_ROWS * root / roots.sum()) for own, root in zip(members, roots, strict=True)]
    weights = np.zeros(len(labels), np.float32)
    for own, weight, most in (*groups, *((np.flatnonzero(mask), w, MAX_USUAL_ROWS) for mask, w in unlabelled)):
        if count := min(len(own), math.ceil(most)):
            weights[own[np.linspace(0, len(own) - 1, count).round().astype(int)]] += weight / count
    indices = np.flatnonzero(weights)
    targets = F.one_hot(torch.from_numpy(labels[indices].clip(NOTHING)), 1 + classes).float()
    return Rows(indices, torch.from_numpy(weights[indices]), targets)


def _view(parts: Iterator[Tensor], rows: Rows) -> View:
    """Of each lesson's (steps, width) in turn. Only the recording's is kept whole."""
    recording, chosen, first = next(parts), [], 0
    for part in chain([recording], parts):
        chosen.append(part[rows.indices[slice(*rows.indices.searchsorted([first, first + len(part)]))] - first])
        first += len(part)
    learned = torch.cat(chosen)
    return View(recording, learned, learned @ learned.T)


def _stretches(lessons: Sequence[Lesson], rows: Rows) -> Tensor:
    """(stretches, rows) takes the mean over each example of a class, and over each run of marked steps."""
    runs = np.cumsum(np.concatenate([np.diff(lesson.labels, prepend=UNKNOWN - 1) != 0 for lesson in lessons]))
    of_classes = np.unique(runs[rows.indices][rows.targets[:, NOTHING].numpy() == 0])
    return F.normalize(torch.from_numpy(of_classes[:, None] == runs[rows.indices]).float(), p=1)


def _agreement(kernel: Tensor, stretches: Tensor, targets: Tensor) -> float:
    """A cue counts for more the better it tells pairs of stretches of one class from other pairs."""
    pairs, labels = ~torch.eye(len(stretches), dtype=torch.bool), stretches @ targets
    alike, same = (stretches @ kernel @ stretches.T)[pairs], (labels @ labels.T)[pairs].round()
    agreement = F.cosine_similarity(alike - alike.mean(), same - same.mean(), dim=0).clamp(min=0)
    return (float(agreement) + AGREEMENT_FLOOR) ** AGREEMENT_POWER


def _usual(steps: Steps, name: str, others: Sequence[Steps] = (), their_share: float = 0) -> tuple[Tensor, Tensor]:
    """Each channel's mean and variance."""
    variance, mean = torch.var_mean(steps.cues[name].float(), 0, correction=0)
    if others:
        theirs, their_mean = torch.var_mean(torch.cat([other.cues[name] for other in others]).float(), 0, correction=0)
        variance = variance.lerp(theirs, their_share) + their_share * (1 - their_share) * (mean - their_mean).square()
        mean = mean.lerp(their_mean, their_share)
    return mean, variance


def _unusual(steps: Steps, name: str, mean: Tensor, variance: Tensor) -> Tensor:
    """Unit vectors of how each step, with its two neighbours, differs from the usual."""
    spread = variance.sqrt() + SPREAD_FLOOR * variance.mean().sqrt() + 1e-6
    alone = F.normalize((steps.cues[name] - mean) / spread)
    return F.normalize(alone[steps.shifted(-1)] + alone + alone[steps.shifted(1)])


def _in_context(steps: Steps, values: Tensor) -> Tensor:
    """Beside each step, what comes before it and what comes after."""
    sides = (torch.stack([values[steps.shifted(way * by)] for by in CONTEXT]).sum(0) for way in (-1, 1))
    return torch.cat([values, *(CONTEXT_WEIGHT * side for side in sides)], 1)
