"""How a person settles a reading, and the refusal that asks them to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import InputError

DEFAULT_FPS = 25.0
MIN_FPS, MAX_FPS = 0.01, 10_000
NUMBERED = ("frames", "photos")
TIMES = ("seconds", "milliseconds", "frames")
SUBSETS = ("train", "val", "test", "all")
ROLES = (
    *("file", "label", "group", "split", "start", "end", "duration", "labelled_by"),
    *("xmin", "ymin", "xmax", "ymax", "xcentre", "ycentre", "width", "height"),
)
CHOICES_NAMED = 6


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """What is left as None is worked out from the files."""

    labels: str | None = None  # "folders", "names", or the name of a table in the collection
    columns: Mapping[str, str] = field(default_factory=dict)  # a heading for any of ROLES; "" for no column
    times: str | None = None  # the unit of a table's start and end
    subset: str | None = None  # the split that is the examples
    numbered: str | None = None  # whether numbered pictures are the "frames" of a clip, or "photos"
    fps: float = DEFAULT_FPS  # of such a clip

    def __post_init__(self) -> None:
        given = [("times", self.times, TIMES), ("subset", self.subset, SUBSETS), ("numbered", self.numbered, NUMBERED)]
        for name, value, allowed in (*given, *(("a column's role", role, ROLES) for role in self.columns)):
            if value is not None and value not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        check_fps(self.fps)

    def choosing(self, option: str, value: Any) -> "ReadingOptions":
        """`option` is a field, or one of ROLES."""
        if option not in ROLES:
            return replace(self, **{option: value})
        columns = {**self.columns, option: value}
        return replace(self, columns={role: heading for role, heading in columns.items() if heading is not None})


def check_fps(fps: Any, prefix: str = "") -> None:
    if not (hasattr(fps, "__float__") and MIN_FPS <= float(fps) <= MAX_FPS):
        raise InputError(f"{prefix}fps must be a number from {MIN_FPS} to {MAX_FPS:,}, not {fps!r}")


USUAL = ReadingOptions()


@dataclass(frozen=True)
class Choice:
    reading: str  # in words
    option: str  # a field of ReadingOptions, or one of ROLES
    value: str

    @property
    def flag(self) -> str:
        flag, value = ("column", f"{self.option}={self.value}") if self.option in ROLES else (self.option, self.value)
        return f'--{flag} "{value}"' if " " in value else f"--{flag} {value}"


class UnclearError(InputError):
    """A collection that will not be guessed at. Each of `choices` settles it."""

    def __init__(self, question: str, choices: Sequence[Choice]) -> None:
        super().__init__(question, choices)
        self.question, self.choices = question, list(choices)

    def __str__(self) -> str:
        ways = [f"{choice.reading} ({choice.flag})" for choice in self.choices[:CHOICES_NAMED]]
        more = f", or {len(self.choices) - CHOICES_NAMED:,} more" * (len(self.choices) > CHOICES_NAMED)
        return f"{self.question}; choose {', or '.join(ways)}{more}" if ways else self.question
