"""The labelled files of a run: read once, and divided by class into three Pools."""

import hashlib
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from accelerate import Accelerator
from accelerate.utils import gather_object
from torch import Tensor
from tqdm import tqdm

from ...errors import InputError
from ...features.cache import Cache
from ...features.describer import Extractor
from ...media.source import Item
from .episodes import Pool, Shape
from .inputs import Inputs, TrainingInput
from .splits import Split


@dataclass(frozen=True)
class Data:
    items: Sequence[Item]
    classes: Split[list[str]]
    cache: Cache[TrainingInput]
    accelerator: Accelerator
    warn: Callable[[str], None]

    def fingerprint(self) -> str:
        """Changes with the files' names, labels and groups, and with the split; not with where they lie."""
        facts = [[item.source.name, item.source.trim, item.label, item.group] for item in self.items]
        return hashlib.sha256(json.dumps([facts, self.classes]).encode()).hexdigest()

    def pools(self, extractor: Extractor[Any, TrainingInput], shots: int, *, needs_motion: bool = False) -> Split[Pool]:
        inputs = Inputs(extractor, self.cache)
        items = self._usable(inputs, needs_motion)
        pools = Split(*(inputs.pool([i for i in items if i.label in part]) for part in map(set, self.classes)))
        for name, pool in pools._asdict().items():
            try:  # now, rather than after hours of training
                pool.draw(Shape(2, shots, 1), random.Random(0))
            except InputError as error:
                raise InputError(f"in the {name} classes, {error}") from error
        return pools

    def _usable(self, inputs: Inputs, needs_motion: bool) -> list[Item]:
        """Fill the cache, each process with its share. Files that cannot be used are reported and left out."""
        accelerator, listed = self.accelerator, {label for part in self.classes for label in part}
        items = [item for item in self.items if item.label in listed]
        share = range(accelerator.process_index, len(items), accelerator.num_processes)
        tensors = inputs.read([items[index].source for index in share])
        shown = tqdm(tensors, "files", len(share), disable=None if accelerator.is_main_process else True)
        found = ((i, _problem(items[i], tensor, needs_motion)) for i, tensor in zip(share, shown, strict=True))
        problems = dict(gather_object([(index, problem) for index, problem in found if problem]))
        for problem in problems.values():
            self.warn(problem)
        return [item for index, item in enumerate(items) if index not in problems]


def _problem(item: Item, tensor: Tensor | InputError, needs_motion: bool) -> str | None:
    if isinstance(tensor, InputError):
        return str(tensor)
    return f"{item.source.name}: nothing moves in it" if needs_motion and not tensor.any() else None
