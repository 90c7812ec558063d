"""Unpacking zips and tars, and those inside them. An entry's name never decides where it is written."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import ZipFile

from ..errors import InputError
from ..media.archives import check_unpacked, is_archive, is_zip, open_tar, open_zip, tar_chunks, zip_chunks
from ..media.failures import writing
from ..media.frames import is_packed_frames
from ..media.names import safe_filename
from .entries import Entry, ancestors, base_of, folder_of, is_junk, parts_of, shown_name, without_junk
from .text import likeliest_encoding

UTF8_FLAG = 0x800
# Unflagged names are UTF-8 from macOS, and in the machine's own code page from Windows.
WINDOWS_ENCODINGS = ["cp850", "cp866", "cp932", "gbk"]
ACCENT_IN_A_WORD = re.compile(rb"[a-z]{2}[\x80-\xa5]|(?<![\x80-\xff])[\x80-\xa5][a-z]{2}")
ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar|tgz|tar\.gz)$", re.IGNORECASE)
MAX_PART_CHARACTERS = 255  # no file system allows a longer name
MANIFEST = "fewshot-lens.json"  # of a saved set
OPENS_BY_ITSELF = "this is a saved set, which opens only by itself, as the examples"

RoomCheck = Callable[[int], object]  # raises InputError where so many more bytes may not be written


class NoRoomError(InputError):
    """It ends the whole reading, and not just that of one archive."""


class Workspace:
    """Where one reading writes. All that it unpacks, from however many archives, counts towards one limit."""

    def __init__(self, parent: Path, name: str, check_room: RoomCheck | None = None) -> None:
        self._parent, self._name, self._check_room = parent, name, check_room
        self._files = self._entries = self._unpacked_bytes = self._packed_bytes = 0

    @cached_property
    def _folder(self) -> Path:
        self._parent.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self._parent))

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure and self._files:
            shutil.rmtree(self._folder, ignore_errors=True)

    def new_file(self, name: str) -> Path:
        with writing(self._name):
            path = self._folder / f"{self._files}-{safe_filename(base_of(name))}"
        self._files += 1
        return path

    def reserve(self, sizes: list[int], origins: Iterable[Path]) -> None:
        """Refuse files of these sizes if they pass a limit. `origins` are the files that they come out of."""
        self._entries += len(sizes)
        self._unpacked_bytes += sum(sizes)
        for origin in origins:
            if not (self._files and origin.parent == self._folder):  # an archive inside another earns no more room
                self._packed_bytes += origin.stat().st_size
        try:
            check_unpacked(self._name, self._entries, self._unpacked_bytes, self._packed_bytes)
            if self._check_room:
                self._check_room(sum(sizes))
        except InputError as error:
            raise NoRoomError(str(error)) from error

    def write(self, name: str, chunks: Iterable[bytes]) -> Path:
        path = self.new_file(name)
        with path.open("wb") as file:
            file.writelines(chunks)
        return path


@dataclass(frozen=True)
class _Member:
    name: str  # ends in a slash for a folder
    size: int
    chunks: Iterator[bytes]


def unpack(path: Path, name: str, workspace: Workspace) -> tuple[list[Entry], list[str]]:
    """The entries of a zip or tar, and a line for each that could not be unpacked."""
    entries, problems = [], []
    with _members(path, name) as members, writing(name):
        workspace.reserve([member.size for member in members], [path])
        for member in members:
            parts = parts_of(member.name)
            if ".." in parts:
                problems.append(f"{shown_name(member.name)}: left out, because its name leads outside the archive")
            elif any(len(part) > MAX_PART_CHARACTERS for part in parts):
                problems.append(f"{shown_name(member.name)[:60]}…: left out, because its name is too long")
            elif member.name.endswith(("/", "\\")) or any(map(is_junk, parts)):
                entries.append((member.name, path))
            else:
                try:
                    entries.append((member.name, workspace.write(shown_name(member.name), member.chunks)))
                except InputError as error:
                    problems.append(str(error))
                    entries.append(("/".join(parts[:-1]) + "/", path))
    return list(without_junk(entries)), problems


def with_archives_unpacked(entries: list[Entry], workspace: Workspace) -> tuple[list[Entry], list[str], list[str]]:
    """Each zip or tar becomes a folder of its name; any archive in that one stays packed.

    Gives the entries, the archives' names, and a line for each that was left out.
    """
    folders = {folder for name, _ in entries for folder in ancestors(name)}
    kept, opened, problems = [], [], []
    for name, path in entries:
        folder = ARCHIVE_SUFFIX.sub("/", name)
        try:
            if folder == name or not is_archive(path) or is_packed_frames(path, name):
                kept.append((name, path))
                continue
            if folder in folders:
                raise InputError(f"{name}: left out, because {folder} is there already")
            inner, found = unpack(path, name, workspace)
            if any(base_of(entry) == MANIFEST for entry, _ in inner):
                raise InputError(f"{name}: {OPENS_BY_ITSELF}")
            inner_folders = {base_of(above[:-1]) for entry, _ in inner for above in ancestors(entry)}
            if twins := sorted(twin for twin in inner_folders if f"{folder_of(name)}{twin}/" in folders):
                raise InputError(f"{name}: left out, because {twins[0]}/ is both in it and beside it")
        except NoRoomError:
            raise
        except InputError as error:
            problems.append(str(error))
            continue
        opened.append(name)
        kept += [(folder, path), *((folder + entry, file) for entry, file in inner)]
        problems += [f"{name}: {problem}" for problem in found]
    return kept, opened, problems


@contextmanager
def _members(path: Path, name: str) -> Iterator[list[_Member]]:
    if is_zip(path):
        with open_zip(path, name) as archive:
            if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
                raise InputError(f"{name}: this is an office document; save the sheet as CSV")
            yield [
                _Member(entry, info.file_size, zip_chunks(archive, info, shown_name(entry)))
                for info, entry in zip(archive.infolist(), _entry_names(archive), strict=True)
            ]
    else:
        with open_tar(path, name) as tar:
            yield [
                _Member(info.name + "/" * info.isdir(), info.size, tar_chunks(tar, info, shown_name(info.name)))
                for info in tar.getmembers()
            ]


def _entry_names(archive: ZipFile) -> list[str]:
    raw = {
        info: info.orig_filename.encode("cp437")
        for info in archive.infolist()
        # From Python 3.12, `filename` comes from the entry's Unicode field if it has one.
        if not (info.flag_bits & UTF8_FLAG or info.filename.isascii())
        and parts_of(info.filename) == parts_of(info.orig_filename)
    }
    joined = b"\n".join(raw.values())
    encoding = likeliest_encoding(joined, WINDOWS_ENCODINGS[: 1 if ACCENT_IN_A_WORD.search(joined) else None])
    return [raw[info].decode(encoding, "replace") if info in raw else info.filename for info in archive.infolist()]
