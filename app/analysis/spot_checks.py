"""How much of a folder the model has right, from a few files that were drawn at random and never taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    right: int
    checked: int
    low: float
    high: float

    @classmethod
    def of(cls, rights: Sequence[bool], others: int) -> Self:
        """For the share among so many `others`: every count of them under which the checks would be no surprise."""
        from scipy.stats import hypergeom  # slow to import

        right, checked, tail = sum(rights), len(rights), (1 - CONFIDENCE) / 2
        counts = np.arange(others + 1)
        drawing = hypergeom(checked + others, right + counts, checked)
        shares = counts[(drawing.cdf(right) > tail) & (drawing.sf(right - 1) > tail)] / others
        return cls(right, checked, float(shares.min()), float(shares.max()))

    @property
    def share(self) -> float:
        return self.right / self.checked
