"""Descriptions by key, in memory and on disk. Both are bounded, and the disk may fail without harm."""

import contextlib
import hashlib
import os
import threading
import weakref
from collections import OrderedDict
from pathlib import Path

import platformdirs
import safetensors.torch

from app.errors import InputError
from app.features.description import Description, from_tensors, to_tensors
from app.media.atomic import atomic_write

DISK_BYTES = 4 << 30
MEMORY_ENTRIES = 256  # besides the descriptions that are still in use elsewhere
DIGEST_BYTES = 32
SUFFIX = ".description"


def default_folder() -> Path:
    return Path(os.environ.get("FEWSHOT_LENS_CACHE") or platformdirs.user_cache_dir("fewshot-lens", appauthor=False))


class Cache:
    """An entry is one file, written atomically and led by a checksum, so processes can share a folder without locks."""

    def __init__(self, folder: Path | None, *, disk_bytes: int = DISK_BYTES, memory_entries: int = MEMORY_ENTRIES):
        """With no folder, it keeps descriptions in memory only."""
        self.folder, self.disk_bytes, self.memory_entries = folder, disk_bytes, memory_entries
        self._alive: weakref.WeakValueDictionary[str, Description] = weakref.WeakValueDictionary()
        self._recent: OrderedDict[str, Description] = OrderedDict()
        self._room_bytes = 0  # what may be written before the folder is measured again
        self._lock = threading.Lock()

    def get(self, key: str) -> Description | None:
        description = self._alive.get(key) or self._read(key)
        return description and self._remember(key, description)

    def put(self, key: str, description: Description) -> Description:
        """Store a description, and return the one that now stands for the key."""
        if self.folder:
            with contextlib.suppress(OSError, InputError):  # a full or read-only disk costs only time
                self._write(self.folder, key, safetensors.torch.save(to_tensors(description)))
        return self._remember(key, description)

    def _remember(self, key: str, description: Description) -> Description:
        with self._lock:
            description = self._recent[key] = self._alive.setdefault(key, description)
            self._recent.move_to_end(key)
            if len(self._recent) > self.memory_entries:
                self._recent.popitem(last=False)
        return description

    def _read(self, key: str) -> Description | None:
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
        return from_tensors(safetensors.torch.load(entry[DIGEST_BYTES:]))

    def _write(self, folder: Path, key: str, payload: bytes) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if self._room_bytes < len(payload):
            self._room_bytes = self.disk_bytes // 10
            _trim(folder, self.disk_bytes - self._room_bytes)
        self._room_bytes -= len(payload) + DIGEST_BYTES
        with atomic_write(folder / (key + SUFFIX)) as file:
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
