"""`evaluate COLLECTION`: mean accuracy over random N-way K-shot episodes, beside plain prototypes."""

import argparse
import json
from pathlib import Path

from ..analysis.episodes import USUAL_WAY
from ..lens import Lens
from ..media.names import listed
from .common import add_model_options, options_of, warn
from .reading import COLLECTION_HELP, add_reading_options, given_collection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("collection", type=Path, help=COLLECTION_HELP)
    parser.add_argument("--way", type=int, help=f"classes in an episode (default: {USUAL_WAY}, or all if fewer)")
    parser.add_argument("--shot", type=int, default=1, help="examples of each class (default: %(default)s)")
    parser.add_argument("--queries", type=int, default=5, help="the most queries of each class (default: %(default)s)")
    parser.add_argument("--episodes", type=int, default=600, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    lens, plan = (
        Lens(**options_of(args)),
        {name: getattr(args, name) for name in ("way", "shot", "queries", "episodes", "seed")},
    )
    result = lens.evaluate(given_collection(args, args.collection), **plan, on_problem=warn)
    if result.left_out:
        warn(f"{listed(result.left_out)}: left out, for want of {args.shot} examples and a query from another group")
    if args.json:
        print(json.dumps(result.to_json()))
    else:
        drawn = f"{result.episodes} episodes, {result.queries} queries, from {result.classes} classes"
        print(f"{result.way}-way {result.shot}-shot: {drawn}")
        print(f"{lens.title}: {result.accuracy}\nPlain prototypes: {result.prototypes}")
