"""Many answers as a table, and as copies of the files in a folder for each class."""

import filecmp
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path, PurePath, PurePosixPath
from zipfile import ZipFile

from .collections.tables import write_csv
from .media.atomic import atomic_write
from .media.frames import is_packed_frames, unpacked_frames
from .media.names import NONE_OF_THESE, safe_filename
from .recognition.answer import Answer

COLUMNS = ("file", "label", "probability", "familiarity", "unknown", "start_seconds", "end_seconds", "answer")


def grouped(answers: Iterable[Answer], classes: Iterable[str]) -> dict[str, list[Answer]]:
    """The groups that have any file, "none of these" last; in each, the least certain first."""
    groups: dict[str, list[Answer]] = {label: [] for label in (*classes, NONE_OF_THESE)}
    for answer in sorted(answers, key=lambda answer: answer.certainty):
        groups[answer.verdict].append(answer)
    return {label: members for label, members in groups.items() if members}


def write_table(path: Path, answers: Iterable[Answer]) -> None:
    def row(answer: Answer) -> list[object]:
        stretch = [round(seconds, 3) for seconds in answer.stretch] if answer.stretch else ["", ""]
        figures = round(answer.probability, 4), round(answer.familiarity, 4)
        return [answer.source.name, answer.label, *figures, str(answer.unknown).lower(), *stretch, answer.verdict]

    write_csv(path, COLUMNS, map(row, answers))


class SortedFolders:
    """Where a copy belongs. Classes whose names a file system would confuse get a folder each."""

    def __init__(self, classes: Iterable[str]) -> None:
        self._folders: dict[str, str] = {}
        taken: set[str] = set()
        for label in (NONE_OF_THESE, *classes):
            self._folders[label] = _claim(_numbered(safe_filename(label), ""), taken)

    def places(self, answer: Answer) -> Iterator[str]:
        """Relative paths for its copy, the best first, without end."""
        name = PurePosixPath(safe_filename(PurePath(answer.source.name).name))
        return _numbered(f"{self._folders[answer.verdict]}/{name.stem}", name.suffix)


def _numbered(stem: str, suffix: str) -> Iterator[str]:
    return (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))


def _first(names: Iterator[str], is_free: Callable[[str], bool]) -> str:
    return next(filter(is_free, names))


def _claim(names: Iterator[str], taken: set[str]) -> str:
    name = _first(names, lambda name: name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def copy_into(folder: Path, layout: SortedFolders, answer: Answer) -> None:
    """No file is replaced, and one that an earlier run has copied is not copied again."""
    original = answer.source.path
    if is_packed_frames(original, answer.source.name):
        _copy_frames(folder, layout, answer)
        return

    def is_free(place: str) -> bool:
        return not (folder / place).exists() or filecmp.cmp(original, folder / place, shallow=False)

    target = folder / _first(layout.places(answer), is_free)
    if not target.exists():
        with original.open("rb") as source, atomic_write(target) as copy:
            shutil.copyfileobj(source, copy)


def _copy_frames(folder: Path, layout: SortedFolders, answer: Answer) -> None:
    """As the folder of pictures that it was."""

    def is_free(place: str) -> bool:
        copies = ((folder / place / name, data) for name, data in unpacked_frames(answer.source))
        return not (folder / place).exists() or all(c.is_file() and c.read_bytes() == data for c, data in copies)

    if not (target := folder / _first(layout.places(answer), is_free)).exists():
        for name, data in unpacked_frames(answer.source):
            with atomic_write(target / name) as copy:
                copy.write(data)


def write_zip(path: Path, layout: SortedFolders, answers: Iterable[Answer]) -> None:
    taken: set[str] = set()
    with atomic_write(path) as file, ZipFile(file, "w", strict_timestamps=False) as archive:
        for answer in answers:
            source, place = answer.source, _claim(layout.places(answer), taken)
            if is_packed_frames(source.path, source.name):
                for name, data in unpacked_frames(source):
                    archive.writestr(f"{place}/{name}", data)
            else:
                archive.write(source.path, place)
