"""Tables as spreadsheets and scripts save them; and tables for spreadsheets to open."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..media.atomic import atomic_write
from ..media.failures import reading
from ..media.limits import MAX_TABLE_BYTES, check_file
from .annotations import Stretches, from_boris, from_eaf, from_subtitles
from .entries import base_of, without_suffix
from .headings import roles_of
from .text import likeliest_encoding

SPREADSHEET_ENCODINGS = ["utf_16", "cp1252"]
DELIMITERS = ",\t;|"
HEADER_SEARCH_LINES = 20  # a title and notes may stand above the header
FILE_SEARCH_LINES = 1000  # a download may hold only some of the files that its table lists
# A path, which holds spaces only if it has an extension or quotes; any numbers; and the rest.
LIST_LINE = re.compile(r'("[^"]*"|.*?\.[A-Za-z]\w{1,3}(?=\s|$)|\S+)((?:\s+-?[\d.:]+(?=\s+\S))*)\s*(.*)')
FILE_LIKE = re.compile(r"[./\\]|\d\d")
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
SWALLOWED_ROW = re.compile(r"[\r\n].*[,;\t|]")
UNCLOSED = "a quotation mark is opened and never closed"


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, place: int) -> str:
        return _unguarded(self.cells[place].strip()) if place < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    name: str
    headings: list[str]  # "1", "2"... where it has none
    lines: list[Line]
    delimiter: str = ""
    has_header: bool = True

    def column(self, place: int) -> Iterator[str]:
        return (line.cell(place) for line in self.lines)

    def check(self, places: Iterable[int]) -> None:
        """Refuse cells that have slipped out of these columns."""
        for line in self.lines:
            if "".join(line.cells[len(self.headings) :]).strip():
                cause = "more cells than headings; put quotes round a name with a comma in it"
                raise InputError(f"{self.name}, line {line.number}: {cause}")
            if any(SWALLOWED_ROW.search(line.cell(place)) for place in places):
                raise InputError(f"{self.name}, line {line.number}: {UNCLOSED}")


def read_table(
    path: Path, name: str, chosen: Mapping[str, str], names_a_file: Callable[[str], bool] = lambda _: False
) -> Table | None:
    """None unless it has two headings that are usual or `chosen`, or else a cell that names a file."""
    with reading(name, "it could not be read"):
        check_file(name, path, MAX_TABLE_BYTES)
        data = path.read_bytes()
    text = data.decode(likeliest_encoding(data, SPREADSHEET_ENCODINGS), "replace").removeprefix("\ufeff")
    if name.lower().endswith(".jsonl") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _from_json(text, name)
    if stretches := _from_annotations(data, text, name):
        lines = [
            Line(number, [file or without_suffix(base_of(name)), *rest]) for number, (file, *rest) in stretches.lines
        ]
        return Table(name, stretches.headings, lines)
    splitters = {delimiter: partial(_delimited, text, delimiter) for delimiter in DELIMITERS}
    splitters[" "] = partial(_listed, text)
    for find_header in (partial(_known_header, chosen), partial(_header_above_files, names_a_file)):
        for delimiter, split in splitters.items():
            with suppress(csv.Error):
                if header := find_header(split()):
                    with reading(name, UNCLOSED):
                        lines = [line for line in split() if line.number > header.number and line.cells != header.cells]
                    return Table(name, [cell.strip() for cell in header.cells], lines, delimiter, header.number > 0)
    return None


def _from_annotations(data: bytes, text: str, name: str) -> Stretches | None:
    if "<ANNOTATION_DOCUMENT" in text[:1000]:
        return from_eaf(data, name)
    for delimiter in DELIMITERS:
        with suppress(csv.Error):
            if events := from_boris(_delimited(text, delimiter), name):
                return events
    return from_subtitles(text)


def _delimited(text: str, delimiter: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return (Line(reader.line_num, cells) for cells in reader if "".join(cells).strip())


def _listed(text: str) -> Iterator[Line]:
    """`path label`, where the label may hold spaces."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.startswith("#") and (match := LIST_LINE.match(line.strip())):
            yield Line(number, [cell.strip('"') for cell in (match[1], *match[2].split(), match[3]) if cell])


def _known_header(chosen: Mapping[str, str], lines: Iterator[Line]) -> Line | None:
    known = [(len(roles_of(line.cells, chosen)), line) for line in islice(lines, HEADER_SEARCH_LINES)]
    count, line = max(known, key=lambda pair: pair[0], default=(0, None))
    return line if count > 1 else None


def _header_above_files(names_a_file: Callable[[str], bool], lines: Iterator[Line]) -> Line | None:
    """The last full line of words above the first that names a file, or else numbers for headings, on line 0."""
    above: list[Line] = []
    for line in islice(lines, FILE_SEARCH_LINES):
        places = [place for place in range(len(line.cells)) if names_a_file(line.cell(place))]
        if places:
            filled = [place for place in range(len(line.cells)) if line.cell(place) and place >= places[0]]
            headers = [h for h in above if all(map(h.cell, filled[1:] or filled)) and _is_a_heading(h.cell(places[-1]))]
            width = max(place for place in range(len(line.cells)) if line.cell(place)) + 1
            return headers[-1] if headers else Line(0, [str(place + 1) for place in range(width)])
        above.append(line)
    return None


def _is_a_heading(cell: str) -> bool:
    return not (cell.isdigit() or FILE_LIKE.search(cell))


def _from_json(text: str, name: str) -> Table:
    """JSON Lines, a list of such records, or one object of files and their labels."""
    values: list[tuple[int, Any]] = []
    try:
        whole = json.loads(text)
        is_labels = isinstance(whole, dict) and len(roles_of(list(whole), {})) < 2 and any(map(_text, whole.values()))
        records = [{"file": file, "label": label} for file, label in whole.items()] if is_labels else whole
        values += enumerate(records if isinstance(records, list) else [records], 1)
    except (ValueError, RecursionError):
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            with reading(f"{name}, line {number}", "not valid JSON"):
                values += [(number, json.loads(line))] if line.strip() else []
    rows = [(number, record) for number, record in values if isinstance(record, dict)]
    keys = list(dict.fromkeys(key for _, record in rows[:FILE_SEARCH_LINES] for key in record))[:FILE_SEARCH_LINES]
    return Table(name, keys, [Line(number, [_text(record.get(key)) for key in keys]) for number, record in rows])


def _text(value: object) -> str:
    match value:
        case str(text) | [str(text)]:
            return text
        case (int() | float() as number) | [int() | float() as number]:
            return json.dumps(number)
    return ""


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> bytes:
    """In UTF-8 that Excel recognises. Text that would run as a formula gets an apostrophe first."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_guarded, row) for row in (header, *rows))
    return text.getvalue().encode("utf-8-sig", "replace")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> None:
    with atomic_write(path) as file:
        file.write(csv_bytes(header, rows, delimiter))
