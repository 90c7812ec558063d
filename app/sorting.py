"""Many answers as a table, and as copies of the files in a folder for each class."""

import filecmp
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePath, PurePosixPath
from zipfile import ZipFile

from .collections.tables import write_csv
from .media.atomic import atomic_write
from .media.names import safe_filename
from .media.source import Source, Trim
from .recognition.method import NONE_OF_THESE
from .temporal.answers import Answer

COLUMNS = ("file", "label", "probability", "familiarity", "unknown", "start_seconds", "end_seconds")


@dataclass(frozen=True)
class Placing:
    """What sorting keeps of an Answer: small enough to hold for every file of a large folder."""

    source: Source
    label: str
    probability: float
    familiarity: float
    unknown: bool
    stretch: Trim | None

    @classmethod
    def of(cls, answer: Answer) -> "Placing":
        said = answer.prediction
        return cls(answer.source, said.label, said.probability, said.familiarity, said.unknown, answer.stretch)

    @property
    def group(self) -> str:
        return NONE_OF_THESE if self.unknown else self.label

    @property
    def certainty(self) -> float:
        """Of its group, from 0 to 1."""
        return 1 - self.familiarity if self.unknown else self.familiarity * self.probability


def grouped(placings: Iterable[Placing], classes: Iterable[str]) -> dict[str, list[Placing]]:
    """The groups that have any file, "none of these" last; in each, the least certain first."""
    groups: dict[str, list[Placing]] = {label: [] for label in (*classes, NONE_OF_THESE)}
    for placing in sorted(placings, key=lambda placing: placing.certainty):
        groups[placing.group].append(placing)
    return {label: members for label, members in groups.items() if members}


def write_table(path: Path, placings: Iterable[Placing]) -> None:
    def row(placing: Placing) -> list[object]:
        stretch = [round(seconds, 3) for seconds in placing.stretch] if placing.stretch else ["", ""]
        figures = round(placing.probability, 4), round(placing.familiarity, 4)
        return [placing.source.name, placing.label, *figures, str(placing.unknown).lower(), *stretch]

    write_csv(path, COLUMNS, map(row, placings))


class SortedFolders:
    """Where a copy belongs. Classes whose names a file system would confuse get a folder each."""

    def __init__(self, classes: Iterable[str]) -> None:
        self._folders: dict[str, str] = {}
        taken: set[str] = set()
        for label in (NONE_OF_THESE, *classes):
            self._folders[label] = _claim(_numbered(safe_filename(label), ""), taken)

    def places(self, placing: Placing) -> Iterator[str]:
        """Relative paths for its copy, the best first, without end."""
        name = PurePosixPath(safe_filename(PurePath(placing.source.name).name))
        return _numbered(f"{self._folders[placing.group]}/{name.stem}", name.suffix)


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    return (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))


def _first(names: Iterator[str], is_free: Callable[[str], bool]) -> str:
    return next(filter(is_free, names))


def _claim(names: Iterator[str], taken: set[str]) -> str:
    name = _first(names, lambda name: name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def copy_into(folder: Path, layout: SortedFolders, placing: Placing) -> None:
    """No file is replaced, and one that an earlier run has copied is not copied again."""
    original = placing.source.path

    def is_free(place: str) -> bool:
        return not (folder / place).exists() or filecmp.cmp(original, folder / place, shallow=False)

    target = folder / _first(layout.places(placing), is_free)
    if not target.exists():
        with original.open("rb") as source, atomic_write(target) as copy:
            shutil.copyfileobj(source, copy)


def write_zip(path: Path, layout: SortedFolders, placings: Iterable[Placing]) -> None:
    taken: set[str] = set()
    with atomic_write(path) as file, ZipFile(file, "w", strict_timestamps=False) as archive:
        for placing in placings:
            archive.write(placing.source.path, _claim(layout.places(placing), taken))
