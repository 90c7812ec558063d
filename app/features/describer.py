"""Files to Features: through the cache, with decoding on other threads while the networks run."""

import hashlib
import json
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

import torch

from ..errors import InputError
from ..media.footage import Footage
from ..media.reader import open_footage
from ..media.source import Source, content_hash
from ..networks import choose_dtype, shared_cores, uses_int8
from .cache import Cache, Made
from .features import Features
from .workers import CORES, MAX_WORKERS

T = TypeVar("T")
Prepared = TypeVar("Prepared")
Encode = Callable[[Sequence[Any]], list[Features]]  # as `Extractor.encode`

READ_AHEAD = 64  # files: enough to keep decoding while the networks load
GPU_BATCH = 32  # files


def once(make: Callable[[], T]) -> Callable[[], T]:
    """Make a value on first use, and only once however many threads ask."""
    lock, made = threading.Lock(), list[T]()

    def get() -> T:
        if not made:  # afterwards it takes no lock, which a fork could copy while another thread holds it
            with lock:
                if not made:
                    made.append(make())
        return made[0]

    return get


def batched(things: Iterable[T], size: int) -> Iterator[list[T]]:
    waiting = iter(things)
    return iter(lambda: list(islice(waiting, size)), [])


class Extractor(ABC, Generic[Prepared, Made]):
    """One model's way from footage to Features, in two steps, since only the second needs the device."""

    identity: dict[str, str]  # everything that Features depend on, besides the file
    device: torch.device

    @property
    def batch_files(self) -> int:
        """How many to `encode` at once. A CPU gains nothing from batches."""
        return 1 if self.device.type == "cpu" else GPU_BATCH

    @abstractmethod
    def load(self) -> None:
        """Load the networks now, if they are not loaded."""

    @abstractmethod
    def prepare(self, footage: Footage) -> Prepared:
        """Decode and reduce, on the CPU. Runs on several threads at once; the result can be pickled."""

    def prepare_file(self, source: Source) -> Prepared:
        return self.prepare(open_footage(source))

    @abstractmethod
    def encode(self, batch: Sequence[Prepared]) -> list[Made]:
        """Run the networks. The result is on the CPU."""


def cache_key(source: Source, identity: dict[str, str], device: torch.device, *more: str) -> str:
    settings = [identity, device.type, str(choose_dtype(device)), uses_int8(device), *more]
    facts = [content_hash(source.path, name=source.name), source.trim, source.rectangle, settings]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class _Pending:
    key: str
    prepared: Any


class Describer(Generic[Made]):
    def __init__(self, extractor: Extractor[Any, Made], cache: Cache[Made]) -> None:
        self.extractor, self.cache = extractor, cache

    def describe(self, sources: Iterable[Source]) -> Iterator[Made | InputError]:
        """Each file's Features, or why it has none: in order, and in constant memory."""
        batches = batched(sources, self.extractor.batch_files)
        first = list(islice(batches, READ_AHEAD // self.extractor.batch_files))
        readers = ThreadPoolExecutor(min(CORES, MAX_WORKERS))
        networks = shared_cores(min(len(first), MAX_WORKERS) if self.extractor.device.type == "cpu" else 1)

        def submit(batch: list[Source]) -> Future[list[Made | InputError]]:
            started = [readers.submit(self._start, source) for source in batch]
            context = copy_context()  # from it, a host that lends its GPU learns whose quota to charge
            return networks.submit(context.run, self._finish, (file.result() for file in started))

        try:
            ahead = deque(map(submit, first))
            while ahead:
                yield from ahead.popleft().result()
                ahead.extend(map(submit, islice(batches, 1)))
        finally:
            readers.shutdown(wait=False, cancel_futures=True)
            networks.shutdown(cancel_futures=True)
            readers.shutdown()

    def describe_one(self, source: Source) -> Made:
        (described,) = self._finish([self._start(source)])
        if isinstance(described, InputError):
            raise described
        return described

    def describe_footage(self, footages: Sequence[Footage]) -> list[Made]:
        """Describe frames that have no file, and so no place in the cache."""
        return self.extractor.encode([self.extractor.prepare(footage) for footage in footages])

    def _start(self, source: Source) -> Made | InputError | _Pending:
        try:
            key = cache_key(source, self.extractor.identity, self.extractor.device)
            return self.cache.get(key) or _Pending(key, self.extractor.prepare_file(source))
        except InputError as error:
            return error

    def _finish(self, files: Iterable[Made | InputError | _Pending]) -> list[Made | InputError]:
        started, pending = [], []
        for file in files:
            started.append(file)
            if isinstance(file, _Pending):
                self.extractor.load()  # while the rest of the batch is being read
                pending.append(file.prepared)
        encoded = iter(self.extractor.encode(pending) if pending else ())
        return [self.cache.put(file.key, next(encoded)) if isinstance(file, _Pending) else file for file in started]
