"""A table's lines as rows of a file and its label, whichever columns hold them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..errors import InputError
from ..media.names import listed, one_line
from .entries import SUFFIX, shown_name
from .headings import places_for, roles_of
from .options import Choice
from .tables import Line, Table

WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")  # pandas writes 1 as 1.0 in a column that has a gap
NO_VALUE = {"", "nan", "null", "n/a", "#n/a", "?"}
TICKS = {"1": True, "true": True, "0": False, "false": False, "": False}


class NoLabelsError(InputError):
    """Why a table gives no labels, as words that follow "because". Each of `choices` would make it give some."""

    def __init__(self, reason: str, choices: tuple[Choice, ...] = (), *, is_expected: bool = False) -> None:
        super().__init__(reason)
        self.choices, self.is_expected = choices, is_expected


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]  # by role, with every role that the table has
    labels: tuple[str, ...]  # none where it is unlabelled

    @property
    def file(self) -> str:
        return self.cells["file"]

    @property
    def group(self) -> str | None:
        return plain_value(self.cells.get("group", "")) or None


def plain_value(cell: str) -> str:
    text = one_line(cell)
    return "" if text.lower() in NO_VALUE else match[1] if (match := WHOLE_NUMBER.fullmatch(text)) else text


def columns_of(
    table: Table, chosen: Mapping[str, str], names_a_file: Callable[[str], bool], needs: str = "label"
) -> dict[str, int]:
    """By their headings; but the file column is the likeliest of those that do name a file."""
    columns = roles_of(table.headings, chosen)
    if missing := [heading for role, heading in chosen.items() if heading and role not in columns]:
        raise NoLabelsError(f"it has no column {missing[0]}, only {listed(table.headings)}")
    if needs not in columns:  # with a column for each class, `left` and `stop` are classes
        columns = {role: p for role, p in columns.items() if role in (*chosen, "file") or not _is_ticks(table, p)}
    others = {place for role, place in columns.items() if role != "file"}
    candidates = [*places_for("file", table.headings), *spare_places(table, {})]
    # A column of row numbers names files called 1.jpg and 2.jpg too, so whole names come first.
    candidates.sort(key=lambda place: not SUFFIX.search(next(table.column(place), "")))
    for place in [columns["file"]] if chosen.get("file") else dict.fromkeys(candidates):
        if place not in others and any(map(names_a_file, table.column(place))):
            return columns | {"file": place}
    first = next(filter(None, table.column(columns["file"])), "") if "file" in columns else ""
    raise NoLabelsError("it names none of the files" + f" ({not_found(first)})" * bool(first))


def not_found(cell: str) -> str:
    as_folder = ", as a file or as a folder of continuous frames (see --numbered)"
    return f"{shown_name(cell)[:200]} was not found" + as_folder * ("/" in cell and not SUFFIX.search(cell))


def spare_places(table: Table, columns: Mapping[str, int]) -> list[int]:
    return [place for place, heading in enumerate(table.headings) if heading and place not in columns.values()]


def rows_of(table: Table, columns: Mapping[str, int], needs: str = "label") -> list[Row]:
    """Labels are in the label column, at the end of a list's lines, or ticked in a column for each class."""
    ticked: list[int] = []
    if needs not in columns:
        spare = spare_places(table, columns)
        if _is_a_list(table, columns):
            columns = {**columns, needs: spare[-1]}
        elif not (needs == "label" and (ticked := _tick_columns(table, spare))):
            choices = column_choices(table, spare, needs)
            hint = " (--column label=HEADING names another)" * bool(spare and needs == "label")
            raise NoLabelsError(f"it has no column called {needs}{hint}", choices, is_expected=not spare)
    table.check(list(columns.values()))

    def labels(line: Line) -> tuple[str, ...]:
        names = [table.headings[place] for place in ticked if _tick(line.cell(place))]
        return tuple(filter(None, map(plain_value, [line.cell(columns["label"])] if "label" in columns else names)))

    return [Row(line.number, {r: line.cell(p) for r, p in columns.items()}, labels(line)) for line in table.lines]


def _is_a_list(table: Table, columns: Mapping[str, int]) -> bool:
    """`path label`, or `folder frames label` as video toolkits write it."""
    counts_frames = len(table.headings) == 3 and all(
        line.cell(1).isdigit() and "." not in line.cell(0)[-5:] for line in table.lines
    )
    return not table.has_header and columns["file"] == 0 and (len(table.headings) == 2 or counts_frames)


def _tick(cell: str) -> bool | None:
    return TICKS.get(plain_value(cell).lower())


def _is_ticks(table: Table, place: int) -> bool:
    return all(_tick(cell) is not None for cell in table.column(place))


def _tick_columns(table: Table, spare: list[int]) -> list[int]:
    """Flags, such as `blurred` and `night`, differ from classes in that a row may have any number of them."""
    places = [place for place in spare if _is_ticks(table, place)]
    single = sum(sum(bool(_tick(line.cell(place))) for place in places) == 1 for line in table.lines)
    needed = len(table.lines) / 2 if places == spare else len(table.lines) - 1
    return places if table.has_header and len(places) > 1 and single > needed else []


def column_choices(table: Table, places: list[int], role: str) -> tuple[Choice, ...]:
    def choice(place: int) -> Choice:
        values = [value[:30] for value in dict.fromkeys(map(plain_value, table.column(place))) if value]
        return Choice(
            f"the {role}s in column {table.headings[place]}: {listed(values, 3)}", role, table.headings[place]
        )

    return tuple(map(choice, places))
