"""Comparisons of pairs of Descriptions: each is made once, when it is first needed."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from app.features.description import Description

NOT_COMPARED = np.inf


@dataclass(frozen=True)
class Cue:
    """One way in which two files can be alike."""

    name: str
    part: Callable[[Description], Any]  # what it reads, or None where a file has no such thing
    compare: Callable[[Any, list[Any]], Tensor]  # one part and n others to (n,); the order within a pair is immaterial


class Similarities:
    """A row for each Description, which goes when that does: a stream of queries leaves nothing behind."""

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.cues = list(cues)
        self._slots: WeakKeyDictionary[Description, int] = WeakKeyDictionary()  # each one's place in the rows
        self._next_slot = 0
        self._rows: WeakKeyDictionary[Description, np.ndarray] = WeakKeyDictionary()  # (cues, slots)
        self._lock = threading.Lock()

    def table(self, rows: Sequence[Description], columns: Sequence[Description]) -> Tensor:
        """(cues, rows, columns), with NaN where either file lacks the cue."""
        table = np.empty((len(self.cues), len(rows), len(columns)), np.float32)
        with self._lock:
            slots = np.array([self._slot(column) for column in columns], int)
        for index, description in enumerate(rows):
            with self._lock:
                table[:, index] = self._fill(description, columns, slots)
        return torch.from_numpy(table)

    def _slot(self, description: Description) -> int:
        if description not in self._slots:
            self._slots[description] = self._next_slot
            self._next_slot += 1
        return self._slots[description]

    def _row(self, description: Description) -> np.ndarray:
        row = self._rows.get(description)
        if row is None or row.shape[1] < self._next_slot:
            grown = np.full((len(self.cues), self._next_slot * 5 // 4 + 8), NOT_COMPARED, np.float32)
            if row is not None:
                grown[:, : row.shape[1]] = row
            row = self._rows[description] = grown
        return row

    def _fill(self, description: Description, columns: Sequence[Description], slots: np.ndarray) -> np.ndarray:
        row, own_slot = self._row(description), self._slots.get(description)
        missing = {}
        for index in np.flatnonzero((row[:, slots] == NOT_COMPARED).any(0)).tolist():
            other = columns[index]
            if own_slot is not None and (reverse := self._row(other)[:, own_slot])[0] != NOT_COMPARED:
                row[:, slots[index]] = reverse
            else:
                missing[slots[index]] = other
        if missing:
            row[:, list(missing)] = [_compare(cue, description, list(missing.values())) for cue in self.cues]
        return row[:, slots]


def _compare(cue: Cue, description: Description, others: list[Description]) -> np.ndarray:
    values = np.full(len(others), np.nan, np.float32)
    own = cue.part(description)
    parts = {index: part for index, other in enumerate(others) if (part := cue.part(other)) is not None}
    if own is not None and parts:
        values[list(parts)] = cue.compare(own, list(parts.values())).numpy()
    return values
