"""Temporary files that do not outlive their use: what a killed process leaves, the next one deletes."""

import atexit
import functools
import os
import shutil
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from filelock import FileLock

PREFIX = "fewshot-lens-"
LOCK, PARTIALS = "lock", "partials"


class ProcessFolder:
    """A temporary folder, locked for as long as its process lives."""

    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        for folder in parent.glob(f"{PREFIX}*"):
            with suppress(OSError):  # it is in use
                _delete_if_abandoned(folder)
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent)).resolve()
        self._lock = FileLock(self.path / LOCK, thread_local=False)
        self._lock.acquire()
        (self.path / PARTIALS).touch()  # last, so that a folder without it is still being made
        self._maker, self._noted = os.getpid(), set[Path]()
        atexit.register(self.delete)

    def partial_in(self, folder: Path) -> Path:
        """A name for a file that is being written there. The folder is noted, in case the process is killed."""
        if (folder := folder.absolute()) not in self._noted:
            with suppress(OSError), (self.path / PARTIALS).open("ab") as notes:
                notes.write(os.fsencode(folder) + b"\0")
            self._noted.add(folder)
        return folder / f".{self.path.name}-{token_hex(4)}.partial"

    def delete(self) -> None:
        if os.getpid() == self._maker:  # and not a fork of it
            atexit.unregister(self.delete)
            self._lock.release()
            with suppress(OSError):
                _delete_with_partials(self.path)


def _delete_if_abandoned(folder: Path) -> None:
    is_own = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
    if is_own and (folder / PARTIALS).exists():
        with FileLock(folder / LOCK, blocking=False):
            pass
        _delete_with_partials(folder)


def _delete_with_partials(folder: Path) -> None:
    for noted in filter(None, (folder / PARTIALS).read_bytes().split(b"\0")):
        for partial in Path(os.fsdecode(noted)).glob(f".{folder.name}-*.partial"):
            partial.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


_MAKING = threading.Lock()


@functools.cache
def _process_folder() -> ProcessFolder:
    return ProcessFolder(Path(tempfile.gettempdir()))


def process_folder() -> ProcessFolder:
    with _MAKING:
        return _process_folder()


class Scratch:
    """A temporary folder that lasts for as long as anything refers to it. Whoever writes there first creates it."""

    def __init__(self, origin: Path | None = None) -> None:
        """`origin` is the collection, if any, that is unpacked here."""
        self.origin, self.folder = origin, process_folder().path / token_hex(8)
        weakref.finalize(self, _delete, self.folder, os.getpid())

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """It cannot follow a file to another process, where it becomes None."""
        return type(None), ()


def _delete(folder: Path, maker: int) -> None:
    if os.getpid() == maker:
        shutil.rmtree(folder, ignore_errors=True)
