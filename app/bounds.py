"""What a server gives each visitor, and all of them together. docs/hosting.md states the same figures."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError
from .media.limits import GIGABYTE, MAX_PAGE_CLASSES, MAX_PAGE_EXAMPLES, MAX_UPLOAD_BYTES

HOUR = 3600


@dataclass(frozen=True)
class Bounds:
    hosted: bool  # visitors are strangers to each other, so they share no cache
    idle_seconds: float  # after so long without a sign of them, a visitor's jobs end, and work that is not lasting goes
    visitors: int
    jobs: int  # that one visitor may have running at once
    classes: int
    examples: int
    to_sort: int  # files, whose features are all held in memory
    upload_bytes: int  # one file
    visitor_bytes: int  # on disk
    total_bytes: int

    def check_size(self, classes: int, examples: int) -> None:
        for name, count, limit in (("classes", classes, self.classes), ("examples", examples, self.examples)):
            if count > limit:
                raise InputError(f"That would make {count:,} {name}, and this server takes up to {limit:,}.")

    def check_folder(self, files: int) -> None:
        if files > self.to_sort:
            raise InputError(
                f"That is {files:,} files, and this page sorts up to {self.to_sort:,}; `predict` takes more."
            )

    def check_room(self, folders: Iterable[Path], needed_bytes: int) -> None:
        """In one visitor's folders."""
        if needed_bytes > self.visitor_bytes - sum(map(bytes_under, folders)):
            limit = self.visitor_bytes / GIGABYTE
            raise InputError(f"Your files would pass this server’s limit of {limit:g} GB. Remove some, or clear all.")


def bytes_under(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):  # unlike `rglob`, it passes over a folder that goes meanwhile
        for name in names:
            with contextlib.suppress(OSError):
                total += Path(parent, name).stat().st_size
    return total


LOCAL = Bounds(
    hosted=False,
    idle_seconds=24 * HOUR,
    visitors=64,
    jobs=32,
    classes=MAX_PAGE_CLASSES,
    examples=MAX_PAGE_EXAMPLES,
    to_sort=20_000,
    upload_bytes=MAX_UPLOAD_BYTES,
    visitor_bytes=64 * GIGABYTE,
    total_bytes=128 * GIGABYTE,
)
HOSTED = Bounds(
    hosted=True,
    idle_seconds=HOUR,
    visitors=64,
    jobs=12,
    classes=50,
    examples=300,
    to_sort=1_000,
    upload_bytes=GIGABYTE // 2,
    visitor_bytes=2 * GIGABYTE,
    total_bytes=30 * GIGABYTE,
)
