"""One person's use of a model: their files' features, and the comparisons between them."""

from collections.abc import Callable, Mapping, Sequence

from ..errors import InputError
from ..features.cache import Cache
from ..features.describer import Describer
from ..features.features import Features
from ..features.patches import Patches
from ..features.sequencer import Sequencer
from ..media.source import Item, Source
from ..progress import tracked
from .inspector import KEPT_EXAMPLES, Inspector, can_inspect
from .method import Classifier, Example, Method, Task
from .similarities import Similarities


class Recogniser:
    def __init__(self, method: Method, cache: Cache[Features]) -> None:
        self.method = method
        self.describer = Describer(method.extractor, cache)
        self.sequencer = Sequencer(method.step_extractor, cache.folder)
        self.similarities = Similarities()
        patches = Cache(Patches, cache.folder, memory_entries=KEPT_EXAMPLES)
        self.patch_describer = method.patch_extractor and Describer(method.patch_extractor, patches)

    def examples(
        self, items: Sequence[Item], on_problem: Callable[[str], object], known: Mapping[Source, Features] | None = None
    ) -> list[Example]:
        """Describe labelled files, unless `known`. One that cannot be read is left out; a whole class is an error."""
        features = dict(known or {})
        new = [source for source in dict.fromkeys(item.source for item in items) if source not in features]
        results = tracked(self.describer.describe(new), len(new), "Reading the files") if new else ()
        for source, result in zip(new, results, strict=True):
            if isinstance(result, InputError):
                on_problem(str(result))
            else:
                features[source] = result
        examples = [Example(item, features[item.source]) for item in items if item.source in features]
        read = {example.label for example in examples}
        if empty := [label for label in dict.fromkeys(item.label for item in items) if label not in read]:
            raise InputError(f"no file of the class {', '.join(f'“{label}”' for label in empty)} could be read")
        return examples

    def fit(self, examples: Sequence[Example], class_descriptions: Mapping[str, str] | None = None) -> Classifier:
        """Cheap once the pairs have been compared: only pairs that are new are compared here."""
        return self.method.fit(examples, self.similarities, self.describer.cache, class_descriptions or {})

    def compare_ahead(self, tasks: Sequence[Task]) -> None:
        self.method.compare_ahead(tasks, self.similarities)

    def inspects(self, classifier: Classifier) -> bool:
        return self.patch_describer is not None and can_inspect(classifier)

    def inspector(self, classifier: Classifier) -> Inspector | None:
        """For one class of images. It looks at the examples again, more closely."""
        if not (self.patch_describer and can_inspect(classifier)):
            return None
        return Inspector(classifier, self.patch_describer, self.fit)
