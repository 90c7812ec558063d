"""One model's Classifier for a visitor's examples, kept up to date with as little work as possible."""

import threading
from functools import partial

from ..errors import InputError
from ..features.features import Features
from ..media.source import Source
from ..recognition.method import Classifier, Example
from ..recognition.recogniser import Recogniser
from ..temporal.answers import Answerer
from .example_set import ExampleSet
from .messages import tracked, working

COMPARED_AT_ONCE = 100  # examples between two signs of progress


class Learner:
    def __init__(self, recogniser: Recogniser) -> None:
        self.recogniser = recogniser
        self.answerer = Answerer(
            recogniser.describer, remember=1, on_progress=partial(working, "Finding the best stretch")
        )
        self._described: dict[Source, Features] = {}
        self._fitted: tuple[object, Classifier] | None = None
        self._lock = threading.Lock()

    def classifier(self, examples: ExampleSet) -> Classifier:
        """The same object for as long as the examples and their descriptions stay the same."""
        state = examples.items, examples.descriptions
        with self._lock:
            if self._fitted is None or self._fitted[0] != state:
                self._fitted = state, self._fit(examples)
            return self._fitted[1]

    def _fit(self, examples: ExampleSet) -> Classifier:
        sources = dict.fromkeys(item.source for item in examples.items)
        known = {source: self._described[source] for source in sources if source in self._described}
        new = [source for source in sources if source not in known]
        described = tracked(self.recogniser.describer.describe(new), len(new), "Learning") if new else ()
        for source, features in zip(new, described, strict=True):
            if isinstance(features, InputError):
                raise features
            known[source] = features
        self._described = known
        support = [Example(item, known[item.source]) for item in examples.items]

        # Fitting compares the pairs that are new, so growing the set in steps costs little more and shows progress.
        stops = range(len(support) - len(new) + COMPARED_AT_ONCE, len(support), COMPARED_AT_ONCE)
        for stop in tracked(stops, len(stops), "Comparing the examples, part") if stops else ():
            if ExampleSet(items=examples.items[:stop]).can_answer:
                self.recogniser.fit(support[:stop])
        return self.recogniser.fit(support, examples.descriptions)
