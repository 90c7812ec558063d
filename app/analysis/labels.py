"""Audits of the labels: those that are likely wrong, outliers, and classes that are taken for each other."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from ..recognition.method import Example
from .study import Outcome, Study

SHARPNESS = np.geomspace(1 / 16, 8, 15)  # powers that its probabilities may need, to be as sure as it should be
WRONG_SHARES = np.geomspace(0.005, 0.3, 8)  # of the labels; each is thought as likely as the next
DOUBTFUL = 0.2  # a label with this chance of being wrong has no say when the others are judged again
ROUNDS = 2
OUTLIER_Z = 3.5  # Iglewicz and Hoaglin's cut for the modified z-score
OUTLIER_REACH = 0.75  # of the way from how classmates compare to how unrelated files do
MIN_CLASS_FOR_OUTLIERS = 4
CONFUSED_SHARE = 0.3  # guessing between two classes gets half wrong
MIN_CONFUSIONS = 3


@dataclass(frozen=True)
class Suspect:
    item: Example
    suggested: str
    probability: float  # that the label is wrong

    @property
    def sentence(self) -> str:
        return f"It is labelled “{self.item.label}”, but looks like “{self.suggested}”."


@dataclass(frozen=True)
class Outlier:
    item: Example
    typical: Example  # the most central example of its class

    @property
    def sentence(self) -> str:
        return f"It is unlike every other example, of “{self.item.label}” or of any class."


@dataclass(frozen=True)
class ConfusedPair:
    labels: tuple[str, str]
    confused: list[Example]  # those that the other class of the two suits better
    items: int

    @property
    def sentence(self) -> str:
        return (
            f"“{self.labels[0]}” and “{self.labels[1]}” can hardly be told apart: given only these two to choose from, "
            f"{len(self.confused)} of their {self.items} items go to the wrong one."
        )


def chance_mislabelled(outcomes: Sequence[Outcome], classes: Sequence[str]) -> np.ndarray:
    """(outcomes,) the posterior probability that each label is wrong.

    A label is taken to follow the classifier's probabilities, sharpened by some power, except for some share of
    labels that are any other class at random. Both unknowns are averaged over, by how well they explain all the
    labels: a hard set blames the classifier for its mistakes, and an easy one blames the labels.
    """
    logs = np.log(np.array([[o.answer.probabilities[label] for label in classes] for o in outcomes]).clip(1e-30))
    given = np.array([classes.index(outcome.item.label) for outcome in outcomes])
    fits = np.stack([log_softmax(power * logs, axis=1)[np.arange(len(given)), given] for power in SHARPNESS])
    shares = WRONG_SHARES[:, None, None]
    if_right = np.log1p(-shares) + fits  # (shares, sharpness, outcomes)
    if_wrong = np.log(shares * (-np.expm1(fits)).clip(1e-30) / (len(classes) - 1))
    either = logsumexp([if_right, if_wrong], axis=0)
    return (softmax(either.sum(2))[..., None] * np.exp(if_wrong - either)).sum((0, 1)).clip(0, 1)


def suspect_labels(study: Study) -> list[Suspect]:
    """The examples and test items whose label is more likely wrong than right, the likeliest first.

    A wrong label also casts doubt on its neighbours, so everything is judged again without the doubtful ones.
    """
    classes, examples = study.classifier.classes, study.classifier.examples
    judged = [outcome for outcome in study.left_out if study.can_leave_out(outcome.item)]
    tested = study.outcomes if study.has_tests else []
    doubted: set[Example] = set()
    for _ in range(ROUNDS):  # two wrong labels may each hide the other
        if not (new := {suspect.item for suspect in _suspects(judged, classes, above=DOUBTFUL)} - doubted):
            break
        doubted |= new
        trusted = {example.label for example in examples if example not in doubted}
        aside = [example for example in examples if example in doubted and example.label in trusted]
        calmer = study.of_examples([e for e in examples if e not in doubted or e.label not in trusted])
        queries = [*aside, *(outcome.item for outcome in tested)]
        again = dict(zip(queries, calmer.ask(queries), strict=True))
        again |= {outcome.item: outcome.answer for outcome in calmer.outcomes}
        judged, tested = (
            [replace(o, answer=again.get(o.item, o.answer)) for o in outcomes] for outcomes in (judged, tested)
        )
    return sorted([*_suspects(judged, classes), *_suspects(tested, classes)], key=lambda suspect: -suspect.probability)


def _suspects(outcomes: Sequence[Outcome], classes: Sequence[str], *, above: float = 0.5) -> list[Suspect]:
    chances = chance_mislabelled(outcomes, classes).tolist() if outcomes else []
    pairs = zip(outcomes, chances, strict=True)
    return [Suspect(o.item, o.rival, chance) for o, chance in pairs if chance > above and not o.right]


def outliers(study: Study, *, ignoring: Collection[Example] = ()) -> list[Outlier]:
    """Examples whose nearest neighbour is unusually far for their class: about as far as unrelated files are."""
    examples, targets = study.classifier.examples, study.classifier.targets.numpy()
    near = study.neighbours
    unrelated = float(near.unrelated[: len(examples)].nanmedian())
    shortfalls: dict[Outlier, tuple[float, float]] = {}  # below the class's usual likeness; that, above the unrelated
    for label in study.classifier.classes:
        (members,) = (targets == study.classifier.labels.index(label)).nonzero()
        if len(members) >= MIN_CLASS_FOR_OUTLIERS:
            likeness, typical = near.likeness[members].numpy(), examples[members[near.classmates[members].argmax()]]
            usual = np.median(likeness)
            for index, own in zip(members, likeness, strict=True):
                shortfalls[Outlier(examples[index], typical)] = usual - own, usual - unrelated
    if not shortfalls:
        return []
    spread = 1.4826 * np.median([abs(shortfall) for shortfall, _ in shortfalls.values()])
    return [
        outlier
        for outlier, (shortfall, room) in shortfalls.items()
        if shortfall > max(OUTLIER_Z * spread, OUTLIER_REACH * room) and outlier.item not in ignoring
    ]


def confused_pairs(outcomes: Sequence[Outcome], *, ignoring: Collection[Example] = ()) -> list[ConfusedPair]:
    """The worst first. A pair needs mistakes of its own: an item that goes to a third class does not make one."""
    kept = [outcome for outcome in outcomes if outcome.item not in ignoring]
    swaps = Counter(tuple(sorted((o.item.label, o.answer.label))) for o in kept if not o.right)
    pairs = []
    for first, second in (pair for pair, count in swaps.items() if count >= MIN_CONFUSIONS):
        other = {first: second, second: first}
        members = [(o.item, o.answer.probabilities) for o in kept if o.item.label in other]
        confused = [item for item, chances in members if chances[other[item.label]] >= chances[item.label]]
        if len(confused) >= CONFUSED_SHARE * len(members):
            pairs.append(ConfusedPair((first, second), confused, len(members)))
    return sorted(pairs, key=lambda pair: -len(pair.confused) / pair.items)
