"""A recording to the Features of its windows, with decoding on another thread while the networks run."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..features.describer import Encode, Extractor, batched
from ..features.extractor import DefaultExtractor
from ..features.features import Features
from ..features.model_inputs import ModelInputs, Movement
from ..media.footage import Footage
from ..media.source import Trim
from .reuse import MomentMemory
from .windows import Window, slide

T = TypeVar("T")

WINDOWS_AHEAD = 8
QUIET_SHARE = 0.25  # of a window's RMS speed


@dataclass(frozen=True)
class Stretch:
    trim: Trim
    features: Features
    lively: Trim | None = None  # the stretch without its quiet start and end, where its movement is known


def describe_windows(
    extractor: Extractor[Any, Features], footage: Footage, lengths_seconds: Sequence[float]
) -> Iterator[Stretch]:
    """In one pass and constant memory. Closing the iterator stops the work."""
    prepare, encode = _steps_of(extractor)
    windows = _ahead((window.trim, prepare(window)) for window in slide(footage, lengths_seconds))
    for batch in batched(windows, extractor.batch_files):
        for (trim, prepared), features in zip(batch, encode([prepared for _, prepared in batch]), strict=True):
            movement = prepared.movement if isinstance(prepared, ModelInputs) else None
            yield Stretch(trim, features, _lively(trim, movement) if movement else None)


def _lively(trim: Trim, movement: Movement) -> Trim:
    """A window is recognised even if its action fills only a part of it: this is that part."""
    moving = np.flatnonzero(np.square(movement.flow).mean(axis=(1, 2, 3)) > QUIET_SHARE**2)
    edges = [trim[0], *(trim[0] + movement.seconds).tolist(), trim[1]]
    return (edges[moving[0]], edges[moving[-1] + 2]) if len(moving) else trim


def _steps_of(
    extractor: Extractor[Any, Features],
) -> tuple[Callable[[Window], Any], Encode]:
    if not isinstance(extractor, DefaultExtractor):
        return lambda window: extractor.prepare(window.footage), extractor.encode
    # On a GPU the backbone is not what takes the time, and some hosts lend the device only for `encode`.
    return MomentMemory().inputs_of, (extractor.remembering() if extractor.device.type == "cpu" else extractor).encode


def _ahead(steps: Iterator[T]) -> Iterator[T]:
    pool = ThreadPoolExecutor(1)
    try:
        coming = deque(pool.submit(next, steps, None) for _ in range(WINDOWS_AHEAD))
        while (step := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, steps, None))
            yield step
    finally:
        pool.shutdown(cancel_futures=True)
