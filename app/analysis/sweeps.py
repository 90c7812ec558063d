"""Accuracy over a whole study, as its queries are disturbed or its examples' labels are spoilt."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..features.describer import Describer
from ..features.features import Features
from ..media.names import is_none_of_these
from ..media.reader import open_footage
from ..progress import tracked
from ..recognition.answer import Answer
from ..recognition.method import Example
from ..recognition.prototypes import prototype_labels
from .disturbances import DISTURBANCES, Disturbance
from .episodes import share_right
from .growth import Point, sample
from .study import Study

WRONG_LABELS = "labels"
SWEEPS = {name: disturbance.title for name, disturbance in DISTURBANCES.items()} | {WRONG_LABELS: "Wrong labels"}
WRONG_SHARES = (0.0, 0.1, 0.2, 0.3, 0.4)
LABEL_DRAWS = 5


@dataclass(frozen=True)
class Sweep:
    name: str  # one of SWEEPS
    items: int
    points: list[Point]  # by strength, or by the share of the examples' labels that is wrong


def sweeps_for(study: Study) -> list[str]:
    """Those that make sense for its items."""
    has_clips = any(outcome.item.features.is_clip for outcome in study.outcomes)
    return [name for name in SWEEPS if has_clips or name == WRONG_LABELS or not DISTURBANCES[name].needs_clip]


def sweep(study: Study, name: str, *, limit: int | None = None) -> Sweep:
    """`limit` is the most items to disturb: each is described again at every strength."""
    if name not in SWEEPS:
        raise InputError(f"there is no sweep {name!r}; there are {', '.join(SWEEPS)}")
    if name not in sweeps_for(study):
        raise InputError(f"{SWEEPS[name]} cannot be swept over these files: it needs clips")
    if name == WRONG_LABELS:
        points = [_with_wrong_labels(study, share) for share in tracked(WRONG_SHARES, len(WRONG_SHARES), SWEEPS[name])]
        return Sweep(name, len(study.outcomes), points)
    disturbance = DISTURBANCES[name]
    outcomes = [o for o in study.outcomes if o.item.features.is_clip or not disturbance.needs_clip]
    outcomes = sample(outcomes, limit, random.Random(0))
    hits = defaultdict(list)
    for outcome in tracked(outcomes, len(outcomes), SWEEPS[name]):
        item, judge, describer = outcome.item, study.judge_of(outcome.item), study.answerer.describer
        copies = [disturbed(outcome.answer, disturbance, strength, describer) for strength in disturbance.strengths]
        answers = zip(judge.predict(copies), prototype_labels(judge.examples, copies), strict=True)
        for strength, (prediction, plainly) in zip(disturbance.strengths, answers, strict=True):
            hits[strength].append((prediction.label == item.label, plainly == item.label))
    return Sweep(name, len(outcomes), [Point.of(strength, pairs) for strength, pairs in hits.items()])


def disturbed(judged: Answer, disturbance: Disturbance, strength: float, describer: Describer[Features]) -> Features:
    """Of a long clip, the stretch that was judged."""
    if judged.features and not strength:
        return judged.features
    return describer.describe_footage([disturbance.apply(open_footage(judged.source), strength)])[0]


def mislabelled(examples: Sequence[Example], share: float, rng: random.Random) -> list[Example]:
    """In the same order, with this share given another class at random. Every class keeps an example of its own."""
    last = {example.label: index for index, example in enumerate(examples) if not is_none_of_these(example.label)}
    movable = [index for index, example in enumerate(examples) if index != last.get(example.label, index)]
    spoilt = list(examples)
    for index in rng.sample(movable, min(round(share * len(examples)), len(movable))):
        label = rng.choice([label for label in last if label != examples[index].label])
        spoilt[index] = Example(replace(examples[index].item, label=label), examples[index].features)
    return spoilt


def _with_wrong_labels(study: Study, share: float) -> Point:
    """Answers are marked against the labels as they were."""
    examples, accuracies = study.classifier.examples, []
    for seed in range(LABEL_DRAWS if share else 1):
        spoilt = mislabelled(examples, share, random.Random(seed))
        if study.has_tests:
            outcomes = study.of_examples(spoilt, study.tests).outcomes
        else:
            pairs = zip(study.of_examples(spoilt).left_out, examples, strict=True)
            outcomes = [replace(outcome, item=example) for outcome, example in pairs if study.can_leave_out(example)]
        items = [outcome.item for outcome in outcomes]
        ours, plain = [o.answer.label for o in outcomes], [o.prototypes_say for o in outcomes]
        accuracies.append((share_right(ours, items), share_right(plain, items)))
    return Point.of(share, accuracies)
