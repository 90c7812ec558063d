"""One person's use of a model: their files' descriptions, and the comparisons between them."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ..errors import InputError
from ..features.cache import Cache
from ..features.describer import Describer
from ..features.features import Features
from ..media.source import Item
from .method import Classifier, Example, Method


class Recogniser:
    def __init__(self, method: Method, cache: Cache[Features]) -> None:
        self.method = method
        self.describer = Describer(method.extractor, cache)
        self.similarities = method.similarities()

    def examples(self, items: Sequence[Item], report: Callable[[str], None]) -> Iterator[Example]:
        """Describe labelled files. Each that cannot be read is reported and left out; a whole class is an error."""
        empty = dict.fromkeys(item.label for item in items)
        for item, described in zip(items, self.describer.describe(item.source for item in items), strict=True):
            if isinstance(described, InputError):
                report(str(described))
            else:
                empty.pop(item.label, None)
                yield Example(item, described)
        if empty:
            raise InputError(f"no file of the class {', '.join(f'“{label}”' for label in empty)} could be read")

    def fit(self, examples: Sequence[Example], class_descriptions: Mapping[str, str] | None = None) -> Classifier:
        """Cheap once the pairs have been compared: only pairs that are new are compared here."""
        return self.method.fit(examples, self.similarities, class_descriptions or {})
