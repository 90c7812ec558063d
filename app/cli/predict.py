"""`predict --support SET QUERY...`: recognise files, and sort them."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from tqdm import tqdm

from ..collections.given import sources_of
from ..errors import InputError
from ..lens import Answer, Lens
from ..media.names import NONE_OF_THESE, one_line, safe_filename
from ..media.outputs import ANSWERS
from ..progress import tracked
from ..sorting import SortedFolders, copy_into, write_table, write_zip
from .common import add_model_options, taught_lens
from .options import add_answer_options, add_limit_option, check_outputs
from .reading import add_reading_options, announce_frames, reading_options

MAX_LABEL_COLUMN = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "queries", nargs="+", type=Path, metavar="QUERY", help="a file, or a folder, zip or tar of files"
    )
    add_answer_options(parser)
    add_limit_option(parser)
    parser.add_argument(
        "--sort-into",
        type=Path,
        metavar="DIR",
        help="copy the files into a folder for each class, here or in a new .zip; no file is moved or replaced",
    )
    parser.add_argument("--explain", type=Path, metavar="DIR", help="write each query's maps and plots here")
    add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    problems = []

    def on_problem(line: str) -> None:
        problems.append(line)
        tqdm.write(f"error: {line}", file=sys.stderr)

    _check_outputs(args)
    sources = list(sources_of(args.queries, "query", on_problem, reading_options(args)))
    announce_frames(sources, args)
    if sources:
        lens = taught_lens(args, args.support)
        answers = _filed(
            tracked(lens.predict_each(sources, on_problem=on_problem), len(sources), "Queries"), lens, args
        )
        if args.json:
            _print_json(answers)
        elif lens.inspects:
            _print_inspections(answers)
        else:
            _print_table(answers, lens.classes)
    if problems:
        sys.exit(2)


def _is_zip(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".zip"


def _check_outputs(args: argparse.Namespace) -> None:
    if _is_zip(args.sort_into) and args.sort_into.exists():
        raise InputError(f"{args.sort_into}: it exists already; name a new zip")
    if _is_zip(args.sort_into) and args.explain and args.explain.resolve().is_relative_to(args.sort_into.resolve()):
        raise InputError(f"{args.sort_into}: two outputs would go there; give each its own name")
    check_outputs({ANSWERS: args.csv}, [args.support, *args.queries], [args.sort_into, args.explain])


def _filed(answers: Iterable[Answer], lens: Lens, args: argparse.Namespace) -> Iterator[Answer]:
    """The same answers, with the files that were asked for written on the way."""
    folders, zipping, kept = SortedFolders(lens.classes), _is_zip(args.sort_into), []
    for number, answer in enumerate(answers, 1):
        if args.csv or zipping:
            kept.append(replace(answer, probabilities={answer.label: answer.probability}))  # there may be thousands
        if args.sort_into and not zipping:
            copy_into(args.sort_into, folders, answer)
        if args.explain:
            lens.explain(answer).save(args.explain / f"{number}-{safe_filename(PurePath(answer.file).stem)}")
        yield answer
    if args.csv and kept:
        write_table(args.csv, kept)
    if zipping and kept:
        write_zip(args.sort_into, folders, kept)


def _print_json(answers: Iterable[Answer]) -> None:
    """One list, with an answer on each line as it comes; nothing at all if no query could be answered."""
    opened = False
    for answer in answers:
        print(",\n " if opened else "[", json.dumps(answer.to_json()), sep="", end="", flush=True)
        opened = True
    if opened:
        print("]")


def _print_inspections(answers: Iterable[Answer]) -> None:
    for number, answer in enumerate(answers):
        if number == 0:
            tqdm.write(f"{'answer':23}  score  limit  file")
        found = answer.inspection
        assert found
        tqdm.write(f"{found.words:23}  {found.score:5.3f}  {found.limit:5.3f}  {one_line(answer.file)}")


def _print_table(answers: Iterable[Answer], classes: Sequence[str]) -> None:
    width = min(max(map(len, [*classes, NONE_OF_THESE])), MAX_LABEL_COLUMN)
    for number, answer in enumerate(answers):
        if number == 0:
            tqdm.write(f"{'answer':{width}}  probability  familiarity  file")
        probability = "" if answer.unknown else f"{answer.probability:.2f}"
        notes = [f"best at {answer.stretch[0]:.1f}-{answer.stretch[1]:.1f} s"] if answer.stretch else []
        notes += [f"closest to {answer.label}"] if answer.unknown and len(classes) > 1 else []
        name = one_line(answer.source.name) + (f"  ({'; '.join(notes)})" if notes else "")
        tqdm.write(f"{answer.verdict:{width}}  {probability:>11}  {answer.familiarity:11.2f}  {name}")
