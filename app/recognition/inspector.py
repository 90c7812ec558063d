"""One class of images: whether a picture looks like the examples, and where it does not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import InputError
from ..features.describer import Describer
from ..features.features import Features
from ..features.patches import Patches
from ..media.footage import Footage
from ..media.names import is_none_of_these
from ..progress import tracked
from .answer import Answer
from .differences import GoodPictures, Recipe, heat_of, score_of
from .inspection import Inspection
from .limits import is_copy, limit_of, lowered, nudged, weighed
from .method import Classifier, Example

KEPT_EXAMPLES = 40  # good, and defective: of more, so many of the most varied are looked at closely


def can_inspect(classifier: Classifier) -> bool:
    """Clips of one class are about what happens in them."""
    return len(classifier.classes) == 1 and not any(example.features.is_clip for example in _good(classifier))


class Inspector:
    def __init__(
        self, classifier: Classifier, describer: Describer[Patches], fit: Callable[[Sequence[Example]], Classifier]
    ) -> None:
        self.describer, recipe = describer, Recipe()
        good = list(dict.fromkeys(_good(classifier)))
        kept = _most_varied(good)
        pictures = self._describe(kept)
        (self.nudged,) = describer.describe_footage([nudged(kept[0].item.source)])
        nudge = score_of(GoodPictures(pictures[:1], recipe).heat(self.nudged))
        copies = [e for at, e in enumerate(kept) if any(is_copy(pictures[at], other, nudge) for other in pictures[:at])]
        self.good = GoodPictures([p for e, p in zip(kept, pictures, strict=True) if e not in copies], recipe)
        left_out = [score_of(heat_of(distances, recipe)) for distances in self.good.left_out()]
        limit = limit_of(left_out, nudge, recipe)

        defects = _most_varied([example for example in classifier.examples if is_none_of_these(example.label)])
        heats = [self.good.heat(picture) for picture in self._describe(defects)]
        self.limit = lowered(limit, left_out, list(map(score_of, heats)))
        # Those that no place gives away may be other things, such as other cats, which the whole picture tells apart.
        pairs = zip(defects, heats, strict=True)
        uncaught = [example for example, heat in pairs if score_of(weighed(heat, self.limit, 1)) <= self.limit]
        self.whole = fit([example for example in good if example not in copies] + uncaught)
        self._heats: WeakKeyDictionary[Features, np.ndarray] = WeakKeyDictionary()  # a page asks at each new setting

    def answer(self, plain: Answer, limit: float = 0, footage: Footage | None = None) -> Answer:
        """The same query, inspected. A `limit` replaces the examples' own; `footage` is for a query with no file."""
        assert plain.features
        if (heat := self._heats.get(plain.features)) is None:
            describer, (whole,) = self.describer, self.whole.predict([plain.features])
            patches = describer.describe_footage([footage])[0] if footage else describer.describe_one(plain.source)
            heat = self._heats[plain.features] = weighed(self.good.heat(patches), self.limit, whole.familiarity)
        found = Inspection(score_of(heat), heat, limit or self.limit)
        return replace(plain, familiarity=found.familiarity, unknown=found.differs, inspection=found)

    def _describe(self, examples: Sequence[Example]) -> list[Patches]:
        described, results = [], self.describer.describe(example.item.source for example in examples)
        for result in tracked(results, len(examples), "Looking closely at the examples"):
            if isinstance(result, InputError):
                raise result
            described.append(result)
        return described


def _good(classifier: Classifier) -> list[Example]:
    return [example for example in classifier.examples if not is_none_of_these(example.label)]


def _most_varied(examples: list[Example]) -> list[Example]:
    """A greedy coreset: each is the least like those before it."""
    if len(examples) <= KEPT_EXAMPLES:
        return examples
    vectors, kept = np.stack([example.features.pooled.numpy() for example in examples]), [0]
    nearest = np.full(len(examples), -np.inf)
    while len(kept) < KEPT_EXAMPLES:
        nearest = np.maximum(nearest, vectors @ vectors[kept[-1]])
        nearest[kept] = np.inf
        kept.append(int(nearest.argmin()))
    return [examples[index] for index in kept]
