"""The options of the commands that answer, and checks that an output replaces no input."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import InputError
from ..loading import Settings

NEVER_READ = (".html", ".lens")  # inside a collection's folder: an earlier report or saved set there may be replaced


def add_answer_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--support", required=True, type=Path, help="the examples: a folder, zip, table or .lens file")
    parser.add_argument("--json", action="store_true", help="print one JSON list instead of a table")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the table as CSV")
    parser.add_argument(
        "--sensitivity",
        type=_share,
        metavar="0..1",
        help=f'the higher, the more is "none of these"; at 0, nothing is (default: {Settings().sensitivity})',
    )


def _share(text: str) -> float:
    try:
        if 0 <= (value := float(text)) <= 1:
            return value
    except ValueError:
        pass
    raise InputError(f"the sensitivity must be a number from 0 to 1, not {text}")


def check_output_file(output: Path, collections: Sequence[Path], files: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, a file that cannot be written or is one of the inputs."""
    if output.is_dir():
        raise InputError(f"{output}: this is a folder; name a file to write")
    inside = output.suffix not in NEVER_READ and any(output.resolve().is_relative_to(c.resolve()) for c in collections)
    if output.exists() and (inside or any(path.exists() and output.samefile(path) for path in (*collections, *files))):
        raise InputError(f"{output}: this is one of the inputs; name another file to write")


def check_output_folder(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse a folder whose files the next run would take for examples or queries."""
    if output.exists() and not output.is_dir():
        raise InputError(f"{output}: this is a file; name a folder to write to")
    for path in inputs:
        if output.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{output}: this is within the input {path}; name a folder outside it")
