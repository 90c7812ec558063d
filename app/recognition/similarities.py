"""Comparisons of pairs of Features. A costly one is made once, when it is first needed."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from math import nan
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from ..features.features import Features


@dataclass(frozen=True)
class Cue:
    """One way in which two files can be alike: by a `match` of their parts or, without one, by their vectors."""

    name: str
    kind: str  # as a Margin has it
    part: Callable[[Features], Any]  # what it reads, or None where a file has no such thing
    vector: Callable[[Any], Tensor] = lambda part: part
    match: Callable[[Any, list[Any]], Tensor] | None = None  # one part and n others to (n,), the same either way round

    def vectors(self, files: Sequence[Features]) -> Tensor:
        """(files, width), with NaN for a file that lacks the part."""
        each = [None if (part := self.part(file)) is None else self.vector(part) for file in files]
        lacking = next((vector for vector in each if vector is not None), torch.ones(1)) * nan
        return torch.stack([lacking if vector is None else vector for vector in each])


class Similarities:
    """The matches made so far. A file's go when its Features do: a stream of queries leaves nothing behind."""

    def __init__(self) -> None:
        self._numbers: WeakKeyDictionary[Features, int] = WeakKeyDictionary()
        self._counter = count()
        self._matches: dict[Cue, WeakKeyDictionary[Features, dict[int, float]]] = defaultdict(WeakKeyDictionary)
        self._lock = threading.Lock()

    def table(self, cues: Sequence[Cue], rows: Sequence[Features], columns: Sequence[Features]) -> Tensor:
        return Columns(self, cues, columns).table(rows)

    def matched(self, cue: Cue, rows: Sequence[Features], columns: Sequence[Features]) -> Tensor:
        """(rows, columns)"""
        with self._lock:
            numbers = [self._number(column) for column in columns]
            tables = [self._matches[cue].setdefault(file, {}) for file in rows]
        if len(rows) > len(columns):  # a call has its cost, so there is one for each file of the shorter side
            for number, column in zip(numbers, columns, strict=True):
                with self._lock:
                    lacking = [row for row in zip(rows, tables, strict=True) if number not in row[1]]
                    values = self._match(cue, column, {self._number(file): file for file, _ in lacking})
                    for file, known in lacking:
                        known[number] = values[self._number(file)]
        for file, known in zip(rows, tables, strict=True):
            with self._lock:
                if missing := {n: other for n, other in zip(numbers, columns, strict=True) if n not in known}:
                    known.update(self._match(cue, file, missing))
        return torch.tensor([[known[number] for number in numbers] for known in tables])

    def _number(self, file: Features) -> int:
        return self._numbers.setdefault(file, next(self._counter))

    def _match(self, cue: Cue, file: Features, others: dict[int, Features]) -> dict[int, float]:
        assert cue.match
        own, own_number, values, parts = cue.part(file), self._number(file), {}, {}
        for number, other in others.items():
            if own is None or (part := cue.part(other)) is None:
                values[number] = nan
            elif own_number in (theirs := self._matches[cue].get(other, {})):
                values[number] = theirs[own_number]
            else:
                parts[number] = part
        return values | dict(zip(parts, cue.match(own, list(parts.values())).tolist() if parts else (), strict=True))


class Columns:
    """Some files, ready for others to be compared with by some cues."""

    def __init__(self, similarities: Similarities, cues: Sequence[Cue], files: Sequence[Features]) -> None:
        self.similarities, self.cues, self.files = similarities, cues, files
        self.vectors = {cue: cue.vectors(files) for cue in cues if not cue.match}

    def table(self, rows: Sequence[Features]) -> Tensor:
        """(cues, rows, files), with NaN where either file lacks the cue."""
        return torch.stack([self._by(cue, rows) for cue in self.cues])

    def _by(self, cue: Cue, rows: Sequence[Features]) -> Tensor:
        if cue.match:
            return self.similarities.matched(cue, rows, self.files)
        ours, theirs = cue.vectors(rows), self.vectors[cue]
        width = max(ours.shape[1], theirs.shape[1])  # where no file has the cue, there is one NaN for each
        return ours.expand(-1, width) @ theirs.expand(-1, width).T
