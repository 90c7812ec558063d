"""Classes divided into training, validation and test, with none shared."""

import csv
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ...errors import InputError
from ...media.failures import reading

T = TypeVar("T")

HELD_OUT_SHARES = (0.16, 0.2)  # validation and test, as in miniImageNet
FEWEST_CLASSES = 2
PART_NAMES = {"train": 0, "training": 0, "val": 1, "validation": 1, "test": 2}


class Split(NamedTuple, Generic[T]):
    training: T
    validation: T
    test: T


def random_split(labels: Iterable[str], seed: int, held_out: tuple[int, int] | None = None) -> Split[list[str]]:
    """`held_out` is the number of validation classes and of test classes."""
    classes = sorted(set(labels))
    random.Random(seed).shuffle(classes)
    validation, test = held_out or (max(FEWEST_CLASSES, round(share * len(classes))) for share in HELD_OUT_SHARES)
    held = validation + test
    return _checked(Split(classes[held:], classes[test:held], classes[:test]), f"with {len(classes)} classes")


def stated_split(labels: Iterable[str], seed: int, validation: list[str], test: list[str]) -> Split[list[str]]:
    """A collection's own splits. The one that it may lack is drawn from the training classes."""
    classes = sorted(set(labels).difference(validation, test))
    random.Random(seed).shuffle(classes)
    drawn = 0 if validation and test else max(FEWEST_CLASSES, round(HELD_OUT_SHARES[0] * len(classes)))
    validation, test = (sorted(set(part)) or classes[:drawn] for part in (validation, test))
    return _checked(Split(classes[drawn:], validation, test), "in the collection's own splits")


def read_split(table: Path, labels: Iterable[str]) -> Split[list[str]]:
    """A CSV table with the columns `class` and `split`. Classes that it does not list are left out."""
    unreadable = "not a UTF-8 CSV table with the columns class and split"
    with reading(table.name, unreadable), table.open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["class"].strip(), row["split"].strip().lower()) for row in csv.DictReader(file)]
    known = set(labels)
    parts: dict[str, int] = {}
    for label, name in rows:
        if name not in PART_NAMES:
            raise InputError(f"{table.name}: the split must be train, val or test, not {name!r}")
        if label not in known:
            raise InputError(f"{table.name}: the collection has no class {label!r}")
        if parts.setdefault(label, PART_NAMES[name]) != PART_NAMES[name]:
            raise InputError(f"{table.name}: the class {label!r} is in two splits")
    split = Split(*([label for label in parts if parts[label] == part] for part in range(3)))
    return _checked(split, f"in {table.name}")


def _checked(split: Split[list[str]], where: str) -> Split[list[str]]:
    for name, classes in split._asdict().items():
        if len(classes) < FEWEST_CLASSES:
            raise InputError(
                f"{where}, {name} gets {len(classes)}; training, validation and test need {FEWEST_CLASSES} classes each"
            )
    return Split(*map(sorted, split))
