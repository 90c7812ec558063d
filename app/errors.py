"""The one kind of error, and of warning, that is shown to people as it stands."""

from collections.abc import Callable

OnProblem = Callable[[str], object]  # is told of each part that is left out, in one line, and the rest go on


class InputError(Exception):
    """Something that the person can put right. The message is one line of plain text that names the file or value."""


class InputWarning(UserWarning):
    """A part of a collection that was left out, or looks wrong."""


def refuse(problem: str) -> None:
    """An OnProblem that lets nothing be left out."""
    raise InputError(problem)
