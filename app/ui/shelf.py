"""The models that a server offers. Visitors share them, and choose among them by key: never by path or Hub id."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..features.cache import Cache, default_folder
from ..features.describer import Encode
from ..features.features import Features
from ..recognition.method import Method
from ..registry import QUALITIES, ModelChoice, load_method, shipped_models
from .messages import working

DEFAULT_MODEL = ModelChoice().model
VISITOR_CACHE_ENTRIES = 24  # besides the examples


@dataclass(frozen=True)
class Offer:
    model: str  # as ModelChoice has it
    title: str
    about: str


class PrivateCache(Cache[Features]):
    """One visitor's descriptions, in memory only. It can also read those of the app's own worked examples."""

    def __init__(self, worked_examples: Cache[Features]) -> None:
        super().__init__(Features, None, memory_entries=VISITOR_CACHE_ENTRIES)
        self._worked_examples = worked_examples

    def get(self, key: str) -> Features | None:
        return super().get(key) or self._worked_examples.get(key)


class Shelf:
    def __init__(
        self, usual: ModelChoice, *, hosted: bool, on_device: Callable[[Encode], Encode] | None = None
    ) -> None:
        """`on_device` wraps the one step that needs the device, for hosts that lend it call by call."""
        self.usual, self.hosted, self._on_device = usual, hosted, on_device
        self.cache = Cache(Features, default_folder() / "worked-examples" if hosted else default_folder())
        self._methods: dict[ModelChoice, Method] = {}
        self._loaded: set[ModelChoice] = set()
        self._lock = threading.Lock()
        self.offers = self._offers()

    def cache_for_visitor(self) -> Cache:
        return PrivateCache(self.cache) if self.hosted else self.cache

    def method(self, choice: ModelChoice) -> Method:
        if choice.model != DEFAULT_MODEL:
            # A trained model has one quality. It compares pairs on its device too, which a lent one does not allow.
            choice = replace(choice, quality=self.usual.quality, device="cpu" if self._on_device else choice.device)
        with self._lock:
            if choice not in self._methods:
                method = self._methods[choice] = load_method(choice)
                if self._on_device and choice.model == DEFAULT_MODEL:
                    method.extractor.encode = self._on_device(method.extractor.encode)  # type: ignore[method-assign, assignment]
            return self._methods[choice]

    def load(self, choice: ModelChoice) -> None:
        """Wait for the networks, and say so, unless they are there."""
        if choice not in self._loaded:
            working("Loading the model; the first use downloads it")
            self.method(choice).extractor.load()
            self._loaded.add(choice)

    def choices(self) -> list[ModelChoice]:
        """Everything that a visitor can pick."""
        return [replace(self.usual, model=o.model, quality=quality) for o in self.offers for quality in QUALITIES]

    def reads_names(self, choice: ModelChoice) -> bool:
        return choice.model == DEFAULT_MODEL and choice.quality == "best"

    def default_beside(self, choice: ModelChoice) -> ModelChoice:
        """The model whose answer stands beside a trained one's."""
        return replace(choice, model=DEFAULT_MODEL)

    def _offers(self) -> list[Offer]:
        offers = [Offer(DEFAULT_MODEL, "Few-Shot Lens (default)", "")]
        for model in shipped_models():
            offers.append(Offer(model.model, model.title, f"Trained on {model.trained_on}; {model.accuracy}."))
        if all(offer.model != self.usual.model for offer in offers):
            offers.append(Offer(self.usual.model, self.method(self.usual).title, ""))
        return offers
