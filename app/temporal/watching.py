"""The prediction for a window of continuous footage, in which most often nothing is happening."""

from dataclasses import replace

from ..features.features import Features
from ..media.names import is_none_of_these
from ..recognition.method import Classifier, Prediction


def judge_window(classifier: Classifier, window: Features) -> Prediction:
    """Where every example moves, a still window is no class, although it may show the examples' very scene."""
    (prediction,) = classifier.predict([window])
    if window.motion or not all(e.features.motion for e in classifier.examples if not is_none_of_these(e.label)):
        return prediction
    return replace(prediction, familiarity=0.0, unknown=True)
