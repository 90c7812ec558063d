"""`learn COLLECTION -o NAME.lens`: save examples as one file."""

import argparse
import sys
from pathlib import Path

from ..media.outputs import SAVED_SET
from .common import COLLECTION_HELP, add_model_options, taught_lens
from .options import check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("collection", type=Path, help=COLLECTION_HELP)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="NAME.lens")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    check_outputs({SAVED_SET: args.output}, [args.collection])
    lens = taught_lens(args, args.collection)
    lens.save(args.output)
    saved = lens.collection
    print(f"Saved {len(saved.items)} examples of {len(saved.classes)} classes to {args.output}", file=sys.stderr)
