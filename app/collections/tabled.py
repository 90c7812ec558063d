"""Which class each file belongs to, by the rows of one table or several."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from ..media.names import check_distinct, clean_class_name, counted, listed
from ..media.source import Item, Source
from .entries import base_of, shown_name, without_suffix
from .finders import Finder
from .labelled import Collection
from .labelling import BY_FOLDERS, empty_class
from .numbered import Clips
from .options import Choice, ReadingOptions, UnclearError
from .parts import Parts
from .rows import NoLabelsError, Row, columns_of, rows_of, spare_places
from .tables import Table, read_table
from .words import is_placeholder, split_named, words_of

NOT_A_TABLE = "it is not a table that names any of the files"
MAX_LINE_PROBLEMS = 20


@dataclass
class Tabled:
    """What one table says."""

    name: str
    splits: dict[str, list[Item]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    guessed: list[Source] = field(default_factory=list)  # the files that it says a model labelled

    @property
    def items(self) -> list[Item]:
        return [item for items in self.splits.values() for item in items]

    @property
    def files(self) -> list[Source]:
        return [*(item.source for item in self.items), *self.guessed]

    @property
    def choice(self) -> Choice:
        return Choice(f"the labels in {self.name}", "labels", self.name)


def _open(source: Source, finder: Finder, chosen: dict[str, str]) -> tuple[Table, dict[str, int]]:
    def names_a_file(cell: str) -> bool:
        return bool(finder.matches(cell, source.name))

    if not (table := read_table(source.path, source.name, chosen, names_a_file)):
        raise NoLabelsError(NOT_A_TABLE)
    return table, columns_of(table, chosen, names_a_file)


def by_table(source: Source, finder: Finder, clips: Clips, options: ReadingOptions, *, is_chosen: bool) -> Tabled:
    """A table that a person has chosen is taken at its word. Any other may be a model's answers, or a blank form."""
    name = source.name
    table, columns = _open(source, finder, dict(options.columns))
    read = Tabled(name)
    choose = (read.choice,)
    if not is_chosen and "probability" in columns and "labelled_by" not in columns:
        raise NoLabelsError("it holds a model's answers", choose, is_expected=True)
    if not is_chosen and "submission" in words_of(base_of(name)):
        raise NoLabelsError("its labels are placeholders", choose, is_expected=True)
    rows = rows_of(table, columns)
    labels = dict.fromkeys(label for row in rows for label in row.labels)
    if not labels or (not is_chosen and len(labels) == 1 and is_placeholder(*labels)):
        raise NoLabelsError("its labels are placeholders", choose * len(labels), is_expected=True)
    check_distinct(labels)

    left_out, found, by_model = {}, [], [row for row in rows if not _is_by_a_person(row)]
    for row in filter(_is_by_a_person, rows):
        try:
            found.append((row, finder.find(_checked(row).file, name, _stated_split(row, name))))
        except InputError as error:
            left_out[row.line] = error
    if by_model:
        read.guessed = [file for row in by_model for file in finder.matches(row.file, name)]
        read.remarks.append(f"only what a person labelled, and not {counted(len(by_model), 'row')} by a model")
    clips.pack([file for _, file in found])
    parts = Parts(table, columns, found, options.times)
    read.remarks += parts.remarks
    uses = Counter(file.path for _, file in found)
    if not parts.remarks and spare_places(table, columns)[1:]:
        _check_whole_files(table, found)
    seen = set()
    for row, file in found:
        try:
            group = row.group or (file.name if parts.remarks and uses[file.path] > 1 else None)
            item = Item(parts.cut(row, file), clean_class_name(*row.labels), group)
            if (key := (replace(item.source, name=""), item.label)) in seen:
                raise InputError(f"{file.name} is listed twice")
            seen.add(key)
            read.splits.setdefault(_stated_split(row, name) or finder.split_of(file), []).append(item)
        except InputError as error:
            left_out[row.line] = error
    read.problems = _at_most(f"{name}, line {line}: left out, because {why}" for line, why in sorted(left_out.items()))
    wanted = dict.fromkeys(label for row in rows if _is_by_a_person(row) and row.file for label in row.labels)
    kept = {item.label for item in read.items}
    read.problems += _at_most(empty_class(label) for label in wanted if label not in kept)
    if not kept:
        raise InputError(f"{name}: no row is usable ({[*read.problems, 'a model labelled them all'][0]})")
    return read


def _is_by_a_person(row: Row) -> bool:
    return row.cells.get("labelled_by", "").lower() != "model"


def _checked(row: Row) -> Row:
    if not row.file:
        raise InputError(f"{listed(row.labels) or 'it'} has no file")
    if len(row.labels) != 1:
        raise InputError(f"{shown_name(row.file)} has {'several classes' if row.labels else 'no label'}")
    return row


def _stated_split(row: Row, table: str) -> str | None:
    return split_named(row.cells.get("split", "")) or split_named(without_suffix(base_of(table)))


def _check_whole_files(table: Table, found: list[tuple[Row, Source]]) -> None:
    """Rows that give most files several classes are about parts of them, in columns that were not understood."""
    labels = defaultdict(set)
    for row, file in found:
        labels[file.path].add(row.labels)
    if 2 * sum(len(some) > 1 for some in labels.values()) > len(labels):
        raise InputError(
            f"{table.name}: it gives most files several classes; say which of {listed(table.headings, 10)} mark the "
            "parts, as with --column start=HEADING --column end=HEADING, or xmin, ymin, xmax and ymax"
        )


def _at_most(lines: Iterable[str]) -> list[str]:
    shown, rest = (every := list(lines))[:MAX_LINE_PROBLEMS], len(every) - MAX_LINE_PROBLEMS
    return [*shown[:-1], f"{shown[-1]} (and {rest:,} more such lines)"] if rest > 0 else shown


def combined(tables: list[Tabled], name: str) -> dict[str, Collection]:
    """By split. Tables join where they do not contradict one another, as `train.txt` and `val.txt` do."""
    said: dict[Source, tuple[set[tuple[Source, str]], str]] = {}
    for table in tables:
        by_file = defaultdict(set)
        for item in table.items:
            by_file[Source(item.source.path, item.source.name)].add((item.source, item.label))
        for file, labels in by_file.items():
            earlier, other = said.setdefault(file, (labels, table.name))
            if earlier != labels:
                choices = [*(each.choice for each in tables), Choice("the folders", "labels", BY_FOLDERS)]
                raise UnclearError(f"{name}: {other} and {table.name} label {file.name} differently", choices)
    splits = {}
    for split in dict.fromkeys(split for table in tables for split in table.splits):
        used = [table for table in tables if split in table.splits]
        splits[split] = Collection(
            list({(item.source, item.label): item for table in used for item in table.splits[split]}.values()),
            [problem for table in used for problem in table.problems],
            origin=listed([table.name for table in used], 3),
            remarks=list(dict.fromkeys(remark for table in used for remark in table.remarks)),
        )
    return splits


def groups_in(source: Source, finder: Finder) -> tuple[dict[Path, str], list[str]]:
    """By each file's path. Without its groups a measurement would leak, so a `groups.csv` must give some."""
    groups: dict[Path, str] = {}
    problems = []
    try:
        for row in rows_of(*_open(source, finder, {}), needs="group"):
            try:
                groups |= {finder.find(row.file, source.name).path: row.group} if row.group else {}
            except InputError as error:
                problems.append(f"{source.name}, line {row.line}: {error}")
        if not groups:
            raise NoLabelsError(problems[0] if problems else "its column of groups is empty")
    except NoLabelsError as error:
        raise InputError(f"{source.name}: it gives no file a group, because {error}; mend it or remove it") from error
    more = f" (and {len(problems) - 1:,} more such lines)" * (len(problems) > 1)
    return groups, [problem + more for problem in problems[:1]]
