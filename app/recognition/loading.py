"""A model by its name."""

from dataclasses import dataclass
from pathlib import Path

from app.errors import InputError
from app.features.extractor import DefaultExtractor
from app.recognition.default import DefaultMethod
from app.recognition.method import Method
from models.backbone import DEFAULT_BACKBONE
from models.device import choose_device

CHECKPOINTS = Path(__file__).parents[2] / "checkpoints"
QUALITIES = ("fast", "best")


@dataclass(frozen=True)
class ModelChoice:
    model: str = "default"
    quality: str = "fast"  # the default model's; see QUALITIES
    backbone: str = DEFAULT_BACKBONE  # the default model's
    device: str = "auto"


def load_method(choice: ModelChoice) -> Method:
    """Quick: the large networks load when they are first needed, or on `method.extractor.load()`."""
    try:
        device = choose_device(choice.device)
    except ValueError as error:
        raise InputError(str(error)) from error
    return DefaultMethod(DefaultExtractor(choice.backbone, CHECKPOINTS / "motion", device))
