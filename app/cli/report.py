"""`report --support SET [--test COLLECTION]`: find the failures of a set of examples, and explain them."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from ..analysis.sweeps import SWEEPS
from ..collections.given import collection_of
from ..errors import InputError
from ..media.outputs import PREDICTIONS, REPORT
from .common import add_model_options, taught_lens, warn
from .options import add_limit_option, check_outputs
from .reading import COLLECTION_HELP, add_reading_options, announced, reading_options

USUAL_OUTPUT = Path("report.html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--support", required=True, type=Path, help=f"the examples: {COLLECTION_HELP}")
    parser.add_argument(
        "--test", type=Path, help="labelled files to judge on (default: a test split, or each example left out)"
    )
    parser.add_argument("-o", "--output", type=Path, help=f"the HTML file (default: {USUAL_OUTPUT}; none with --json)")
    parser.add_argument("--json", action="store_true", help="print the findings as one JSON object")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write every prediction to a table")
    parser.add_argument(
        "--sweep",
        nargs="*",
        choices=SWEEPS,
        metavar="NAME",
        help=f"add accuracy against the strength of {', '.join(SWEEPS)} (with no name: all that apply)",
    )
    parser.add_argument("--sweep-items", type=int, metavar="N", help="disturb only N items, chosen at random")
    add_limit_option(parser)
    add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.sweep_items is not None and args.sweep_items < 1:
        raise InputError(f"--sweep-items must be 1 or more, not {args.sweep_items}")
    output = args.output or (None if args.json else USUAL_OUTPUT)
    check_outputs({REPORT: output, PREDICTIONS: args.csv}, [args.support, args.test])
    sweeps = None if args.sweep == [] else args.sweep or ()
    test = None
    if args.test:  # the options that choose among tables and splits are for the examples
        options = replace(reading_options(args), labels=None, subset=None)
        test = announced(collection_of(args.test, options).for_testing, args.test)
    report = taught_lens(args, args.support).report(test, sweeps=sweeps, sweep_items=args.sweep_items, on_problem=warn)
    if args.csv:
        report.save_csv(args.csv)
    if output:
        report.save(output)
        print(f"Wrote {output}", file=sys.stderr)
    print(json.dumps(report.to_json()) if args.json else report)
