"""Every task of a visitor is a Job. Once it reports progress, any of their tabs shows it, with a Stop button.

A handler is one for as long as it runs. Work whose result a later drawing wants is given a key and a thread:

    job = visitor.job("sorting", files, sort)             the one for these files and examples, or a new one
    for _ in visitor.follow(job): yield draw()            until it ends
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from secrets import token_hex
from typing import Any, Generic, TypeVar

from ..errors import InputError
from ..progress import Stopped, reporting_to

T = TypeVar("T")

UNEXPECTED = "Something went wrong on the server; its log has the details. Your work is as it was."


class Job(Generic[T]):
    def __init__(self, key: str = "", basis: Any = None) -> None:
        self.id, self.key, self.basis, self.began = token_hex(8), key, basis, time.monotonic()
        self.what, self.done, self.total = "", 0.0, 0.0  # as last reported
        self.result: T | None = None
        self.problem = ""  # why it failed
        self.is_stopped = False
        self._ended = threading.Event()

    @property
    def is_running(self) -> bool:
        return not self._ended.is_set()

    @property
    def succeeded(self) -> bool:
        return not (self.is_running or self.is_stopped or self.problem)

    @property
    def status(self) -> str:
        """For where its result would be, while there is none."""
        return self.problem or ("Stopped." if self.is_stopped else f"{self.what or 'Working'}…")

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended."""
        return self._ended.wait(seconds)

    def stop(self) -> None:
        """It ends at its next report."""
        self.is_stopped = self.is_stopped or self.is_running

    def listen(self, what: str, done: float, total: float) -> None:
        if self.is_stopped:
            raise Stopped
        self.what, self.done, self.total = what, done, total

    def end(self) -> None:
        self._ended.set()


class Jobs:
    def __init__(self, most_handlers: int) -> None:
        self._most_handlers, self._is_closed = most_handlers, False
        self._handlers: set[Job[None]] = set()
        self._keyed: dict[str, Job[Any]] = {}
        self._lock = threading.Lock()

    @property
    def has_handler(self) -> bool:
        return bool(self._handlers)

    def running(self) -> list[Job[Any]]:
        with self._lock:
            jobs = [job for job in (*self._handlers, *self._keyed.values()) if job.is_running]
        return sorted(jobs, key=lambda job: job.began)

    @contextmanager
    def handler(self) -> Iterator[Job[None]]:
        """They are counted, so that nobody takes all of the server's threads."""
        job = Job[None]()
        with self._lock:
            if len(self._handlers) >= self._most_handlers:
                raise InputError("You have several jobs running already. Please wait for one to finish.")
            job.is_stopped = self._is_closed
            self._handlers.add(job)
        try:
            yield job
        finally:
            job.end()
            with self._lock:
                self._handlers.discard(job)

    def get(self, key: str) -> Job[Any] | None:
        return self._keyed.get(key)

    def ensure(self, key: str, basis: object, work: Callable[[], T], then: Callable[[], object] = object) -> Job[T]:
        """`basis` is all that the result depends on. A job on another basis is stopped and replaced.

        `then` is called once it has ended, in whatever way.
        """
        with self._lock:
            old = self._keyed.get(key)
            if old and old.basis == basis:
                return old
            job = self._keyed[key] = Job[T](key, basis)
            job.is_stopped = self._is_closed
        if old:
            old.stop()
        # From the handler's context, a host that lends its GPU learns whose quota to charge.
        threading.Thread(target=copy_context().run, args=[_run, job, work, old, then], daemon=True).start()
        return job

    def drop(self, *keys: str) -> None:
        """Stop these and forget them."""
        with self._lock:
            dropped = [self._keyed.pop(key) for key in keys if key in self._keyed]
        for job in dropped:
            job.stop()

    def stop(self, job_id: str) -> None:
        for job in self.running():
            if job.id == job_id:
                job.stop()

    def close(self) -> None:
        """Stop them all, and any that start later."""
        self._is_closed = True
        for job in self.running():
            job.stop()


def _run(job: Job[T], work: Callable[[], T], replaced: Job[Any] | None, then: Callable[[], object]) -> None:
    try:
        if replaced:  # they may share state, and a visitor's quick changes must not pile up threads at work
            replaced.wait()
        with suppress(Stopped), reporting_to(job.listen):
            job.listen("", 0, 0)
            job.result, job.is_stopped = work(), False
    except (InputError, OSError) as error:
        job.problem = explained(error)
    except Exception:
        logging.getLogger(__name__).exception("a job failed")
        job.problem = UNEXPECTED
    finally:
        job.end()
        then()


def explained(error: InputError | OSError) -> str:
    """Without the server's paths."""
    return getattr(error, "strerror", None) or str(error)
