"""`predict --support SET QUERY...`: recognise files."""

import argparse
import json
from pathlib import Path

from app.cli.common import add_model_options, learn_support, progress, recogniser_for, scratch_folder, warn
from app.errors import InputError
from app.media.collection import list_queries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("queries", nargs="+", type=Path, metavar="QUERY", help="a file, or a folder or zip of files")
    parser.add_argument("--support", required=True, type=Path, help="the examples: a folder, zip, table or .lens file")
    parser.add_argument("--json", action="store_true", help="print one JSON list instead of a table")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    recogniser = recogniser_for(args)
    with scratch_folder() as scratch:
        sources = [source for query in args.queries for source in list_queries(query, scratch)]
        classifier = learn_support(recogniser, args.support, scratch)
        answers = []
        described = progress(recogniser.describer.describe(sources), len(sources), "queries")
        for source, description in zip(sources, described, strict=True):
            if isinstance(description, InputError):
                if len(sources) == 1:
                    raise description
                warn(str(description))
            else:
                answers.append(classifier.predict([description])[0].to_json(source.name))
    print(json.dumps(answers))
