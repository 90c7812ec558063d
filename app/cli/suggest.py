"""`suggest FOLDER --count N`: the files that are most worth labelling."""

import argparse
import json
from pathlib import Path

from ..collections.given import sources_of
from ..lens import Lens
from ..media.names import one_line
from .common import add_model_options, options_of, taught_lens, warn
from .reading import add_reading_options, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a folder or archive of files that have no labels")
    parser.add_argument("--count", type=int, default=10, metavar="N", help="how many to list (default: 10)")
    parser.add_argument("--support", type=Path, metavar="SET", help="the examples so far, to list the most useful next")
    parser.add_argument("--json", action="store_true", help="print one JSON list instead of a name on each line")
    add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    files = list(sources_of(args.folder, "file", warn, reading_options(args)))
    lens = taught_lens(args, args.support) if args.support else Lens(**options_of(args))
    names = lens.suggest(files, args.count, on_problem=warn)
    if args.json:
        print(json.dumps([{"file": name} for name in names]))
    else:
        print(*map(one_line, names), sep="\n")
