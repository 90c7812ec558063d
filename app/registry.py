"""The models that a server offers. Visitors share them, and choose among them by key: never by path or Hub id."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .errors import OnProblem
from .features.cache import Cache, default_folder
from .features.describer import Encode
from .features.features import Features
from .lens import Lens
from .loading import DEFAULT_MODEL, QUALITIES, ModelChoice, Settings, load_method, shipped_models
from .progress import report
from .recognition.default import DefaultMethod
from .recognition.method import Method
from .recognition.recogniser import Recogniser

VISITOR_CACHE_ENTRIES = 24  # besides the examples

OnDevice = Callable[[Encode, Encode], Encode]  # from a step, and the same on the CPU


@dataclass(frozen=True)
class Offer:
    model: str  # as ModelChoice has it
    title: str
    about: str
    turns_away: bool  # by itself, without examples of what to turn away


class PrivateCache(Cache[Features]):
    """One visitor's features, in memory only. It can also read those of the app's own worked examples."""

    def __init__(self, worked_examples: Cache[Features]) -> None:
        super().__init__(Features, None, memory_entries=VISITOR_CACHE_ENTRIES)
        self._worked_examples = worked_examples

    def get(self, key: str) -> Features | None:
        return super().get(key) or self._worked_examples.get(key)


class ModelRegistry:
    def __init__(self, usual: Settings, *, hosted: bool, on_device: OnDevice | None = None) -> None:
        """`on_device` wraps each step that needs the device, for hosts that lend it call by call."""
        self.usual, self.hosted, self._on_device = usual, hosted, on_device
        self._cache = Cache(Features, default_folder() / "worked-examples" if hosted else default_folder())
        self._methods: dict[ModelChoice, Method] = {}
        self._spares: dict[ModelChoice, Method] = {}  # on the CPU, where the device is lent
        self._loaded: set[ModelChoice] = set()
        self._lock = threading.Lock()
        self.offers = self._offers()

    def lens(self, settings: Settings, *, public: bool = False) -> Lens:
        """One with no examples yet. A hosted server shares the features only of files that are `public`."""
        cache = PrivateCache(self._cache) if self.hosted and not public else self._cache
        return Lens.using(settings, Recogniser(self.method(settings.choice), cache))

    def method(self, choice: ModelChoice) -> Method:
        if choice.model != DEFAULT_MODEL:
            # A trained model has one quality. It compares pairs on its device too, which a lent one does not allow.
            device = "cpu" if self._on_device else choice.device
            choice = replace(choice, quality=self.usual.choice.quality, device=device)
        with self._lock:
            if choice not in self._methods:
                method = self._methods[choice] = load_method(choice)
                if self._on_device and choice.model == DEFAULT_MODEL:
                    spare = self._spares[choice] = load_method(replace(choice, device="cpu"))
                    for (owner, name), (other, _) in zip(_device_steps(method), _device_steps(spare), strict=True):
                        setattr(owner, name, self._on_device(getattr(owner, name), getattr(other, name)))
            return self._methods[choice]

    def load(self, choice: ModelChoice) -> None:
        """Wait for the networks, and say so, unless they are there."""
        if choice not in self._loaded:
            report("Loading the model; the first use downloads it")
            for method in filter(None, (self.method(choice), self._spares.get(choice))):
                method.extractor.load()
            self._loaded.add(choice)

    def restoring(self, present: Settings, saved: Mapping[str, Any], on_problem: OnProblem) -> Settings:
        """A saved set's settings, as far as this server offers them. Its backbone is the server's own."""
        backbone = self.usual.choice.backbone
        if saved.get("backbone", backbone) != backbone:
            on_problem(
                f"The set was saved with another backbone than this server’s {backbone}, so its answers may differ"
            )
        is_usual = saved.get("model") == self.usual.to_json()["model"]
        return present.restoring(
            saved, on_problem, backbone=backbone, model=self.usual.choice.model if is_usual else None
        )

    def choices(self) -> list[ModelChoice]:
        """Everything that a visitor can pick."""
        return [
            replace(self.usual.choice, model=o.model, quality=quality) for o in self.offers for quality in QUALITIES
        ]

    def _offers(self) -> list[Offer]:
        offers, usual = [Offer(DEFAULT_MODEL, "Few-Shot Lens (default)", "", True)], self.usual.choice
        for model in shipped_models():
            offers.append(Offer(model.model, model.title, f"Trained on {model.trained_on}; {model.accuracy}.", False))
        method = self.method(usual)  # a model that cannot be had is refused now, at the start
        return (
            offers
            if any(offer.model == usual.model for offer in offers)
            else [*offers, Offer(usual.model, method.title, "", isinstance(method, DefaultMethod))]
        )


def _device_steps(method: Method) -> list[tuple[object, str]]:
    return [(method.extractor, "encode"), (method.patch_extractor, "encode"), (method.step_extractor, "encode_steps")]
