"""The prediction for a window of continuous footage, in which most often nothing is happening."""

from collections.abc import Iterable
from dataclasses import replace

from ..features.features import Features
from ..media.names import is_none_of_these
from ..recognition.method import Classifier, Example, Prediction


def clip_seconds(examples: Iterable[Example]) -> list[float]:
    """How long those last that are clips of a class, the shortest first."""
    return sorted(e.features.duration_seconds for e in examples if e.features.is_clip and not is_none_of_these(e.label))


def judge_window(classifier: Classifier, window: Features) -> Prediction:
    """Where every example moves, a still window is no class, although it may show the examples' very scene."""
    (prediction,) = classifier.predict([window])
    if window.motion or not all(e.features.motion for e in classifier.examples if not is_none_of_these(e.label)):
        return prediction
    return replace(prediction, familiarity=0.0, unknown=True)
