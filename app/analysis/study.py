"""A classifier's answers on files whose classes are known: its own examples, each left out, or a test collection."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
import torch.nn.functional as F

from ..errors import InputError
from ..features.describer import batched
from ..media.names import is_none_of_these
from ..progress import tracked
from ..recognition.answer import Answer
from ..recognition.method import DEFAULT_SENSITIVITY, Classifier, Example
from ..recognition.prototypes import prototype_labels
from ..temporal.answers import Answerer
from .neighbours import Neighbours, neighbours

Refit = Callable[[Sequence[Example]], Classifier]

JUDGED_AT_ONCE = 16
NEAR_MISS_LEAD = 0.25  # a right answer that is ahead of the next class by less probability than this


@dataclass(frozen=True)
class HeldOut(Example):
    """A test item: a labelled file that the classifier has not learned."""


@dataclass(frozen=True)
class Outcome:
    item: Example
    answer: Answer
    prototypes_say: str

    @property
    def right(self) -> bool:
        return self.answer.label == self.item.label

    @property
    def rival(self) -> str:
        """The likeliest of the classes that the item is not in."""
        return next(label for label in self.answer.probabilities if label != self.item.label)

    @property
    def lead(self) -> float:
        """The true class's probability less its rival's: -1 is the most confident mistake."""
        return self.answer.probabilities[self.item.label] - self.answer.probabilities[self.rival]

    @property
    def near_miss(self) -> bool:
        return self.right and self.lead < NEAR_MISS_LEAD


class Study:
    """Accuracy is over the items whose class could be answered, and goes by the likeliest class."""

    def __init__(
        self,
        classifier: Classifier,
        answerer: Answerer,
        tests: Sequence[Example] | None = None,
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> None:
        """Without `tests`, each example is judged by the others."""
        if len(classifier.classes) < 2:
            raise InputError("Exploring failures needs examples of two classes or more.")
        self.classifier, self.answerer, self.sensitivity = classifier, answerer, sensitivity
        self.fit: Refit = classifier.refit
        self.has_tests = tests is not None
        self.sizes = Counter(example.label for example in classifier.examples)
        spellings = {label.casefold(): label for label in classifier.labels} | {label: label for label in self.sizes}
        self.tests = [_respelled(test, spellings) for test in tests or ()]
        self.outcomes, self.strangers = self._judge_tests() if self.has_tests else self._judge_examples()

    @property
    def items(self) -> list[Example]:
        return [*self.classifier.examples, *self.tests]

    @cached_property
    def left_out(self) -> list[Outcome]:
        """Every example, as the others judge it."""
        examples = self.classifier.examples
        answers = self.answerer.answer_left_out(self.classifier, self.judge_of, sensitivity=self.sensitivity)
        return list(map(Outcome, examples, answers, left_out_prototype_labels(examples)))

    @cached_property
    def neighbours(self) -> Neighbours:
        """Of the `items`, by the classifier's own measure."""
        return neighbours(self.classifier, [test.features for test in self.tests])

    @cached_property
    def hardest_first(self) -> list[Outcome]:
        return sorted(self.outcomes, key=lambda outcome: (outcome.right, outcome.lead))

    @property
    def mistakes(self) -> list[Outcome]:
        """The most confident first."""
        return [outcome for outcome in self.hardest_first if not outcome.right]

    def ask(self, items: Sequence[Example], classifier: Classifier | None = None) -> list[Answer]:
        """What `predict` answers for these files, from this study's examples or from another classifier's."""
        queries = [(item.item.source, item.features) for item in items]
        return self.answerer.answer(classifier or self.classifier, queries, sensitivity=self.sensitivity)

    def of_examples(self, examples: Sequence[Example], tests: Sequence[Example] | None = None) -> "Study":
        return Study(self.fit(examples), self.answerer, tests, sensitivity=self.sensitivity)

    def can_leave_out(self, example: Example) -> bool:
        return self.sizes[example.label] > 1 and not is_none_of_these(example.label)

    def judge_of(self, item: Example) -> Classifier:
        """A classifier that has not learned the item."""
        if isinstance(item, HeldOut):
            return self.classifier
        return self.fit([example for example in self.classifier.examples if example != item])

    def caveats(self) -> list[str]:
        """Plain sentences on what the accuracy leaves out, and on what flatters it."""
        notes = []
        if self.strangers:
            away = sum(stranger.answer.unknown for stranger in self.strangers)
            notes.append(
                f"Not counted: {len(self.strangers)} of no class that can be answered, "
                f"of which {away} turned away as “none of these”."
            )
        if not self.has_tests and (lone := sum(self.sizes[label] == 1 for label in self.classifier.classes)):
            notes.append(f"Not counted: {lone} whose class has no other example to be judged by.")
        groups = Counter((example.label, example.item.group) for example in self.classifier.examples)
        judged = [outcome.item for outcome in self.outcomes if outcome.item.item.group]
        if shared := sum(groups[item.label, item.item.group] > (not self.has_tests) for item in judged):
            notes.append(f"A group is shared with an example of the same class by {shared}, which inflates accuracy.")
        return notes

    def _judge_examples(self) -> tuple[list[Outcome], list[Outcome]]:
        return (
            [outcome for outcome in self.left_out if self.can_leave_out(outcome.item)],
            [outcome for outcome in self.left_out if is_none_of_these(outcome.item.label)],
        )

    def _judge_tests(self) -> tuple[list[Outcome], list[Outcome]]:
        queries = [test.features for test in self.tests]
        batches = list(batched(self.tests, JUDGED_AT_ONCE))
        answers = [
            answer for some in tracked(batches, len(batches), "Judging the test items") for answer in self.ask(some)
        ]
        outcomes = list(map(Outcome, self.tests, answers, prototype_labels(self.classifier.examples, queries)))
        return (
            [outcome for outcome in outcomes if outcome.item.label in self.classifier.classes],
            [outcome for outcome in outcomes if outcome.item.label not in self.classifier.classes],
        )


def _respelled(test: Example, spellings: dict[str, str]) -> HeldOut:
    label = spellings.get(test.label) or spellings.get(test.label.casefold(), test.label)
    return HeldOut(replace(test.item, label=label), test.features)


def left_out_prototype_labels(examples: Sequence[Example]) -> list[str]:
    """`prototype_labels` of each example without itself: only its own class's mean changes."""
    classes = list(dict.fromkeys(example.label for example in examples if not is_none_of_these(example.label)))
    vectors = torch.stack([example.features.pooled for example in examples])
    number = {label: index for index, label in enumerate(classes)}
    targets = torch.tensor([number.get(example.label, -1) for example in examples])
    member = (targets[:, None] == torch.arange(len(classes))).to(vectors.dtype)
    sums = member.T @ vectors
    own = F.cosine_similarity(member @ sums - vectors, vectors)
    own[member @ member.sum(0) < 2] = -torch.inf
    cosines = torch.where(member > 0, own[:, None], vectors @ F.normalize(sums).T)
    return [classes[index] for index in cosines.argmax(1).tolist()]
