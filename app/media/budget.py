"""The memory that all the decoders of this process share. Each claims what its file's header says that it will need."""

import ctypes
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..progress import report
from .limits import DECODING_BYTES

LARGEST_SHARE = 2 / 3  # whatever one file needs, ordinary ones can pass it
PATIENCE_SECONDS = 60
REPORT_SECONDS = 0.5
LARGE_SHARE = 1 / 16


class Budget:
    def __init__(self, total_bytes: int, patience_seconds: float = PATIENCE_SECONDS) -> None:
        self.total_bytes, self.patience_seconds = total_bytes, patience_seconds
        self._claimed, self._changed = 0, threading.Condition()
        self._last_turn = 0.0  # when a claim was last let in that left no room for another like it

    @contextmanager
    def claim(self, needed_bytes: float) -> Iterator[None]:
        """Wait until there is room.

        A pass over a video keeps its claim for as long as its reader likes, who may be the one that is waiting. So
        if the queue has not moved for a long while, one claim is let in all the same.
        """
        share = int(min(needed_bytes, LARGEST_SHARE * self.total_bytes))
        self._take(share)
        try:
            yield
        finally:
            if share > LARGE_SHARE * self.total_bytes:
                _hand_back_freed_memory()
            with self._changed:
                self._claimed -= share
                self._changed.notify_all()

    def _take(self, share: int) -> None:
        began = time.monotonic()
        with self._changed:
            while self._claimed + share > self.total_bytes:
                if time.monotonic() > max(began, self._last_turn) + self.patience_seconds:
                    break
                report("Waiting for memory")
                self._changed.wait(REPORT_SECONDS)
            self._claimed += share
            if share > self.total_bytes - self._claimed:
                self._last_turn = time.monotonic()


def _hand_back_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread, so decodes that took turns would add up all the same."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


DECODING = Budget(DECODING_BYTES)
