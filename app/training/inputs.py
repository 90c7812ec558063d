"""A collection's files as Pools of model inputs, each made once and cached."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from app.errors import InputError
from app.features.cache import Cache
from app.features.describer import Describer, Extractor
from app.features.description import Description
from app.features.extractor import VERSION
from app.features.flow import STEPS
from app.features.glimpses import glimpse
from app.media.footage import Footage
from app.media.source import Item, Source
from app.recognition.published_inputs import Reader, Shots
from app.training.episodes import Pool
from models.motion import FLOW_SIDE

MEMORY_BYTES = 2 << 30  # inputs beyond this are read from the disk's cache in each episode


class InputExtractor(Extractor[Shots]):
    """The cache holds Descriptions; training needs one tensor of a file, which travels as `pooled`."""

    def __init__(self, reader: Reader, device: torch.device) -> None:
        self.reader, self.identity, self.device = reader, reader.identity, device

    def load(self) -> None:
        self.reader.load()

    def prepare(self, footage: Footage) -> Shots:
        return self.reader.prepare(footage)

    def encode(self, batch: Sequence[Shots]) -> list[Description]:
        return [Description(shots.duration_seconds, self.reader.tensor(shots)) for shots in batch]


class FlowExtractor(Extractor[Description]):
    """The default method's flow window, as `pooled`: zeros where nothing moves."""

    def __init__(self) -> None:
        self.identity, self.device = {"flow window": str(VERSION)}, torch.device("cpu")

    def load(self) -> None:
        """Optical flow needs no network."""

    def prepare(self, footage: Footage) -> Description:
        movement = glimpse(footage).movement
        flow = torch.from_numpy(movement.flow) if movement else torch.zeros(STEPS, 2, FLOW_SIDE, FLOW_SIDE)
        return Description(footage.duration_seconds, flow.float())

    def encode(self, batch: Sequence[Description]) -> list[Description]:
        return list(batch)


class Inputs:
    def __init__(self, extractor: Extractor[Any], cache: Cache, *, memory_bytes: int = MEMORY_BYTES) -> None:
        self._describer = Describer(extractor, cache)
        self._held: dict[Source, Tensor] = {}
        self._room_bytes = memory_bytes

    def read(self, sources: Sequence[Source]) -> Iterator[Tensor | InputError]:
        """Each file's tensor, or why it has none."""
        held = [self._held.get(source) for source in sources]
        fresh = self._describer.describe(source for source, known in zip(sources, held, strict=True) if known is None)
        for source, known in zip(sources, held, strict=True):
            yield self._keep(source, next(fresh)) if known is None else known

    def _keep(self, source: Source, described: Description | InputError) -> Tensor | InputError:
        if isinstance(described, InputError):
            return described
        if described.pooled.nbytes <= self._room_bytes:
            self._held[source] = described.pooled
            self._room_bytes -= described.pooled.nbytes
        return described.pooled

    def stack(self, sources: Sequence[Source]) -> Tensor:
        tensors = []
        for tensor in self.read(sources):
            if isinstance(tensor, InputError):
                raise tensor
            tensors.append(tensor)
        return torch.stack(tensors)

    def pool(self, items: Sequence[Item]) -> Pool:
        """A file of no known group is a group of its own."""
        return Pool(
            labels=[item.label for item in items],
            groups=[item.group or index for index, item in enumerate(items)],
            load=lambda indices: self.stack([items[index].source for index in indices]),
        )
