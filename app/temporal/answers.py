"""A file's answer. A clip that holds more than the examples do is judged by its best stretch."""

import functools
from bisect import bisect_left
from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ..collections.labelled import latest_of_each_class
from ..features.features import Features
from ..features.sequencer import Sequencer
from ..features.shots import find_shots
from ..media.reader import open_footage
from ..media.source import Source, Trim
from ..networks import ridge
from ..recognition.answer import Answer
from ..recognition.method import DEFAULT_SENSITIVITY, Classifier, Example
from ..recognition.recogniser import Recogniser
from .scan import Scanner
from .watching import clip_seconds, judge_window

# A clip is parted at its cuts from so many times the typical example, and scanned from so many times the longest.
IN_ONE_SCENE, ACROSS_SCENES = (1.75, 2.5), (1.25, 5.0)
MAX_STRETCHES = 8
RIVALS = 3  # of each stretch's likeliest classes, whose examples it is set against
RIDGE, USUAL_WEIGHT, STRENGTH_WEIGHT = 0.3, 0.5, 0.15
EXAMPLES_A_CLASS = 5


class Answerer:
    """The one way from a described query to its Answer, for predicting and for measuring alike."""

    def __init__(self, recogniser: Recogniser, *, remember: int | None) -> None:
        """It keeps the stretches of the last `remember` long queries, or with None of all, for other classifiers."""
        describer = self.describer = recogniser.describer
        sequencer, keep = recogniser.sequencer, functools.lru_cache(remember)
        # Features go by content, so with those of the whole in the key, a file that has changed is read again.
        self._shots = keep(lambda source, whole: find_shots(open_footage(source)))
        self._described = keep(lambda source, whole, trims: [describer.describe_one(source.part(t)) for t in trims])
        # A page asks again at each change of a setting.
        self._found = functools.lru_cache(1)(lambda source, whole, classifier: _scan(sequencer, classifier, source))

    def answer(
        self,
        classifier: Classifier,
        queries: Sequence[tuple[Source, Features]],
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
        whole: bool = False,
    ) -> list[Answer]:
        """Each query on its own. Judging even long clips `whole` is quick, but is not what `predict` answers."""
        predictions = classifier.predict([features for _, features in queries], sensitivity=sensitivity)
        answers = [Answer.of(said, classifier, *query) for query, said in zip(queries, predictions, strict=True)]
        seconds = [] if whole else clip_seconds(classifier.examples)
        return [
            answer
            if answer.features in classifier.support
            else self._by_best_stretch(answer, seconds, lambda: classifier, sensitivity)
            for answer in answers
        ]

    def answer_left_out(
        self,
        classifier: Classifier,
        without: Callable[[Example], Classifier],
        *,
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> list[Answer]:
        """Each example, as the others would answer it. `without` is called only for those that are long among them."""
        answers, seconds = [], clip_seconds(classifier.examples)
        for example, said in zip(classifier.examples, classifier.leave_one_out(sensitivity=sensitivity), strict=True):
            whole, others = Answer.of(said, classifier, example.item.source, example.features), seconds.copy()
            for own in clip_seconds([example]):
                others.pop(bisect_left(others, own))
            answers.append(self._by_best_stretch(whole, others, functools.partial(without, example), sensitivity))
        return answers

    def _by_best_stretch(
        self, whole: Answer, seconds: Sequence[float], judge: Callable[[], Classifier], sensitivity: float
    ) -> Answer:
        """`seconds` are the examples' lengths. A very long clip is scanned, and a longish one is parted at its cuts."""
        source, features = whole.source, whole.features
        assert features
        if not seconds:
            return whole
        cuts_from, scan_from = IN_ONE_SCENE if features.unbroken else ACROSS_SCENES
        is_longish = features.duration_seconds > cuts_from * seconds[len(seconds) // 2]
        is_scanned = features.duration_seconds > scan_from * seconds[-1]
        if not (is_scanned or (is_longish and self._shots(source, features)[1:])):
            return whole
        classifier = judge()
        found = self._found(source, features, classifier) if is_scanned else self._shots(source, features)
        trims = tuple(sorted(found, key=lambda trim: trim[0] - trim[1])[:MAX_STRETCHES])
        if not trims:
            return whole
        stretches = self._described(source, features, trims)
        # A stretch that is briefer than any example shows only that much of an action.
        fullness = torch.tensor([min(1, stretch.duration_seconds / seconds[0]) for stretch in stretches])
        best = int((fullness * _promise(classifier, stretches)).argmax())
        (said,), part = classifier.predict([stretches[best]], sensitivity=sensitivity), source.part(trims[best])
        return Answer.of(said, classifier, part, stretches[best], part.trim)


def _scan(sequencer: Sequencer, classifier: Classifier, source: Source) -> list[Trim]:
    items = latest_of_each_class((example.item for example in classifier.examples), EXAMPLES_A_CLASS)
    return [segment.trim for segment in Scanner(sequencer, items).scan(source, DEFAULT_SENSITIVITY).segments]


def _promise(classifier: Classifier, stretches: Sequence[Features]) -> Tensor:
    """Each stretch's score for its class in a ridge that, as in a scan, takes them all as weak examples of nothing."""
    said = [judge_window(classifier, stretch) for stretch in stretches]
    labels = list(dict.fromkeys(label for one in said for label in list(one.probabilities)[:RIVALS]))
    examples = latest_of_each_class((e for e in classifier.examples if e.label in labels), EXAMPLES_A_CLASS)
    files = [*(example.features for example in examples), *stretches]
    kernel = ridge.centre(classifier.similarity(files, files).nan_to_num())
    lengths = kernel.diagonal().clamp(min=1e-4).sqrt()
    kernel = kernel / lengths / lengths[:, None]
    targets = F.pad(F.one_hot(torch.tensor([labels.index(e.label) for e in examples])), (0, 0, 0, len(stretches)))
    weights = torch.tensor([1.0] * len(examples) + [USUAL_WEIGHT] * len(stretches))
    scores = kernel[len(examples) :] @ torch.linalg.solve(kernel + torch.diag(RIDGE / weights), targets.float())
    own = torch.stack([row[labels.index(one.label)] for row, one in zip(scores, said, strict=True)]).clamp(min=0)
    strength = torch.tensor([one.strength for one in said])
    return own * (strength > 0) + STRENGTH_WEIGHT * strength
