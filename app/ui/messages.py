"""Toasts, from inside a handler. Gradio's toasts render markup, so all text goes through here."""

import html
from collections.abc import Sequence

import gradio as gr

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
