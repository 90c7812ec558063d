"""`predict --support SET QUERY...`: recognise files, and sort them."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from tqdm import tqdm

from ..collections.reading import list_queries
from ..errors import InputError
from ..media.names import one_line, safe_filename
from ..media.source import Source
from ..recognition.method import NONE_OF_THESE, Classifier
from ..sorting import Placing, SortedFolders, copy_into, write_table, write_zip
from ..temporal.answers import Answer, Answerer
from .common import add_model_options, learn_support, progress, recogniser_for, scratch_folder
from .options import add_answer_options, check_output_file, check_output_folder

MAX_LABEL_COLUMN = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("queries", nargs="+", type=Path, metavar="QUERY", help="a file, or a folder or zip of files")
    add_answer_options(parser)
    parser.add_argument(
        "--sort-into",
        type=Path,
        metavar="DIR",
        help="copy the files into a folder for each class, here or in a new .zip; no file is moved or replaced",
    )
    parser.add_argument("--explain", type=Path, metavar="DIR", help="write each query's maps and plots here")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    problems: list[InputError] = []
    with scratch_folder() as scratch:
        sources = _list_sources(args.queries, scratch, problems)
        _check_outputs(args, sources)
        if sources:
            recogniser = recogniser_for(args)
            classifier = learn_support(recogniser, args.support, scratch)
            results = Answerer(recogniser.describer).answer_files(classifier, sources, sensitivity=args.sensitivity)
            answers = _readable(progress(results, len(sources), "queries"), problems)
            answers = _filed(answers, classifier, args)
            if args.json:
                _print_json(answers)
            else:
                _print_table(answers, classifier.classes)
    if problems:
        sys.exit(2)


def _report(problem: InputError, problems: list[InputError]) -> None:
    problems[:] = [problem]
    tqdm.write(f"error: {problem}", file=sys.stderr)


def _list_sources(queries: Sequence[Path], scratch: Path, problems: list[InputError]) -> list[Source]:
    sources = []
    for query in queries:
        try:
            sources += list_queries(query, scratch, on_problem=lambda line: _report(InputError(line), problems))
        except InputError as error:
            _report(error, problems)
    return sources


def _readable(results: Iterable[Answer | InputError], problems: list[InputError]) -> Iterator[Answer]:
    for result in results:
        if isinstance(result, InputError):
            _report(result, problems)
        else:
            yield result


def _is_zip(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".zip"


def _check_outputs(args: argparse.Namespace, sources: list[Source]) -> None:
    if args.csv:
        check_output_file(args.csv, [args.support], [*args.queries, *(source.path for source in sources)])
    if _is_zip(args.sort_into) and args.sort_into.exists():
        raise InputError(f"{args.sort_into}: it exists already; name a new zip")
    for folder in filter(None, (args.sort_into, args.explain)):
        check_output_folder(folder, [args.support, *args.queries])


def _filed(answers: Iterable[Answer], classifier: Classifier, args: argparse.Namespace) -> Iterator[Answer]:
    """The same answers, with the files that were asked for written on the way."""
    layout, zipping, placings = SortedFolders(classifier.classes), _is_zip(args.sort_into), []
    for number, answer in enumerate(answers, 1):
        placing = Placing.of(answer)
        if args.csv or zipping:
            placings.append(placing)
        if args.sort_into and not zipping:
            copy_into(args.sort_into, layout, placing)
        if args.explain:
            _explain(args.explain, number, classifier, answer)
        yield answer
    if args.csv and placings:
        write_table(args.csv, placings)
    if zipping and placings:
        write_zip(args.sort_into, layout, placings)


def _explain(folder: Path, number: int, classifier: Classifier, answer: Answer) -> None:
    from ..plots.export import write_explanation  # Plotly is slow to import, and only this needs it

    own = folder / f"{number}-{safe_filename(PurePath(answer.source.name).stem)}"
    write_explanation(own, classifier, answer.source, answer.features, answer.prediction)


def _print_json(answers: Iterable[Answer]) -> None:
    """One list, with an answer on each line as it comes; nothing at all if no query could be answered."""
    opened = False
    for answer in answers:
        print(",\n " if opened else "[", json.dumps(answer.to_json()), sep="", end="", flush=True)
        opened = True
    if opened:
        print("]")


def _print_table(answers: Iterable[Answer], classes: Sequence[str]) -> None:
    width = min(max(map(len, [*classes, NONE_OF_THESE])), MAX_LABEL_COLUMN)
    for number, answer in enumerate(answers):
        if number == 0:
            tqdm.write(f"{'answer':{width}}  probability  familiarity  file")
        placing = Placing.of(answer)
        probability = "" if placing.unknown else f"{placing.probability:.2f}"
        notes = [f"best at {placing.stretch[0]:.1f}-{placing.stretch[1]:.1f} s"] if placing.stretch else []
        notes += [f"closest to {placing.label}"] if placing.unknown and len(classes) > 1 else []
        name = one_line(placing.source.name) + (f"  ({'; '.join(notes)})" if notes else "")
        tqdm.write(f"{placing.group:{width}}  {probability:>11}  {placing.familiarity:11.2f}  {name}")
