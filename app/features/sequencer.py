"""Files to their Steps: once, through the cache, with decoding on this thread while others run the networks."""

import math
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing
from contextvars import copy_context
from pathlib import Path

import numpy as np

from ..media.footage import Footage
from ..media.reader import open_footage
from ..media.source import Source
from ..networks import shared_cores
from .cache import Cache
from .describer import batched, cache_key
from .extractor import DefaultExtractor
from .pieces import PIECE_STEPS, STEP_SECONDS, Step, piece_inputs, pieces_of
from .steps import VERSION, Steps
from .workers import CORES, MAX_WORKERS

REMEMBERED = 2  # besides those that a scan still holds


class Sequencer:
    def __init__(self, extractor: DefaultExtractor, folder: Path | None) -> None:
        """With no folder, nothing is written."""
        self.extractor, self._cache = extractor, Cache(Steps, folder, memory_entries=REMEMBERED)
        self.identity = {name: value for name, value in extractor.identity.items() if name != "siglip"}

    def describe(self, source: Source, on_part: Callable[[Steps], object] = lambda _: None) -> Steps:
        """`on_part` is given each few seconds as they are made, and may raise to stop the work."""
        key = cache_key(source, self.identity, self.extractor.device, f"steps {VERSION}")
        if known := self._cache.get(key):
            return known
        parts = []
        with closing(self._parts(open_footage(source))) as coming:
            for part in coming:
                parts.append(part)
                on_part(part)
        return self._cache.put(key, Steps.joined(parts))

    def _parts(self, footage: Footage) -> Generator[Steps, None, None]:
        pieces = math.ceil(footage.duration_seconds / STEP_SECONDS / PIECE_STEPS)
        workers = min(pieces, CORES, MAX_WORKERS)
        pool, ahead = shared_cores(workers), deque[Future[Steps]]()
        try:
            for batch in batched(pieces_of(footage), self.extractor.batch_files):
                ahead.append(pool.submit(copy_context().run, self._encode, batch))
                if len(ahead) > 2 * workers:
                    yield ahead.popleft().result()
            yield from (part.result() for part in ahead)
        finally:
            pool.shutdown(cancel_futures=True)

    def _encode(self, batch: list[list[Step]]) -> Steps:
        cues = self.extractor.encode_steps([piece_inputs(piece) for piece in batch])
        return Steps.joined(
            [
                Steps(
                    np.array([piece[0].start_seconds, *(step.end_seconds for step in piece)]),
                    np.array([step.opens_shot for step in piece]),
                    own,
                )
                for piece, own in zip(batch, cues, strict=True)
            ]
        )
