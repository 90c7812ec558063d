"""A large set's regions as histograms over a vocabulary of its own regions (a soft bag of visual words).

Making one costs as much as matching nine pairs of files, and two are then compared by one product.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary, WeakValueDictionary

import torch
from torch import Tensor

from ..features.features import Regions
from ..networks import products
from ..progress import tracked

DONORS, WORDS_EACH = 128, 8  # the files that give the words
SHARPNESS = 20.0  # of the softmax over a region's cosines with the words

_IN_USE: WeakValueDictionary[bytes, "Vocabulary"] = WeakValueDictionary()


class Vocabulary:
    def __init__(self, words: Tensor) -> None:
        self.words = words
        self._histograms: WeakKeyDictionary[Regions, Tensor] = WeakKeyDictionary()

    @classmethod
    def of(cls, region_sets: Sequence[Regions]) -> "Vocabulary":
        """The donors are drawn by lots that go with the files, so one file more or less seldom changes the words."""
        donors = sorted(region_sets, key=lambda regions: float(regions.pooled[0]) * 1e4 % 1)[:DONORS]
        words = torch.cat([d.features[:: max(1, len(d.features) // WORDS_EACH)] for d in donors]).float()
        return _IN_USE.setdefault(words.numpy().tobytes(), cls(words))

    def prepare(self, region_sets: Sequence[Regions]) -> None:
        """Make the histograms that are missing, with progress."""
        if new := [regions for regions in region_sets if regions not in self._histograms]:
            for regions in tracked(new, len(new), "Comparing"):
                self.histogram(regions)

    def histogram(self, regions: Regions) -> Tensor:
        """(words,) its square root, which is a unit vector."""
        if regions not in self._histograms:
            self._histograms[regions] = (regions.attention @ self._votes(regions)).sqrt()
        return self._histograms[regions]

    def contributions(self, regions: Regions, other: Regions) -> Tensor:
        """(regions,) the product of two histograms, each word's part shared among the regions that voted for it."""
        return regions.attention * (self._votes(regions) @ (self.histogram(other) / self.histogram(regions)))

    def _votes(self, regions: Regions) -> Tensor:
        """(regions, words)"""
        return products(regions.features.float() * SHARPNESS, self.words).softmax(1)
