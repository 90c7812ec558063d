"""Tables of recordings' segments: those to learn from, and those to lay beside a scan."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from ..errors import InputError, OnProblem
from ..media.names import check_distinct, clean_class_name, listed
from ..media.source import Item, Source
from .entries import base_of, shown_name, without_suffix
from .given import File, collection_of
from .headings import roles_of
from .labelled import Collection
from .options import USUAL, ReadingOptions
from .parts import Parts
from .rows import NoLabelsError, rows_of
from .tables import read_table

NEEDS = "it needs a start, an end and a label for each segment: a table, ELAN's .eaf, BORIS's events, or subtitles"


def annotated_in(given: File | Collection, on_problem: OnProblem, options: ReadingOptions = USUAL) -> Collection:
    """A model's rows count too: whoever calls a recording annotated has checked them, and a gap would mean nothing."""
    collection = collection_of(given, replace(options, columns={"labelled_by": "", **options.columns}))
    for problem in collection.problems:
        on_problem(problem)
    if whole := [item.source.name for item in collection.items if not item.source.trim]:
        raise InputError(f"{listed(whole, 3)}: annotated recordings need a start and an end for each segment")
    return collection


def segments_in(
    table: Source, recordings: Sequence[Source], on_problem: OnProblem, options: ReadingOptions = USUAL
) -> list[Item]:
    """Those of these recordings, which the table names by their files' names; of a single one, it need name none."""
    read = read_table(table.path, table.name, options.columns)
    columns = roles_of(read.headings, options.columns) if read else {}
    if not (read and "start" in columns and columns.keys() & {"end", "duration"}):
        raise InputError(f"{table.name}: {NEEDS}")
    try:
        rows = rows_of(read, columns)
    except NoLabelsError as error:
        raise InputError(f"{table.name}: {error}, only {listed(read.headings, 10)}") from error
    files = {row.cells.get("file", "") for row in rows}
    if len(recordings) == 1 and files <= {"", without_suffix(base_of(table.name))}:
        meant = dict.fromkeys(files, recordings[0])
    else:
        meant = {_naming(recording, files, table.name): recording for recording in recordings}
        if len(meant) < len(recordings):
            raise InputError(f"{table.name}: it does not tell apart {listed([source.name for source in recordings])}")
    found = [(row, meant[file]) for row in rows if row.labels and (file := row.cells.get("file", "")) in meant]
    parts, items = Parts(read, columns, options.times), []
    parts.settle(found)
    for row, recording in found:
        try:
            items.append(Item(replace(recording, trim=parts.cut(row, recording).trim), clean_class_name(row.labels[0])))
        except InputError as error:
            on_problem(f"{table.name}, line {row.line}: left out, because {error}")
    check_distinct(item.label for item in items)
    return items


def _naming(recording: Source, cells: set[str], table: str) -> str:
    """The cell whose path ends most like the recording's. A converted copy has another extension, so none counts."""

    def shared(cell: str) -> int:
        ours, theirs = (
            Path(without_suffix(shown_name(path)).casefold()).parts[::-1] for path in (recording.name, cell)
        )
        return sum(1 for _ in takewhile(bool, map(str.__eq__, ours, theirs)))

    ranked = sorted(cells, key=shared, reverse=True)
    if not (ranked and shared(ranked[0])):
        raise InputError(
            f"{table}: it has no segments of {recording.name}, only of {listed(sorted(cells), 3) or 'none'}"
        )
    if ranked[1:] and shared(ranked[1]) == shared(ranked[0]):
        raise InputError(f"{table}: {recording.name} could be {ranked[0]} or {ranked[1]}")
    return ranked[0]
