"""`learn COLLECTION -o NAME.lens`: save examples as one file."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from ..collections.given import collection_of
from ..media.outputs import SAVED_SET
from .common import add_model_options, taught_lens, warn
from .options import add_limit_option, check_outputs
from .reading import COLLECTION_HELP, add_reading_options, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("collection", type=Path, help=COLLECTION_HELP)
    outcome = parser.add_mutually_exclusive_group(required=True)
    outcome.add_argument("-o", "--output", type=Path, metavar="NAME.lens")
    outcome.add_argument("--dry-run", action="store_true", help="only say how it is read, and count each class")
    add_limit_option(parser)
    add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.dry_run:
        _describe(args)
        return
    check_outputs({SAVED_SET: args.output}, [args.collection])
    lens = taught_lens(args, args.collection)
    lens.save(args.output)
    saved = lens.collection
    print(f"Saved {len(saved.items)} examples of {len(saved.classes)} classes to {args.output}", file=sys.stderr)


def _describe(args: argparse.Namespace) -> None:
    collection = collection_of(args.collection, reading_options(args))
    for problem in collection.problems:
        warn(problem)
    print(collection.reading)
    for label, count in Counter(item.label for item in collection.items).items():
        print(f"{count:7,}  {label}")
