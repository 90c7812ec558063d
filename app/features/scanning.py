"""A recording to the Descriptions of its windows, with decoding on another thread while the networks run."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from app.features.describer import Extractor
from app.features.description import Description
from app.features.windows import slide
from app.media.footage import Footage
from app.media.source import Trim

T = TypeVar("T")

WINDOWS_AHEAD = 8


@dataclass(frozen=True)
class Stretch:
    trim: Trim
    description: Description


def describe_windows(
    extractor: Extractor[Any], footage: Footage, lengths_seconds: Sequence[float]
) -> Iterator[Stretch]:
    """In one pass and constant memory. Closing the iterator stops the work."""
    prepared = ((window.trim, extractor.prepare(window.footage)) for window in slide(footage, lengths_seconds))
    for trim, glimpses in _ahead(prepared):
        yield Stretch(trim, extractor.encode([glimpses])[0])


def _ahead(steps: Iterator[T]) -> Iterator[T]:
    pool = ThreadPoolExecutor(1)
    try:
        coming = deque(pool.submit(next, steps, None) for _ in range(WINDOWS_AHEAD))
        while (step := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, steps, None))
            yield step
    finally:
        pool.shutdown(cancel_futures=True)
