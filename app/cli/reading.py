"""The options that settle how a collection is read, and the line that says how it was."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from ..collections.given import collection_of
from ..collections.labelled import Collection
from ..collections.numbered import frames_remark
from ..collections.options import DEFAULT_FPS, NUMBERED, ROLES, SUBSETS, TIMES, ReadingOptions
from ..errors import InputError
from ..media.frames import FRAMES_FILE
from ..media.names import listed
from ..media.source import Source

COLLECTION_HELP = "a folder, zip or tar of labelled files, a table of file and label, or a .lens file"


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the files", "What is not given is worked out, or else asked for.")
    group.add_argument("--labels", metavar="FROM", help="folders, names, or the name of a table among the files")
    group.add_argument(
        "--column",
        action="append",
        dest="columns",
        metavar="ROLE=HEADING",
        help=f"a table's column for one of: {', '.join(ROLES)}; with no heading, the table has none",
    )
    group.add_argument("--times", choices=TIMES, help="the unit of a table's start and end")
    group.add_argument("--subset", choices=SUBSETS, help="the split that is the examples (default: train)")
    group.add_argument("--numbered", choices=NUMBERED, help="numbered pictures (default: frames, if continuous)")
    group.add_argument("--fps", type=float, help=f"the rate of such frames (default: {DEFAULT_FPS:g})")


def reading_options(args: argparse.Namespace) -> ReadingOptions:
    given = {f.name: value for f in fields(ReadingOptions) if (value := getattr(args, f.name, None)) is not None}
    if bare := [text for text in given.get("columns", ()) if "=" not in text]:
        raise InputError(f"--column takes a role and a heading, as in label={bare[0]}")
    given["columns"] = dict(text.split("=", 1) for text in given.get("columns", ()))
    return ReadingOptions(**given)


def given_collection(args: argparse.Namespace, path: Path) -> Collection:
    return announced(collection_of(path, reading_options(args)), path)


def announced(collection: Collection, path: Path) -> Collection:
    if not collection.is_plain:
        print(f"{path}: {collection.reading}", file=sys.stderr)
    return collection


def announce_frames(sources: Sequence[Source], args: argparse.Namespace) -> None:
    if clips := [source.name for source in sources if source.path.name.endswith(FRAMES_FILE)]:
        print(f"{listed(clips, 3)}: {frames_remark(reading_options(args).fps)}", file=sys.stderr)
