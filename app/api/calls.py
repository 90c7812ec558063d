"""One call's files and its Lens, within the server's bounds. Both HTTP endpoints answer through here."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..bounds import Bounds
from ..collections.uploaded import uploaded_collection, uploaded_queries
from ..errors import InputError, refuse
from ..lens import Lens
from ..media.source import Source
from ..registry import ModelRegistry

CALLS_AT_ONCE = 4
NO_EXAMPLES = "there are no examples: send a zip or a .lens file as `examples`, or start the server with --support SET"


@dataclass(frozen=True)
class Service:
    registry: ModelRegistry
    bounds: Bounds
    folder: Path  # the server's own, whose size it watches
    support: Lens | None = None  # answers the calls that bring no examples

    @contextmanager
    def call(self) -> Iterator["Call"]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Call(self, Path(folder))


@dataclass(frozen=True)
class Call:
    service: Service
    folder: Path  # for its uploads, and deleted with it

    def check_room(self, needed_bytes: int) -> None:
        self.service.bounds.check_room([self.folder], needed_bytes)

    def lens(self, examples: Source | None, sensitivity: float | None) -> Lens:
        """A result has no place for a warning, so an example that cannot be read fails the call.

        Saved settings that the server does not offer give way to its own.
        """
        registry, support = self.service.registry, self.service.support
        if examples is None:
            if support is None:
                raise InputError(NO_EXAMPLES)
            return support.with_settings(support.settings.changed(sensitivity=sensitivity))
        collection = uploaded_collection([examples], self.folder, self.check_room)
        self.service.bounds.check_size(len(collection.classes), len(collection.items))
        settings = registry.restoring(registry.usual, collection.settings, lambda _: None).changed(
            sensitivity=sensitivity
        )
        return registry.lens(settings).fit(collection, on_problem=refuse)

    def queries(self, uploads: Sequence[Source]) -> list[Source]:
        return list(uploaded_queries(uploads, self.folder, self.check_room))
