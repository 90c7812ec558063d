"""What an output may replace: nothing, or a writable file of its own kind."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .failures import writing

HEAD_BYTES = 1000


class OutputKind(NamedTuple):
    name: str
    start: bytes  # a pattern for the first bytes of a file that this version, or an earlier one, has written


SAVED_SET = OutputKind("a saved set", rb"PK\x03\x04.{26}fewshot-lens\.json")
REPORT = OutputKind("a report", rb"<!doctype html>.*<title>Failure report \xc2\xb7 Few-Shot Lens")
ANSWERS = OutputKind("a table of answers", rb"(\xef\xbb\xbf)?file,label,probability,familiarity,unknown,")
PREDICTIONS = OutputKind("a report's table", rb"(\xef\xbb\xbf)?file,label,(predicted,probability|defective,unknown),")
SEGMENTS = OutputKind("a table of segments", rb"(\xef\xbb\xbf)?start_seconds,end_seconds,label,probability")


def check_output(path: Path, kind: OutputKind) -> None:
    """Refuse a file that could not be written, or should not be."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file to write")
    check_writable(path)
    with writing(str(path)):
        if path.exists() and not (path.is_file() and _starts_as(path, kind)):
            raise InputError(
                f"{path}: it exists, and is not {kind.name} of Few-Shot Lens; name another file, or delete it"
            )


def check_writable(path: Path) -> None:
    """A file or folder that is there; and where it is to be made or replaced, the folder that it would be in."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"{path}: {folder.name} is a file, not a folder")
    for place in [path] * path.exists() + [folder] * (not path.is_dir()):
        if not (place.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(place, os.W_OK)):
            raise InputError(f"{path}: {'it' if place is path else 'its folder'} is read-only")


def _starts_as(path: Path, kind: OutputKind) -> bool:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return not head or bool(re.match(kind.start, head, re.DOTALL))
