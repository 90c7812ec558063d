"""Many answers as a table, and as copies of the files, or clips of a recording, in a folder for each class."""

import filecmp
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple
from zipfile import ZipFile

from .collections.tables import FORMULA_STARTS, csv_bytes, write_csv
from .media.atomic import atomic_write
from .media.frames import is_packed_frames, unpacked_frames
from .media.names import NONE_OF_THESE, safe_filename
from .media.preview import write_stretches
from .media.reader import open_footage
from .media.source import Source
from .recognition.answer import Answer
from .temporal.segments import Segment

CLIP_SHORT_SIDE = 1080
COLUMNS = ("file", "label", "probability", "familiarity", "unknown", "start_seconds", "end_seconds", "answer")
TABLE_NAME, TABLE_COLUMNS = "metadata.csv", ("file_name", "label", "labelled_by", "original")  # as `imagefolder` reads
INSPECTION_COLUMNS = ("score", "limit")


class Filed(NamedTuple):
    """A file, and the class whose folder it goes in."""

    source: Source
    verdict: str
    by_person: bool = False


def write_table(path: Path, answers: Sequence[Answer], verdicts: Iterable[str] = ()) -> None:
    """`verdicts` are the last column, where a person has overruled the answers' own."""

    def row(answer: Answer, verdict: str) -> list[object]:
        stretch = [round(seconds, 3) for seconds in answer.stretch] if answer.stretch else ["", ""]
        found = answer.inspection  # its lone class's probability is always 1, which would say nothing
        figures = round(answer.familiarity if found else answer.probability, 4), answer.familiarity
        said = [answer.source.name, answer.label, *figures, str(answer.unknown).lower(), *stretch, verdict]
        return [*said, round(found.score, 4), round(found.limit, 4)] if found else said

    inspected = any(answer.inspection for answer in answers)
    write_csv(
        path,
        COLUMNS + INSPECTION_COLUMNS * inspected,
        map(row, answers, verdicts or [answer.verdict for answer in answers]),
    )


class SortedFolders:
    """Where a copy belongs. Classes whose names a file system would confuse get a folder each."""

    def __init__(self, classes: Iterable[str]) -> None:
        self._folders: dict[str, str] = {}
        taken: set[str] = set()
        for label in (NONE_OF_THESE, *classes):
            self._folders[label] = _claim(_numbered(safe_filename(label), ""), taken)

    def places(self, answer: Answer | Filed) -> Iterator[str]:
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


def write_zip(path: Path, layout: SortedFolders, files: Iterable[Answer | Filed], *, with_table: bool = False) -> None:
    """The table says who labelled each file."""
    taken, rows = set[str](), []
    with atomic_write(path) as written, ZipFile(written, "w", strict_timestamps=False) as archive:
        for file in files:
            source, place = file.source, _claim(layout.places(file), taken)
            if is_packed_frames(source.path, source.name):
                for name, data in unpacked_frames(source):
                    archive.writestr(f"{place}/{name}", data)
            else:
                archive.write(source.path, place)
            by = "person" if isinstance(file, Filed) and file.by_person else "model"
            # With `./` before it, a path that looks like a formula needs no apostrophe, which would break it.
            rows.append(["./" * place.startswith(FORMULA_STARTS) + place, file.verdict, by, source.name])
        if with_table:
            archive.writestr(TABLE_NAME, csv_bytes(TABLE_COLUMNS, rows))


def write_clips(folder: Path, recording: Source, segments: Sequence[Segment]) -> None:
    """Each segment as a clip, named after its recording and its start. No file is replaced."""
    layout, trims = SortedFolders(sorted({segment.label for segment in segments})), {}
    for segment in segments:
        clip = Source(recording.path, f"{PurePath(recording.name).stem} at {segment.start_seconds:.3f} s.mp4")
        place = _first(layout.places(Filed(clip, segment.label)), lambda place: not (folder / place).exists())
        trims[folder / place] = segment.trim
    write_stretches(open_footage(recording), trims, CLIP_SHORT_SIDE, "Cutting the clips")
