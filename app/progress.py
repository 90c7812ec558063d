"""How far long work has come. Whoever starts the work listens: a terminal's bar, a page's job, or nobody.

A listener may raise Stopped, which ends the work at its next step.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")
Listener = Callable[[str, float, float], object]  # what is being done, how much of it is, and how much there is

_LISTENER: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Stopped(BaseException):
    """Like KeyboardInterrupt, it passes through code that turns failures into messages."""


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    outer = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(outer)


def is_heard() -> bool:
    return _LISTENER.get() is not None


def report(what: str, done: float = 0, total: float = 0) -> None:
    """Without a total, the work has no known length."""
    if listener := _LISTENER.get():
        listener(what, done, total)


def tracked(steps: Iterable[T], total: int, what: str) -> Iterator[T]:
    """The same steps, each reported once it has been dealt with."""
    report(what, 0, total)
    for done, step in enumerate(steps, 1):
        yield step
        report(what, done, total)


@contextmanager
def show_progress(*, only_in_terminal: bool = False) -> Iterator[None]:
    """A bar on stderr for each long task inside the block."""
    bars: dict[str, Any] = {}

    def draw(what: str, done: float, total: float) -> None:
        if not total:
            return
        if what not in bars:
            shape = "{l_bar}{bar}| {n:.0f}/{total:.0f} [{elapsed}<{remaining}]"
            bars[what] = tqdm(
                None, what, total, leave=False, disable=None if only_in_terminal else False, bar_format=shape
            )
        bars[what].update(min(done, total) - bars[what].n)
        if done >= total:
            bars.pop(what).close()

    try:
        with reporting_to(draw):
            yield
    finally:
        for bar in bars.values():
            bar.close()
