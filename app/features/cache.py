"""Features by key, in memory and on disk. Both are bounded, and the disk may fail without harm."""

import contextlib
import hashlib
import os
import threading
import weakref
from collections import OrderedDict
from pathlib import Path
from typing import Generic, Protocol, Self, TypeVar

import platformdirs
import safetensors.torch
from torch import Tensor

from ..errors import InputError
from ..media.atomic import atomic_write

DISK_BYTES = 4 << 30
MEMORY_ENTRIES = 256  # besides those that are still in use elsewhere
DIGEST_BYTES = 32
SUFFIX = ".description"


def default_folder() -> Path:
    return Path(os.environ.get("FEWSHOT_LENS_CACHE") or platformdirs.user_cache_dir("fewshot-lens", appauthor=False))


class Cacheable(Protocol):
    def to_tensors(self) -> dict[str, Tensor]: ...

    @classmethod
    def from_tensors(cls, flat: dict[str, Tensor]) -> Self: ...


Made = TypeVar("Made", bound=Cacheable)


class Cache(Generic[Made]):
    """An entry is one file, written atomically and led by a checksum, so processes can share a folder without locks."""

    def __init__(
        self,
        kind: type[Made],
        folder: Path | None,
        *,
        disk_bytes: int = DISK_BYTES,
        memory_entries: int = MEMORY_ENTRIES,
    ) -> None:
        """With no folder, it keeps its entries in memory only."""
        self.kind, self.folder, self.disk_bytes, self.memory_entries = kind, folder, disk_bytes, memory_entries
        self._alive: weakref.WeakValueDictionary[str, Made] = weakref.WeakValueDictionary()
        self._recent: OrderedDict[str, Made] = OrderedDict()
        self._room_bytes = 0  # what may be written before the folder is measured again
        self._lock = threading.Lock()

    def get(self, key: str) -> Made | None:
        made = self._alive.get(key) or self._read(key)
        return made and self._remember(key, made)

    def put(self, key: str, made: Made) -> Made:
        """Store an entry, and return the one that now stands for the key."""
        if self.folder:
            with contextlib.suppress(OSError, InputError):  # a full or read-only disk costs only time
                self._write(self.folder, key, safetensors.torch.save(made.to_tensors()))
        return self._remember(key, made)

    def _remember(self, key: str, made: Made) -> Made:
        with self._lock:
            made = self._recent[key] = self._alive.setdefault(key, made)
            self._recent.move_to_end(key)
            if len(self._recent) > self.memory_entries:
                self._recent.popitem(last=False)
        return made

    def _read(self, key: str) -> Made | None:
        if not self.folder:
            return None
        path = self.folder / (key + SUFFIX)
        try:
            entry = path.read_bytes()
        except OSError:
            return None
        if entry[:DIGEST_BYTES] != _digest(key, entry[DIGEST_BYTES:]):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)  # the least recently used go first
        return self.kind.from_tensors(safetensors.torch.load(entry[DIGEST_BYTES:]))

    def _write(self, folder: Path, key: str, payload: bytes) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if self._room_bytes < len(payload):
            self._room_bytes = self.disk_bytes // 10
            _trim(folder, self.disk_bytes - self._room_bytes)
        self._room_bytes -= len(payload) + DIGEST_BYTES
        with atomic_write(folder / (key + SUFFIX), durable=False) as file:  # the checksum finds any damage
            file.write(_digest(key, payload) + payload)


def _digest(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


def _trim(folder: Path, keep_bytes: int) -> None:
    """Delete the oldest entries until the rest fit. Other files in the folder are left alone."""
    entries = []
    for path in folder.glob("*" + SUFFIX):
        with contextlib.suppress(FileNotFoundError):  # another process is trimming too
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    for _, size, path in sorted(entries, reverse=True):
        keep_bytes -= size
        if keep_bytes < 0:
            path.unlink(missing_ok=True)
