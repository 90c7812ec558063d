"""`learn COLLECTION -o NAME.lens`: save examples as one file."""

import argparse
import sys
from pathlib import Path

from ..collections.reading import Collection
from ..collections.saved import save_set
from .common import add_model_options, read_examples, recogniser_for, scratch_folder
from .options import check_output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("collection", type=Path, help="a folder or zip of class folders, or a table of file and label")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="NAME.lens")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    check_output_file(args.output, [args.collection])
    recogniser = recogniser_for(args)
    with scratch_folder() as scratch:
        examples, descriptions = read_examples(recogniser, args.collection, scratch)
        collection = Collection([example.item for example in examples], [], descriptions)
        save_set(collection, args.output, model=recogniser.method.extractor.identity)
    print(f"Saved {len(examples)} examples of {len(collection.classes)} classes to {args.output}", file=sys.stderr)
