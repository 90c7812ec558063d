"""Unpacking a zip. An entry's name never decides where it is written."""

import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, FileIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from ..errors import InputError
from ..media.failures import reading, writing
from ..media.limits import (
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    MAX_ZIP_ENTRIES,
    MAX_ZIP_LISTING_BYTES,
    check_file,
    check_limit,
)
from ..media.names import safe_filename
from .entries import Entry, is_junk, parts_of, shown_name
from .text import likeliest_encoding

ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800
# Unflagged names are UTF-8 from macOS, and in the machine's own code page from Windows.
WINDOWS_ENCODINGS = ["cp850", "cp866", "cp932", "gbk"]
ACCENT_IN_A_WORD = re.compile(rb"[a-z]{2}[\x80-\xa5]|(?<![\x80-\xff])[\x80-\xa5][a-z]{2}")
MAX_INFLATION = 200  # pictures hardly compress; a bomb does by about 1,000
INFLATION_FREE_BYTES = 500_000_000
CHUNK_BYTES = 2**20


class _BoundedReader(BufferedReader):
    """`zipfile` reads and parses its whole list of entries before they can be counted, so that read is the check."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(FileIO(path))
        self._shown_name = name

    def read(self, size: int | None = -1, /) -> bytes:
        check_limit(self._shown_name, size or 0, MAX_ZIP_LISTING_BYTES, "bytes of entry names")
        return super().read(size)


def is_zip(path: Path) -> bool:
    """By its first bytes, so that a cut-off zip is still known as one."""
    with path.open("rb") as file:
        return file.read(4) in (b"PK\3\4", b"PK\5\6")


@contextmanager
def open_zip(path: Path, name: str) -> Iterator[ZipFile]:
    """A zip within the limits. `zipfile` never inflates an entry past the size that is checked here."""
    with reading(name):
        check_file(name, path, MAX_UNPACKED_BYTES)
        with _BoundedReader(path, name) as file, ZipFile(file) as archive:
            check_limit(name, len(archive.infolist()), MAX_ZIP_ENTRIES, "entries")
            unpacked = sum(info.file_size for info in archive.infolist())
            plausible = max(INFLATION_FREE_BYTES, MAX_INFLATION * path.stat().st_size)
            check_limit(name, unpacked, min(MAX_UNPACKED_BYTES, plausible), "unpacked bytes")
            yield archive


@contextmanager
def unpacking_folder(scratch: Path, name: str) -> Iterator[Path]:
    """A new folder under `scratch`, which stays unless the block fails."""
    with writing(name):
        scratch.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=scratch))
        try:
            yield folder
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def entry_chunks(archive: ZipFile, info: ZipInfo, name: str) -> Iterator[bytes]:
    if info.flag_bits & ENCRYPTED_FLAG:
        raise InputError(f"{name}: it is locked with a password")
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # `zipfile` inflates the others without a bound
        raise InputError(f"{name}: it is packed by an unusual method; unpack the zip and give the folder")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise InputError(f"{name}: left out, because it is a link")
    check_limit(name, info.file_size, MAX_FILE_BYTES, "bytes")
    with reading(name, "it is damaged inside the zip"), archive.open(info) as entry:
        yield from iter(lambda: entry.read(CHUNK_BYTES), b"")


def extract(archive: ZipFile, info: ZipInfo, name: str, folder: Path, number: int) -> Path:
    """Write one entry straight into `folder`. A bad entry is an InputError; a full disk is an OSError."""
    target = folder / f"{number}-{safe_filename(info.filename.rpartition('/')[2])}"
    with target.open("wb") as file:
        file.writelines(entry_chunks(archive, info, name))
    return target


def unpack(archive: ZipFile, folder: Path) -> tuple[list[Entry], list[str]]:
    """The entries, and a line for each that could not be unpacked."""
    entries, problems = [], []
    names = _entry_names(archive)
    for number, (info, entry) in enumerate(zip(archive.infolist(), names, strict=True)):
        parts = parts_of(entry)
        if ".." in parts:
            problems.append(f"{shown_name(entry)}: left out, because its name leads outside the zip")
        elif entry.endswith(("/", "\\")) or any(map(is_junk, parts)):
            entries.append((entry, folder))
        else:
            try:
                entries.append((entry, extract(archive, info, shown_name(entry), folder, number)))
            except InputError as error:
                problems.append(str(error))
                entries.append(("/".join(parts[:-1]) + "/", folder))
    return entries, problems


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
