"""The prediction for a window of continuous footage, in which most often nothing is happening."""

from dataclasses import replace

from ..features.features import Features
from ..recognition.method import DEFAULT_SENSITIVITY, Classifier, Prediction, is_none_of_these


def judge_window(classifier: Classifier, window: Features, *, sensitivity: float = DEFAULT_SENSITIVITY) -> Prediction:
    """Where every example moves, a still window is no class, although it may show the examples' very scene."""
    (prediction,) = classifier.predict([window], sensitivity=sensitivity)
    if window.motion or not all(e.features.motion for e in classifier.examples if not is_none_of_these(e.label)):
        return prediction
    return replace(prediction, familiarity=0.0, unknown=sensitivity > 0)
