"""`report --support SET [--test COLLECTION]`: find the failures of a set of examples, and explain them."""

import argparse
import functools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from ..analysis.findings import Findings
from ..analysis.fingerprints import Fingerprints, middle_frame
from ..analysis.study import HeldOut, Study
from ..analysis.sweeps import SWEEPS, sweep, sweeps_for
from ..errors import InputError
from ..plots.report import write_report
from ..recognition.method import Example
from ..recognition.recogniser import Recogniser
from .common import add_model_options, progress, read_examples, recogniser_for, scratch_folder
from .options import check_output_file

USUAL_OUTPUT = Path("report.html")
PICTURES_KEPT = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--support", required=True, type=Path, help="the examples: a folder, zip, table or .lens file")
    parser.add_argument("--test", type=Path, help="labelled files to judge on (default: each example, left out)")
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
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.sweep_items is not None and args.sweep_items < 1:
        raise InputError(f"--sweep-items must be 1 or more, not {args.sweep_items}")
    recogniser, picture = recogniser_for(args), functools.lru_cache(PICTURES_KEPT)(middle_frame)
    output = args.output or (None if args.json else USUAL_OUTPUT)
    for path in filter(None, (output, args.csv)):
        check_output_file(path, [args.support, *([args.test] if args.test else [])])
    with scratch_folder() as scratch:
        study = _study(recogniser, args, scratch)
        findings = Findings(study, Fingerprints(picture), progress)
        for name in sweeps_for(study) if args.sweep == [] else args.sweep or ():
            findings.sweeps[name] = sweep(study, recogniser.describer, name, limit=args.sweep_items, track=progress)
        if args.csv:
            findings.write_csv(args.csv)
        if output:
            write_report(output, findings, model=recogniser.method.title, picture=picture)
            print(f"Wrote {output}", file=sys.stderr)

        def path_of(item: Example) -> str:
            """A file from a zip has no path of its own, so it is named within the zip."""
            path, collection = item.item.source.path, args.test if isinstance(item, HeldOut) else args.support
            return str(collection / item.name if path.is_relative_to(scratch) else path)

        print(json.dumps(findings.to_json(path_of)) if args.json else "\n".join(_summary(findings)))


def _study(recogniser: Recogniser, args: argparse.Namespace, scratch: Path) -> Study:
    examples, descriptions = read_examples(recogniser, args.support, scratch)
    tests = read_examples(recogniser, args.test, scratch)[0] if args.test else None
    fit = functools.partial(recogniser.fit, class_descriptions=descriptions)
    return Study(fit(examples), fit, tests)


def _summary(findings: Findings) -> Iterator[str]:
    study, audits = findings.study, findings.audits
    judged = "test items" if study.has_tests else "examples, each left out"
    yield f"Accuracy on {len(study.outcomes)} {judged}: {findings.scores.accuracy}"
    yield f"Plain prototypes: {findings.scores.prototypes}"
    yield from study.caveats()
    yield from (f"{one.item.name}: {one.sentence}" for found in (audits.suspects, audits.outliers) for one in found)
    yield from (f"{pair.first.name} and {pair.second.name}: {pair.sentence}" for pair in audits.duplicates)
    yield from (pair.sentence for pair in audits.confused)
    if audits.shortcut:
        yield audits.shortcut.sentence
    for name, swept in findings.sweeps.items():
        yield f"{SWEEPS[name]}: " + ", ".join(f"{point.accuracy:.0%} right at {point.at:g}" for point in swept.points)
