"""A file, and the part of it that counts."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from .failures import reading
from .limits import check_file
from .scratch import Scratch

Rectangle = tuple[float, float, float, float]  # x, y, width, height, as fractions of the upright picture
Trim = tuple[float, float]  # start and end, in seconds from the clip's first frame


@dataclass(frozen=True)
class Source:
    path: Path
    name: str  # what messages and results call it: never a server path when the file was uploaded
    trim: Trim | None = None
    rectangle: Rectangle | None = None
    owner: Scratch | None = field(default=None, compare=False, repr=False)  # keeps a temporary file alive

    def __post_init__(self) -> None:
        if self.trim and not 0 <= self.trim[0] < self.trim[1] < float("inf"):
            given = "{:g} to {:g} s".format(*self.trim)
            raise InputError(
                f"{self.name}: the trim must start at 0 s or later and before its end, not run from {given}"
            )
        if self.rectangle:
            x, y, width, height = self.rectangle
            if not (0 <= x < x + width <= 1 + 1e-6 and 0 <= y < y + height <= 1 + 1e-6):
                given = f"left {x:.0%}, top {y:.0%}, width {width:.0%}, height {height:.0%}"
                raise InputError(
                    f"{self.name}: the rectangle must have a size and lie inside the picture, unlike {given}"
                )

    def part(self, trim: Trim) -> "Source":
        """A stretch of it, timed from its own start."""
        offset = self.trim[0] if self.trim else 0.0
        return replace(self, trim=(offset + trim[0], offset + trim[1]))

    def is_of(self, whole: "Source") -> bool:
        """Whether this is that untrimmed file, or a stretch of it."""
        return not whole.trim and (self.path.resolve(), self.rectangle) == (whole.path.resolve(), whole.rectangle)


@dataclass(frozen=True)
class Item:
    """A labelled file. Items of one group share an actor, a source video or an object."""

    source: Source
    label: str
    group: str | None = None


def content_hash(path: Path, *, name: str | None = None) -> str:
    """The SHA-256 of a file's bytes, in hex. `name` is what a refusal calls the file."""
    name = name or path.name
    with reading(name, "the file could not be read"):
        check_file(name, path)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
