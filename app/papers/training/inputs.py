"""A collection's files as Pools of model inputs, each made once and cached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor

from ...errors import InputError
from ...features.cache import Cache, default_folder
from ...features.describer import Describer, Extractor
from ...features.extractor import VERSION
from ...features.flow import STEPS
from ...features.model_inputs import model_inputs
from ...media.footage import Footage
from ...media.source import Item, Source
from ...networks import FLOW_SIDE
from ..inputs import Reader, SampledFrames
from .episodes import Pool

MEMORY_BYTES = 2 << 30  # inputs beyond this are read from the disk's cache in each episode


@dataclass(frozen=True, eq=False)
class TrainingInput:
    """What the model under training reads of one file."""

    tensor: Tensor

    def to_tensors(self) -> dict[str, Tensor]:
        return {"input": self.tensor.clone().contiguous()}

    @classmethod
    def from_tensors(cls, flat: dict[str, Tensor]) -> Self:
        return cls(flat["input"])


def input_cache(disk_bytes: int) -> Cache[TrainingInput]:
    return Cache(TrainingInput, default_folder() / "training", disk_bytes=disk_bytes, memory_entries=0)


class InputExtractor(Extractor[SampledFrames, TrainingInput]):
    def __init__(self, reader: Reader, device: torch.device) -> None:
        self.reader, self.identity, self.device = reader, {"training": "input"} | reader.identity, device

    def load(self) -> None:
        self.reader.load()

    def prepare(self, footage: Footage) -> SampledFrames:
        return self.reader.prepare(footage)

    def encode(self, batch: Sequence[SampledFrames]) -> list[TrainingInput]:
        return [TrainingInput(self.reader.tensor(sampled)) for sampled in batch]


class FlowExtractor(Extractor[TrainingInput, TrainingInput]):
    """The default method's flow window: zeros where nothing moves."""

    def __init__(self) -> None:
        self.identity, self.device = {"flow window": str(VERSION)}, torch.device("cpu")

    def load(self) -> None:
        """Optical flow needs no network."""

    def prepare(self, footage: Footage) -> TrainingInput:
        movement = model_inputs(footage).movement
        flow = torch.from_numpy(movement.flow) if movement else torch.zeros(STEPS, 2, FLOW_SIDE, FLOW_SIDE)
        return TrainingInput(flow.float())

    def encode(self, batch: Sequence[TrainingInput]) -> list[TrainingInput]:
        return list(batch)


class Inputs:
    def __init__(
        self, extractor: Extractor[Any, TrainingInput], cache: Cache[TrainingInput], *, memory_bytes: int = MEMORY_BYTES
    ) -> None:
        self._describer = Describer(extractor, cache)
        self._held: dict[Source, Tensor] = {}
        self._room_bytes = memory_bytes

    def read(self, sources: Sequence[Source]) -> Iterator[Tensor | InputError]:
        """Each file's tensor, or why it has none."""
        held = [self._held.get(source) for source in sources]
        fresh = self._describer.describe(source for source, known in zip(sources, held, strict=True) if known is None)
        for source, known in zip(sources, held, strict=True):
            yield self._keep(source, next(fresh)) if known is None else known

    def _keep(self, source: Source, described: TrainingInput | InputError) -> Tensor | InputError:
        if isinstance(described, InputError):
            return described
        if described.tensor.nbytes <= self._room_bytes:
            self._held[source] = described.tensor
            self._room_bytes -= described.tensor.nbytes
        return described.tensor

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
