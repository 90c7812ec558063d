"""Which class each file belongs to, by the rows of one table or several."""

from collections import Counter, defaultdict
from collections.abc import Mapping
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
from .rows import NoLabelsError, Row, columns_of, rows_of
from .tables import Table, read_table
from .words import is_placeholder, split_named

NOT_A_TABLE = "it is not a table that names any of the files"
PLACEHOLDERS = "its labels are placeholders"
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


def _open(source: Source, finder: Finder, chosen: Mapping[str, str], needs: str) -> tuple[Table, dict[str, int]]:
    def names_a_file(cell: str) -> bool:
        return bool(finder.matches(cell, source.name))

    try:
        table = read_table(source.path, source.name, chosen, names_a_file)
    except InputError as error:  # it may be any program's file, so it does not end the reading
        raise NoLabelsError(str(error).removeprefix(source.name).lstrip(":, ")) from error
    if not table:
        raise NoLabelsError(NOT_A_TABLE)
    return table, columns_of(table, chosen, names_a_file, needs)


def by_table(source: Source, finder: Finder, clips: Clips, options: ReadingOptions, *, is_chosen: bool) -> Tabled:
    """A table that a person has chosen is taken at its word. Any other may be a model's answers, or a blank form."""
    table, columns = _open(source, finder, options.columns, "label")
    read = Tabled(source.name)
    if not is_chosen and "probability" in columns and "labelled_by" not in columns:
        raise NoLabelsError("it holds a model's answers", (read.choice,), is_expected=True)
    if not is_chosen and "submission" in base_of(source.name).lower():
        raise NoLabelsError(PLACEHOLDERS, (read.choice,), is_expected=True)
    rows = rows_of(table, columns)
    labels = dict.fromkeys(label for row in rows for label in row.labels)
    if not labels:
        raise NoLabelsError("its column of labels is empty", is_expected=True)
    if not is_chosen and len(labels) == 1 and is_placeholder(*labels):
        raise NoLabelsError(PLACEHOLDERS, (read.choice,), is_expected=True)
    check_distinct(labels, as_typed=True)
    if by_model := [row for row in rows if not _is_by_a_person(row)]:
        read.guessed = [file for row in by_model for file in finder.matches(row.file, read.name)]
        read.remarks.append(f"only what a person labelled, and not {counted(len(by_model), 'row')} by a model")
    _add_rows(read, list(filter(_is_by_a_person, rows)), Parts(table, columns, options.times), finder, clips)
    if not read.splits:
        raise InputError(f"{read.name}: no row is usable ({[*read.problems, 'a model labelled them all'][0]})")
    return read


def _add_rows(read: Tabled, rows: list[Row], parts: Parts, finder: Finder, clips: Clips) -> None:
    left_out, found, seen = {}, [], set()
    for row in rows:
        try:
            found.append((row, finder.find(_checked(row).file, read.name, _stated_split(row, read.name))))
        except InputError as error:
            left_out[row.line] = error
    clips.pack([file for _, file in found])
    parts.settle(found)
    read.remarks += parts.remarks
    uses = Counter(file.path for _, file in found)
    for row, file in found:
        try:
            group = row.group or (file.name if parts.remarks and uses[file.path] > 1 else None)
            item = Item(parts.cut(row, file), clean_class_name(*row.labels), group)
            if (key := (replace(item.source, name=""), item.label)) in seen:
                raise InputError(f"{file.name} is listed twice")
            seen.add(key)
            read.splits.setdefault(_stated_split(row, read.name) or finder.split_of(file), []).append(item)
        except InputError as error:
            left_out[row.line] = error
    kept = {label for _, label in seen}
    lost = dict.fromkeys(label for row in rows if row.file for label in row.labels if label not in kept)
    lines = [f"{read.name}, line {line}: left out, because {why}" for line, why in sorted(left_out.items())]
    read.problems = _at_most(lines) + _at_most(list(map(empty_class, lost)))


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


def _at_most(lines: list[str], most: int = MAX_LINE_PROBLEMS) -> list[str]:
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], f"{lines[most - 1]} (and {len(lines) - most:,} more such lines)"]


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
        for row in rows_of(*_open(source, finder, {}, "group"), needs="group"):
            try:
                groups |= {finder.find(row.file, source.name).path: row.group} if row.group else {}
            except InputError as error:
                problems.append(f"{source.name}, line {row.line}: {error}")
        if not groups:
            raise NoLabelsError(problems[0] if problems else "its column of groups is empty")
    except NoLabelsError as error:
        raise InputError(f"{source.name}: it gives no file a group, because {error}; mend it or remove it") from error
    return groups, _at_most(problems, 1)
