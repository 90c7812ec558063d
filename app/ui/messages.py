"""Toasts and progress, from inside a handler. Gradio's toasts render markup, so all text goes through here."""

import html
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import gradio as gr

T = TypeVar("T")

PROBLEMS_SHOWN = 6


def inform(message: str) -> None:
    gr.Info(html.escape(message), duration=5)


def warn(*problems: str) -> None:
    """One toast, with a line for each problem."""
    if problems:
        gr.Warning("<br>".join(map(html.escape, _first_few(problems))), duration=15)


def _first_few(problems: Sequence[str]) -> list[str]:
    more = len(problems) - PROBLEMS_SHOWN
    return [*problems[:PROBLEMS_SHOWN], *([f"…and {more} more"] if more > 0 else [])]


def working(what: str, done: float = 0.0) -> None:
    """Show a line of progress at the foot of the page. `done` runs from 0 to 1."""
    gr.Progress()(done, desc=what)


def tracked(steps: Iterable[T], total: int, what: str) -> Iterator[T]:
    """The same steps, with their progress shown."""
    working(what)
    for done, step in enumerate(steps, 1):
        working(f"{what}: {done} of {total}", done / total)
        yield step


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
