"""The options of the commands that answer, and the check of every command's outputs."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import InputError
from ..loading import Settings
from ..media.outputs import OutputKind, check_output, check_writable
from .reading import COLLECTION_HELP


def add_answer_options(parser: argparse.ArgumentParser, *, needs_support: bool = True) -> None:
    parser.add_argument("--support", required=needs_support, type=Path, help=f"the examples: {COLLECTION_HELP}")
    parser.add_argument("--json", action="store_true", help="print one JSON list instead of a table")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the table as CSV")
    parser.add_argument(
        "--sensitivity",
        type=_share,
        metavar="0..1",
        help=f'the higher, the more is "none of these"; at 0, nothing is (default: {Settings().sensitivity})',
    )


def add_limit_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit",
        type=float,
        metavar="SCORE",
        help="for one class of images, the score above which a picture differs (default, or 0: the examples set it)",
    )


def _share(text: str) -> float:
    try:
        if 0 <= (value := float(text)) <= 1:
            return value
    except ValueError:
        pass
    raise InputError(f"the sensitivity must be a number from 0 to 1, not {text}")


def check_outputs(
    files: Mapping[OutputKind, Path | None], inputs: Sequence[Path | None], folders: Sequence[Path | None] = ()
) -> None:
    """Before any work is done. None stands for an option that was not given."""
    given = [path for path in inputs if path and path.exists()]
    outputs = [path for path in (*files.values(), *folders) if path]
    for kind, file in files.items():
        if file and file.exists() and any(file.samefile(path) for path in given):
            raise InputError(f"{file}: this is one of the inputs; name another file to write")
        if file and sum(other.resolve().is_relative_to(file.resolve()) for other in outputs) > 1:
            raise InputError(f"{file}: two outputs would go there; give each its own name")
        if file:
            check_output(file, kind)
    for folder in filter(None, folders):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: this is a file; name a folder to write to")
        if within := next((path for path in given if folder.resolve().is_relative_to(path.resolve())), None):
            raise InputError(f"{folder}: this is within the input {within}; name a folder outside it")
        check_writable(folder)
