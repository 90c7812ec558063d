"""Rows that are part of a file: their times as a trim, and their box as a rectangle."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ..errors import InputError
from ..media.reader import open_footage, picture_size
from ..media.source import Rectangle, Source, Trim
from .headings import squashed
from .options import Choice, UnclearError
from .rows import Row, column_choices, spare_places
from .tables import Table

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)")
UNIT_WORDS = {"frames": "frame", "milliseconds": "millisec|msec|(?<!h)ms$", "seconds": "sec|s$"}
WHOLE_FILES = Choice("whole files", "start", "")
OVERRUN_SECONDS = 1  # people round an end up
# A box's columns, and its left, top, right and bottom from their values.
BOXES: dict[tuple[str, ...], Callable[..., tuple[float, ...]]] = {
    ("xmin", "ymin", "xmax", "ymax"): lambda left, top, right, bottom: (left, top, right, bottom),
    ("xcentre", "ycentre", "width", "height"): lambda x, y, w, h: (x - w / 2, y - h / 2, x + w / 2, y + h / 2),
    ("xmin", "ymin", "width", "height"): lambda left, top, w, h: (left, top, left + w, top + h),
}


def number_in(cell: str, *, decimal_comma: bool = False) -> float:
    """A comma is a decimal point, unless it could as well mark thousands."""
    text = "".join(cell.split())
    if THOUSANDS.fullmatch(text) and (re.search("[.,].*[.,]", text) or not decimal_comma):
        if text.count(",") == 1 and "." not in text:
            raise InputError(f"{cell} could be {text.replace(',', '')} or {text.replace(',', '.')}; write one of those")
        text = text.replace(",", "")
    if not NUMBER.fullmatch(text := text.replace(",", ".")):
        raise InputError(f"“{cell[:30]}” is not a number")
    return float(text)


def seconds_in(cell: str, *, decimal_comma: bool = False) -> float:
    """Seconds, m:ss or h:mm:ss, with any fraction."""
    if match := CLOCK.fullmatch(cell.strip()):
        return int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))
    if ":" in cell:
        raise InputError(f"“{cell[:30]}” is not seconds, m:ss or h:mm:ss")
    return number_in(cell.removesuffix("s"), decimal_comma=decimal_comma)


class Parts:
    """What a table's times and boxes mean. That is decided once, for the whole table."""

    def __init__(self, table: Table, columns: Mapping[str, int], unit: str | None) -> None:
        self._table, self._columns, self._decimal_comma = table, columns, table.delimiter == ";"
        self._footage, self._size = lru_cache(1)(open_footage), lru_cache(1)(picture_size)
        self._until = next((role for role in ("end", "duration") if {"start", role} <= columns.keys()), None)
        self._box = next((roles for roles in BOXES if set(roles) <= columns.keys()), ())
        self._unit = unit or (_unit_in(table.headings[columns["start"]]) if self._until else None)
        self._in_fractions = False

    def settle(self, found: Sequence[tuple[Row, Source]]) -> None:
        """Decide what the headings leave open, from the rows and their files."""
        self._in_fractions = all(value <= 1 for row, _ in found for value in self._numbers(row, self._box))
        if self._until and not self._unit:
            self._check_seconds(found)
        self._unit = self._unit or "seconds"
        if not self.remarks:
            self._check_whole_files(found)

    @property
    def remarks(self) -> list[str]:
        box = f"each row is a rectangle, in {'fractions of the picture' if self._in_fractions else 'pixels'}"
        return [f"each row is a stretch, in {self._unit}"] * bool(self._until) + [box] * bool(self._box)

    def cut(self, row: Row, source: Source) -> Source:
        """Where the cells are empty, it is the whole file."""
        return replace(source, trim=self._trim(row, source), rectangle=self._rectangle(row, source))

    def _number(self, cell: str) -> float:
        return number_in(cell, decimal_comma=self._decimal_comma)

    def _numbers(self, row: Row, roles: Sequence[str]) -> list[float]:
        with suppress(InputError):
            return [self._number(row.cells[role]) for role in roles]
        return []

    def _check_seconds(self, found: Sequence[tuple[Row, Source]]) -> None:
        """Whole numbers are seconds only if they fit into their files as seconds."""
        spans = [(self._numbers(row, ("start", self._until or "")), row, source) for row, source in found]
        are_whole = all(number.is_integer() for span, *_ in spans for number in span)
        for span, row, source in spans if are_whole else ():
            lasts = 0.0
            with suppress(InputError):  # it is reported when the file is read
                lasts = self._footage(source).duration_seconds if span else 0
            if lasts and max(span) > lasts + OVERRUN_SECONDS:
                raise UnclearError(
                    f"{self._table.name}, line {row.line}: {max(span):g} is past the end of {source.name}, "
                    f"at {lasts:.1f} s",
                    [*(Choice(f"times in {unit}", "times", unit) for unit in UNIT_WORDS), WHOLE_FILES],
                )

    def _check_whole_files(self, found: Sequence[tuple[Row, Source]]) -> None:
        """Rows that give most files several classes are about parts of them, in columns that were not understood."""
        labels = defaultdict(set)
        for row, file in found:
            labels[file.path].add(row.labels)
        role, spare = "end" if "start" in self._columns else "start", spare_places(self._table, self._columns)
        if spare and 2 * sum(len(some) > 1 for some in labels.values()) > len(labels):
            raise UnclearError(
                f"{self._table.name}: it gives most files several classes, so it needs columns for the start and end "
                "of each part, or for its xmin, ymin, xmax and ymax",
                column_choices(self._table, spare, role),
            )

    def _trim(self, row: Row, source: Source) -> Trim | None:
        if not (self._until and any(cells := (row.cells["start"], row.cells[self._until]))):
            return None
        unit = "seconds" if ":" in "".join(cells) else self._unit
        if unit == "seconds":
            start, end = (seconds_in(cell, decimal_comma=self._decimal_comma) for cell in cells)
        else:
            start, end = map(self._number, cells)
        end += start * (self._until == "duration")
        if not 0 <= start < end:
            raise InputError(f"it runs from {start:g} to {end:g} {unit}")
        if unit != "frames":
            return (start, end) if unit == "seconds" else (start / 1000, end / 1000)
        footage = self._footage(source)
        if not (start.is_integer() and start < len(footage.times)):
            raise InputError(f"{source.name} has no frame {start:g}, among its {len(footage.times):,}")
        until = footage.times[int(end)] if end < len(footage.times) else footage.duration_seconds
        return float(footage.times[int(start)]), float(until)

    def _rectangle(self, row: Row, source: Source) -> Rectangle | None:
        if not any(cells := [row.cells[role] for role in self._box]):
            return None
        size = (1, 1) if self._in_fractions else self._size(source)
        edges = BOXES[self._box](*map(self._number, cells))
        left, top, right, bottom = (min(max(edge / side, 0.0), 1.0) for edge, side in zip(edges, size * 2, strict=True))
        if left >= right or top >= bottom:
            raise InputError(f"its box ({', '.join(cells)}) is empty or lies outside {source.name}")
        return left, top, right - left, bottom - top


def _unit_in(heading: str) -> str | None:
    return next((unit for unit, word in UNIT_WORDS.items() if re.search(word, squashed(heading))), None)
