"""Decoding and optical flow in other processes: a GPU waits for them, and on threads they queue for Python's lock.

Each worker imports this module, so it must not import PyTorch.
"""

import functools
import threading
from dataclasses import replace

import cv2
import loky

from ..errors import InputError
from ..media.reader import open_footage
from ..media.source import Source
from .model_inputs import ModelInputs, model_inputs

MIN_CORES = 4  # with fewer, threads do as well
MAX_WORKERS = 16
IDLE_SECONDS = 600
CORES = loky.cpu_count()  # this process's own share, in a container
_LOCK = threading.Lock()


@functools.cache
def _pool() -> loky.ProcessPoolExecutor:
    """One for all threads; loky's own reusable pool is one for each."""
    return loky.ProcessPoolExecutor(min(CORES, MAX_WORKERS), timeout=IDLE_SECONDS, env={"OMP_NUM_THREADS": "1"})


def model_inputs_elsewhere(source: Source) -> ModelInputs:
    """Waits for one of the workers, which start on first use."""
    with _LOCK:
        pool = _pool()
    try:
        return pool.submit(_inputs_alone, replace(source, path=source.path.absolute())).result()
    except loky.BrokenProcessPool as error:
        _pool.cache_clear()
        raise InputError(f"{source.name}: the process that was reading it stopped; please try again") from error


def _inputs_alone(source: Source) -> ModelInputs:
    cv2.setNumThreads(1)
    return model_inputs(open_footage(source))
