"""Decoding and optical flow in other processes: a GPU waits for them, and on threads they queue for Python's lock.

Each worker imports this module, so it must not import PyTorch.
"""

import functools
import threading
from contextlib import suppress
from dataclasses import replace

import cv2
import loky

from ..errors import InputError
from ..media.budget import DECODING
from ..media.container import decoder_bytes, open_video
from ..media.failures import reading
from ..media.limits import check_file
from ..media.pictures import decoding_bytes, open_image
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
        with DECODING.claim(_decoding_bytes(source)):  # a worker's own budget knows nothing of the others
            return pool.submit(_inputs_alone, replace(source, path=source.path.absolute())).result()
    except loky.BrokenProcessPool as error:
        _pool.cache_clear()
        raise InputError(f"{source.name}: the process that was reading it stopped; please try again") from error


def _decoding_bytes(source: Source) -> int:
    with suppress(InputError):  # the worker will say what is wrong
        with reading(source.name):
            check_file(source.name, source.path)
        with open_image(source) as image:
            if image:
                return decoding_bytes(image)
        with open_video(source) as (_, stream):
            return decoder_bytes(stream)
    return 0


def _inputs_alone(source: Source) -> ModelInputs:
    cv2.setNumThreads(1)
    return model_inputs(open_footage(source))
