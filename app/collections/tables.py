"""Tables of files and labels, as spreadsheets save them; and tables for spreadsheets to open."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..media.atomic import atomic_write
from ..media.failures import reading
from ..media.limits import MAX_TABLE_BYTES, check_file
from ..media.names import one_line
from .text import likeliest_encoding

SPREADSHEET_ENCODINGS = ["utf_16", "cp1252"]
DELIMITERS = ",\t;|"
HEADER_SEARCH_ROWS = 20  # a title and notes may stand above the header
# In each, an earlier heading wins over a later one.
HEADINGS = {
    "file": (
        *("path", "filepath", "imagepath", "videopath", "file", "files", "filename"),
        *("image", "imagename", "video", "videoname", "clip", "clipname", "photo"),
    ),
    "label": ("label", "labels", "labelname", "classname", "class", "category"),
    "group": ("group", "groups", "groupid"),
}
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
SWALLOWED_ROW = re.compile(r"[\r\n].*[,;\t|]")
UNCLOSED = "a quotation mark is opened and never closed"
NOT_A_COLLECTION = "not a folder, a zip, a saved set, or a CSV or TSV table with the columns file and label"


@dataclass(frozen=True)
class Row:
    line: int
    file: str
    label: str  # may be empty
    group: str | None


def read_rows(path: Path, name: str, *, needs: str = "label") -> list[Row] | None:
    """The rows under the header, or None if this is not a table with a file column and the column that it `needs`."""
    with reading(name, NOT_A_COLLECTION):
        check_file(name, path, MAX_TABLE_BYTES)
        data = path.read_bytes()
    text = data.decode(likeliest_encoding(data, SPREADSHEET_ENCODINGS), "replace").removeprefix("\ufeff")
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        columns: dict[str, int] = {}
        try:
            while not {"file", needs} <= columns.keys() and reader.line_num < HEADER_SEARCH_ROWS:
                header = next(reader)
                columns = _columns(header)
        except (csv.Error, StopIteration):
            continue
        if {"file", needs} <= columns.keys():
            with reading(name, UNCLOSED):
                lines = [(reader.line_num, cells) for cells in reader if cells != header and "".join(cells).strip()]
            return [_row(line, cells, header, columns, name) for line, cells in lines]
    return None


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _columns(header: list[str]) -> dict[str, int]:
    headings = [_heading(cell) for cell in header]
    found = {role: [headings.index(word) for word in words if word in headings] for role, words in HEADINGS.items()}
    return {role: places[0] for role, places in found.items() if places}


def _row(line: int, cells: list[str], header: list[str], columns: dict[str, int], name: str) -> Row:
    if "".join(cells[len(header) :]).strip():
        raise InputError(f"{name}, line {line}: more cells than headings; put quotes round a name with a comma in it")
    values = {role: _unguarded(cells[place].strip()) for role, place in columns.items() if place < len(cells)}
    if any(SWALLOWED_ROW.search(cell) for cell in values.values()):
        raise InputError(f"{name}, line {line}: {UNCLOSED}")
    return Row(
        line, values.get("file", ""), one_line(values.get("label", "")), one_line(values.get("group", "")) or None
    )


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write atomically, in UTF-8 that Excel recognises. Text that would run as a formula gets an apostrophe first."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in (header, *rows))
    with atomic_write(path) as file:
        file.write(text.getvalue().encode("utf-8-sig", "replace"))
