"""A model by its name, and the settings that a saved set keeps."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from .errors import InputError
from .features.extractor import DefaultExtractor
from .media.limits import MAX_NAME_CHARACTERS
from .media.names import one_line
from .networks import BACKBONES, DEFAULT_BACKBONE, choose_device
from .papers.folder import RESULTS_FILE, find_model
from .papers.manta import TrainedManta
from .papers.method import PublishedMethod
from .papers.saml import TrainedSaml
from .recognition.default import DefaultMethod
from .recognition.method import DEFAULT_SENSITIVITY, Method
from .tree import CHECKPOINTS

QUALITIES = ("fast", "best")
SHIPPED = {"manta": "Manta, as published", "saml": "SAML, as published"}  # titles, by folder in CHECKPOINTS
DEFAULT_MODEL = "default"
BUILT_IN = {"model": (DEFAULT_MODEL, *SHIPPED), "quality": QUALITIES, "backbone": tuple(BACKBONES)}
NUMBERS = {"sensitivity": 1, "limit": 2}  # the other settings, each with its highest value
_IN_USE: WeakValueDictionary["ModelChoice", Method] = WeakValueDictionary()


@dataclass(frozen=True)
class ModelChoice:
    model: str = DEFAULT_MODEL
    quality: str = "fast"  # the default model's; see QUALITIES
    backbone: str = DEFAULT_BACKBONE  # the default model's
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.quality not in QUALITIES:
            raise InputError(f"the quality must be {' or '.join(QUALITIES)}, not {self.quality!r}")

    @property
    def reads_names(self) -> bool:
        return self.model == DEFAULT_MODEL and self.quality == "best"


@dataclass(frozen=True)
class Settings:
    """All that decides an answer, besides the examples."""

    choice: ModelChoice = ModelChoice()
    sensitivity: float = DEFAULT_SENSITIVITY
    limit: float = 0  # of an inspection's score; at 0, the examples set it

    def __post_init__(self) -> None:
        for name in NUMBERS:
            if not _is_in_range(name, value := getattr(self, name)):
                raise InputError(f"the {name} must be a number from 0 to {NUMBERS[name]}, not {value!r}")

    def changed(self, **options: Any) -> "Settings":
        """By the names of ModelChoice's fields, and of NUMBERS. None changes nothing."""
        given = {name: value for name, value in options.items() if value is not None}
        numbers = {name: given.pop(name) for name in NUMBERS if name in given}
        return replace(self, choice=replace(self.choice, **given), **numbers)

    def to_json(self) -> dict[str, Any]:
        """Without the device, which belongs to the machine; and of a model's folder, only its name."""
        choice = self.choice
        is_folder = choice.model not in BUILT_IN["model"] and Path(choice.model).is_dir()
        model = f"{Path(choice.model).resolve().name}/" if is_folder else choice.model
        return {
            "model": model,
            "quality": choice.quality,
            "backbone": choice.backbone,
            **{name: float(getattr(self, name)) for name in NUMBERS},
        }

    def restoring(self, saved: Mapping[str, Any], on_problem: Callable[[str], object], **overrides: Any) -> "Settings":
        """Only built-in choices come back, so that a stranger's file cannot start a download of its choosing."""
        restored = {}
        for name in (name for name in (*BUILT_IN, *NUMBERS) if name in saved and overrides.get(name) is None):
            value = saved[name]
            if value in BUILT_IN[name] if name in BUILT_IN else _is_in_range(name, value):
                restored[name] = value
            else:
                shown = one_line(str(value))[:MAX_NAME_CHARACTERS]
                on_problem(f"The set was saved with the {name} “{shown}”, which is not built in, and is not restored")
        return self.changed(**restored).changed(**overrides)


def _is_in_range(name: str, value: object) -> bool:
    return isinstance(value, int | float | np.floating) and 0 <= float(value) <= NUMBERS[name]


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
    if choice.model != DEFAULT_MODEL:
        folder = find_model(str(CHECKPOINTS / choice.model) if choice.model in SHIPPED else choice.model)
        if folder.kind != "motion":
            trained = TrainedManta(folder, device) if folder.kind == "manta" else TrainedSaml(folder, device)
            return PublishedMethod(
                SHIPPED.get(choice.model, folder.title), trained, DefaultExtractor(choice.backbone, motion, device)
            )
        folder.load()  # motion weights take the place of the default's; damaged ones are refused here
        motion = folder.path
    return DefaultMethod(DefaultExtractor(choice.backbone, motion, device, uses_siglip=choice.quality == "best"))


def shared_method(choice: ModelChoice) -> Method:
    """A built-in model's networks are loaded once for all who use them. A folder's may have been trained again."""
    method = _IN_USE.get(choice) or load_method(choice)
    return _IN_USE.setdefault(choice, method) if choice.model in BUILT_IN["model"] else method


def shipped_models() -> list[ShippedModel]:
    """The papers' own models that come with the app, from the records of their training. Loads no weights."""
    return [_shipped(name, json.loads((CHECKPOINTS / name / RESULTS_FILE).read_bytes())) for name in SHIPPED]


def _shipped(name: str, results: dict[str, Any]) -> ShippedModel:
    test = results["test"][0]
    accuracy = f"{test['percent']:.0f}% {test['way']}-way {test['shots']}-shot on its unseen classes"
    return ShippedModel(name, SHIPPED[name], accuracy, results["about"]["trained_on"])
