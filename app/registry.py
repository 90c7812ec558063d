"""A model by its name."""

import json
from dataclasses import dataclass
from typing import Any

from .errors import InputError
from .features.extractor import DefaultExtractor
from .networks import DEFAULT_BACKBONE, choose_device
from .papers.folder import RESULTS_FILE, find_model
from .papers.manta import TrainedManta
from .papers.method import PublishedMethod
from .papers.saml import TrainedSaml
from .recognition.default import DefaultMethod
from .recognition.method import Method
from .tree import CHECKPOINTS

QUALITIES = ("fast", "best")
SHIPPED = {"manta": "Manta, as published", "saml": "SAML, as published"}  # titles, by folder in CHECKPOINTS


@dataclass(frozen=True)
class ModelChoice:
    model: str = "default"
    quality: str = "fast"  # the default model's; see QUALITIES
    backbone: str = DEFAULT_BACKBONE  # the default model's
    device: str = "auto"


@dataclass(frozen=True)
class ShippedModel:
    model: str  # as ModelChoice has it
    title: str
    accuracy: str  # as measured when it was trained, in a few words
    trained_on: str


def load_method(choice: ModelChoice) -> Method:
    """Quick: the large networks load when they are first needed, or on `method.extractor.load()`."""
    try:
        device = choose_device(choice.device)
    except ValueError as error:
        raise InputError(str(error)) from error
    motion = CHECKPOINTS / "motion"
    if choice.model != "default":
        folder = find_model(str(CHECKPOINTS / choice.model) if choice.model in SHIPPED else choice.model)
        if folder.kind != "motion":
            trained = TrainedManta(folder, device) if folder.kind == "manta" else TrainedSaml(folder, device)
            return PublishedMethod(SHIPPED.get(choice.model, folder.title), trained)
        folder.load()  # motion weights take the place of the default's; damaged ones are refused here
        motion = folder.path
    return DefaultMethod(DefaultExtractor(choice.backbone, motion, device, uses_siglip=choice.quality == "best"))


def shipped_models() -> list[ShippedModel]:
    """The papers' own models that come with the app, from the records of their training. Loads no weights."""
    return [_shipped(name, json.loads((CHECKPOINTS / name / RESULTS_FILE).read_bytes())) for name in SHIPPED]


def _shipped(name: str, results: dict[str, Any]) -> ShippedModel:
    test = results["test"][0]
    accuracy = f"{test['percent']:.0f}% {test['way']}-way {test['shots']}-shot on its unseen classes"
    return ShippedModel(name, SHIPPED[name], accuracy, results["about"]["trained_on"])
