"""Decoding and optical flow in other processes: a GPU waits for them, and on threads they queue for Python's lock.

Each worker imports this module, so it must not import PyTorch.
"""

import functools
import threading
from dataclasses import replace

import cv2
import loky

from app.errors import InputError
from app.features.glimpses import Glimpses, glimpse
from app.media.reader import open_footage
from app.media.source import Source

MIN_CORES = 4  # with fewer, threads do as well
MAX_WORKERS = 16
IDLE_SECONDS = 600
CORES = loky.cpu_count()  # this process's own share, in a container
_LOCK = threading.Lock()


@functools.cache
def _pool() -> loky.ProcessPoolExecutor:
    """One for all threads; loky's own reusable pool is one for each."""
    return loky.ProcessPoolExecutor(min(CORES, MAX_WORKERS), timeout=IDLE_SECONDS, env={"OMP_NUM_THREADS": "1"})


def glimpse_elsewhere(source: Source) -> Glimpses:
    """Waits for one of the workers, which start on first use."""
    with _LOCK:
        pool = _pool()
    try:
        return pool.submit(_glimpse_alone, replace(source, path=source.path.absolute())).result()
    except loky.BrokenProcessPool as error:
        _pool.cache_clear()
        raise InputError(f"{source.name}: the process that was reading it stopped; please try again") from error


def _glimpse_alone(source: Source) -> Glimpses:
    cv2.setNumThreads(1)
    return glimpse(open_footage(source))
