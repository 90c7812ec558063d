"""Comparisons of pairs of Features: each is made once, when it is first needed."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from ..features.features import Features

NOT_COMPARED = np.inf


@dataclass(frozen=True)
class Cue:
    """One way in which two files can be alike."""

    name: str
    part: Callable[[Features], Any]  # what it reads, or None where a file has no such thing
    compare: Callable[[Any, list[Any]], Tensor]  # one part and n others to (n,); the order within a pair is immaterial


class Similarities:
    """A row for each Features, which goes when that does: a stream of queries leaves nothing behind."""

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.cues = list(cues)
        self._slots: WeakKeyDictionary[Features, int] = WeakKeyDictionary()  # each one's place in the rows
        self._next_slot = 0
        self._rows: WeakKeyDictionary[Features, np.ndarray] = WeakKeyDictionary()  # (cues, slots)
        self._lock = threading.Lock()

    def table(self, rows: Sequence[Features], columns: Sequence[Features]) -> Tensor:
        """(cues, rows, columns), with NaN where either file lacks the cue."""
        table = np.empty((len(self.cues), len(rows), len(columns)), np.float32)
        with self._lock:
            slots = np.array([self._slot(column) for column in columns], int)
        for index, features in enumerate(rows):
            with self._lock:
                table[:, index] = self._fill(features, columns, slots)
        return torch.from_numpy(table)

    def _slot(self, features: Features) -> int:
        if features not in self._slots:
            self._slots[features] = self._next_slot
            self._next_slot += 1
        return self._slots[features]

    def _row(self, features: Features) -> np.ndarray:
        row = self._rows.get(features)
        if row is None or row.shape[1] < self._next_slot:
            grown = np.full((len(self.cues), self._next_slot * 5 // 4 + 8), NOT_COMPARED, np.float32)
            if row is not None:
                grown[:, : row.shape[1]] = row
            row = self._rows[features] = grown
        return row

    def _fill(self, features: Features, columns: Sequence[Features], slots: np.ndarray) -> np.ndarray:
        row, own_slot = self._row(features), self._slots.get(features)
        missing = {}
        for index in np.flatnonzero((row[:, slots] == NOT_COMPARED).any(0)).tolist():
            other = columns[index]
            if own_slot is not None and (reverse := self._row(other)[:, own_slot])[0] != NOT_COMPARED:
                row[:, slots[index]] = reverse
            else:
                missing[slots[index]] = other
        if missing:
            row[:, list(missing)] = [_compare(cue, features, list(missing.values())) for cue in self.cues]
        return row[:, slots]


def _compare(cue: Cue, features: Features, others: list[Features]) -> np.ndarray:
    values = np.full(len(others), np.nan, np.float32)
    own = cue.part(features)
    parts = {index: part for index, other in enumerate(others) if (part := cue.part(other)) is not None}
    if own is not None and parts:
        values[list(parts)] = cue.compare(own, list(parts.values())).numpy()
    return values
