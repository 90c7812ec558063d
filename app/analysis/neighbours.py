"""What the audits need of the similarities of all items to all examples, which are too many to hold."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..features.describer import batched
from ..features.features import Features
from ..recognition.method import Classifier

ROWS_AT_ONCE, DIAGONAL_AT_ONCE = 256, 8


class Neighbours(NamedTuple):
    """Each is (items,), and is about the other examples. A gap is how much more an example is like itself."""

    likeness: Tensor  # to the most alike
    classmates: Tensor  # the summed likeness to those of its class
    unrelated: Tensor  # the median likeness to the rest
    closest: Tensor  # the index of the one with the least gap
    least_gap: Tensor
    usual_gap: Tensor


def neighbours(classifier: Classifier, tests: Sequence[Features]) -> Neighbours:
    """The items are the examples and then the `tests`, which are of no class here."""
    examples, parts = classifier.support, []
    items, targets = [*examples, *tests], torch.cat([classifier.targets, torch.full((len(tests),), -1)])
    own = torch.cat([classifier.similarity(some, some).diagonal() for some in batched(examples, DIAGONAL_AT_ONCE)])
    for rows in torch.arange(len(items)).split(ROWS_AT_ONCE):
        similarity = classifier.similarity([items[row] for row in rows.tolist()], examples)
        similarity[rows[:, None] == torch.arange(len(examples))] = torch.nan
        is_classmate, gaps = targets[rows, None] == classifier.targets, own - similarity
        least = gaps.nan_to_num(torch.inf).min(1)
        parts.append(
            Neighbours(
                likeness=similarity.nan_to_num(-torch.inf).amax(1),
                classmates=(similarity * is_classmate).nansum(1),
                unrelated=similarity.masked_fill(is_classmate, torch.nan).nanmedian(1).values,
                closest=least.indices,
                least_gap=least.values,
                usual_gap=gaps.nanmedian(1).values,
            )
        )
    return Neighbours(*map(torch.cat, zip(*parts, strict=True)))
