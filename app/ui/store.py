"""Every visitor, found by the random token that their browser keeps, until they have been idle for too long."""

import contextlib
import re
import shutil
import threading
import time
from pathlib import Path
from secrets import token_hex

from ..bounds import Bounds, bytes_under
from ..errors import InputError
from ..lens import Lens
from ..registry import ModelRegistry
from .visitor import Visitor

TOKEN = re.compile(r"[0-9a-f]{32}")
SWEEP_SECONDS = 15
UNCLAIMED_SECONDS = 15 * 60  # for which an upload may wait in Gradio's cache
EMPTY_HANDED_SECONDS = 120  # after which a visitor with no files gives way, when the server is full


class Store:
    def __init__(
        self, cache_folder: Path, registry: ModelRegistry, bounds: Bounds, support: Lens | None = None
    ) -> None:
        """`cache_folder` is Gradio's, and is used by no other program. Each visitor starts with `support`."""
        self.cache_folder, self.registry, self.bounds = cache_folder, registry, bounds
        self.used_bytes = 0  # as last measured, plus the uploads since
        self._visitors: dict[str, Visitor] = {}
        self._visitors_folder = cache_folder / "visitors"
        self.calls_folder, self.support = cache_folder / "calls", support
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        with self._lock:
            return any(visitor.jobs for visitor in self._visitors.values())

    def visitor(self, token: object) -> Visitor:
        if not isinstance(token, str) or not TOKEN.fullmatch(token):
            raise InputError("The page has not finished loading. Please reload it.")
        with self._lock:
            if token not in self._visitors:
                self._make_room()
                self._visitors[token] = Visitor(
                    self._visitors_folder / token_hex(16), self.registry, self.bounds, self.support
                )
            visitor = self._visitors[token]
            visitor.seen_at = time.monotonic()
            return visitor

    def forget(self, visitor: Visitor) -> None:
        with self._lock:
            self._visitors = {token: other for token, other in self._visitors.items() if other is not visitor}
        visitor.files.delete()

    def sweep(self) -> None:
        """Delete the idle visitors, whatever a job wrote after its visitor was cleared, and unclaimed uploads."""
        folders = set(self._visitors_folder.glob("*"))
        with self._lock:
            self._visitors = {t: v for t, v in self._visitors.items() if _idle_seconds(v) < self.bounds.idle_seconds}
            folders -= {visitor.files.folder for visitor in self._visitors.values()}
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        for entry in set(self.cache_folder.glob("*")) - {self._visitors_folder, self.calls_folder}:
            with contextlib.suppress(OSError):  # taken meanwhile
                _delete_if_unclaimed(entry)
        self.used_bytes = bytes_under(self.cache_folder)

    def sweep_for_ever(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            with contextlib.suppress(OSError):  # a folder went while it was being listed
                self.sweep()

    def _make_room(self) -> None:
        if len(self._visitors) >= self.bounds.visitors:
            self._visitors = {
                token: visitor
                for token, visitor in self._visitors.items()
                if visitor.files.folder.exists() or _idle_seconds(visitor) < EMPTY_HANDED_SECONDS
            }
        if len(self._visitors) >= self.bounds.visitors:
            raise InputError("This server has as many visitors as it can take. Please try again in a few minutes.")


def _idle_seconds(visitor: Visitor) -> float:
    return 0 if visitor.jobs else time.monotonic() - visitor.seen_at


def _delete_if_unclaimed(entry: Path) -> None:
    age_seconds = time.time() - entry.stat().st_mtime
    if age_seconds > UNCLAIMED_SECONDS:
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    elif age_seconds > SWEEP_SECONDS and entry.is_dir():
        entry.rmdir()  # succeeds once its upload has been taken
