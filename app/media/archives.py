"""Opening a zip or a tar within the limits, which are checked before anything is unpacked."""

import gzip
import stat
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, FileIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from ..errors import InputError
from .failures import reading
from .limits import (
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    MAX_ZIP_ENTRIES,
    MAX_ZIP_LISTING_BYTES,
    check_file,
    check_limit,
)

ENCRYPTED_FLAG = 0x1
GZIP_SIGNATURE = b"\x1f\x8b\x08"
MAX_INFLATION = 200  # pictures hardly compress; a bomb does by about 1,000
INFLATION_FREE_BYTES = 500_000_000
CHUNK_BYTES = 2**20


class _BoundedReader(BufferedReader):
    """Both libraries read a list or a header whole, at the size that the file states, so that read is the check."""

    def __init__(self, file: Any, name: str) -> None:
        super().__init__(file)
        self._shown_name = name

    def read(self, size: int | None = -1, /) -> bytes:
        check_limit(self._shown_name, size or 0, MAX_ZIP_LISTING_BYTES, "bytes of entry names")
        return super().read(size)


def _start(path: Path) -> bytes:
    """Nothing, of what is not an ordinary file or cannot be read: its reader says why."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(tarfile.BLOCKSIZE)
    return b""


def is_zip(path: Path) -> bool:
    """By its first bytes, so that a cut-off zip is still known as one."""
    return _start(path).startswith((b"PK\3\4", b"PK\5\6"))


def is_tar(path: Path) -> bool:
    start = _start(path)
    return start.startswith(GZIP_SIGNATURE) or start[257:262] == b"ustar"


def is_archive(path: Path) -> bool:
    return is_zip(path) or is_tar(path)


def check_unpacked(name: str, entries: int, unpacked_bytes: int, packed_bytes: int) -> None:
    check_limit(name, entries, MAX_ZIP_ENTRIES, "entries")
    plausible = max(INFLATION_FREE_BYTES, MAX_INFLATION * packed_bytes)
    check_limit(name, unpacked_bytes, min(MAX_UNPACKED_BYTES, plausible), "unpacked bytes")


@contextmanager
def open_zip(path: Path, name: str) -> Iterator[ZipFile]:
    """`zipfile` never inflates an entry past the size that is checked here."""
    with reading(name):
        check_file(name, path, MAX_UNPACKED_BYTES)
        with _BoundedReader(FileIO(path), name) as file, ZipFile(file) as archive:
            infos = archive.infolist()
            check_unpacked(name, len(infos), sum(info.file_size for info in infos), path.stat().st_size)
            yield archive


def zip_chunks(archive: ZipFile, info: ZipInfo, name: str) -> Iterator[bytes]:
    if info.flag_bits & ENCRYPTED_FLAG:
        raise InputError(f"{name}: it is locked with a password")
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # `zipfile` inflates the others without a bound
        raise InputError(f"{name}: it is packed by an unusual method; unpack the zip and give the folder")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise InputError(f"{name}: left out, because it is a link")
    check_limit(name, info.file_size, MAX_FILE_BYTES, "bytes")
    with reading(name, "it is damaged inside the zip"), archive.open(info) as entry:
        yield from iter(lambda: entry.read(CHUNK_BYTES), b"")


@contextmanager
def open_tar(path: Path, name: str) -> Iterator[tarfile.TarFile]:
    """A tar has no list of entries, so it is read through once, and given up as soon as it passes a limit."""
    with reading(name, "not a tar or tar.gz, or damaged or cut short"):
        check_file(name, path, MAX_UNPACKED_BYTES)
        stream = gzip.open(path) if _start(path).startswith(GZIP_SIGNATURE) else FileIO(path)  # noqa: SIM115
        with _BoundedReader(stream, name) as file, tarfile.TarFile(fileobj=file, encoding="utf-8") as archive:
            packed, unpacked, names = path.stat().st_size, 0, 0
            for count, info in enumerate(archive, 1):
                unpacked += info.offset_data - info.offset + abs(info.size)
                names += len(info.name) + len(info.linkname)
                check_unpacked(name, count, unpacked, packed)
                check_limit(name, names, MAX_ZIP_LISTING_BYTES, "bytes of entry names")
            # `tarfile` takes a damaged header for the end, and gzip checks its sum only at the very end.
            file.seek(archive.offset)
            if set(file.read(CHUNK_BYTES)) != {0}:
                raise tarfile.ReadError
            yield archive


def tar_chunks(archive: tarfile.TarFile, info: tarfile.TarInfo, name: str) -> Iterator[bytes]:
    if not info.isfile():
        raise InputError(f"{name}: left out, because it is {'not a file' if info.isdev() else 'a link'}")
    check_limit(name, info.size, MAX_FILE_BYTES, "bytes")
    with reading(name, "it is damaged inside the tar"):
        entry = archive.extractfile(info)
        assert entry
        yield from iter(lambda: entry.read(CHUNK_BYTES), b"")
