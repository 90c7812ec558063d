"""How much of a folder the model has right, from a few files that were drawn at random and never taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    right: int
    checked: int
    low: float
    high: float

    @classmethod
    def of(cls, rights: Sequence[bool]) -> Self:
        """Clopper and Pearson's interval, which keeps its promise however few the checks."""
        from scipy.stats import binomtest  # slow to import

        interval = binomtest(sum(rights), len(rights)).proportion_ci(CONFIDENCE, "exact")
        return cls(sum(rights), len(rights), interval.low, interval.high)

    @property
    def share(self) -> float:
        return self.right / self.checked
