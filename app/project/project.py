"""One project: every change is on disk when it returns, and the last HISTORY_STEPS can be undone and redone."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_hex
from sqlite3 import Connection
from typing import Any

from ..errors import InputError
from ..media.failures import reading, writing
from ..media.limits import MAX_NAME_CHARACTERS
from ..media.names import one_line
from . import database
from .files import FILES, INCOMING, ProjectFiles
from .work import FORMS, Asked, Work, sources_in

HISTORY_STEPS = 50


@dataclass(frozen=True)
class Snapshot:
    name: str
    revision: str  # new with every change but one to `asked`
    work: Work
    asked: Asked
    to_undo: str | None  # completes “Undo …”
    to_redo: str | None


class Project:
    """Threads and processes can share one: a change is applied, under the database's lock, to the latest contents."""

    def __init__(self, folder: Path, *, name: str | None = None, lasting: bool = True) -> None:
        """With a `name`, it is created if it is not there."""
        self.folder = folder.absolute()
        self._parts: dict[str, Any] = {}  # those of the latest snapshot, by hash: an unchanged part stays one object
        with writing(folder.name):
            if name is not None:
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                database.create(self.folder, _clean_name(name))
            with database.transaction(self.folder):  # a stranger's folder, or a newer format, is left untouched
                self.files = ProjectFiles(self.folder, lasting=lasting)
        self.refresh()
        self._tidy()

    def refresh(self) -> Snapshot:
        """Take in what other servers have changed."""
        with database.transaction(self.folder) as connection:
            return self._read(connection)

    def change(self, what: str, edit: Callable[[Work], Work]) -> bool:
        """One step of history, unless nothing changes. New files come through `files.copying`."""
        with self._writing() as connection:
            old = self._read(connection).work
            if (new := edit(old)) == old:
                return False
            (step,) = connection.execute("SELECT step FROM project").fetchone()
            parts = json.loads(connection.execute("SELECT parts FROM steps WHERE number = ?", [step]).fetchone()[0])
            for name, part in vars(new).items():
                if part != getattr(old, name):
                    parts[name] = self._store(connection, name, part, getattr(old, name))
            connection.execute("DELETE FROM steps WHERE number > ? OR number <= ?", [step, step - HISTORY_STEPS])
            connection.execute("INSERT INTO steps VALUES (?, ?, ?)", [step + 1, one_line(what), json.dumps(parts)])
            connection.execute("UPDATE project SET step = step + 1, revision = ?", [token_hex(8)])
        return True

    def undo(self) -> str | None:
        """What it took back, if there was anything."""
        return self._travel(-1)

    def redo(self) -> str | None:
        return self._travel(1)

    def ask(self, **changes: Any) -> None:
        """Change fields of `Asked`."""
        with self._writing() as connection:
            old = self._read(connection).asked
            connection.execute(
                "UPDATE project SET asked = ?", [self._store(connection, "asked", replace(old, **changes), old)]
            )

    def rename(self, name: str) -> None:
        with self._writing() as connection:
            connection.execute("UPDATE project SET name = ?, revision = ?", [_clean_name(name), token_hex(8)])

    def mark_opened(self) -> None:
        with self._writing() as connection:
            connection.execute("UPDATE project SET opened = ?", [time.time()])

    def clear(self) -> None:
        """Its contents and its history, for good."""
        with self._writing() as connection:
            connection.execute("DELETE FROM steps")
            connection.execute("INSERT INTO steps VALUES (0, '', '{}')")
            connection.execute("UPDATE project SET step = 0, asked = NULL, revision = ?", [token_hex(8)])

    def delete(self) -> None:
        """Only what is the project's own: the folder stays if a person has put anything else in it."""
        self.clear()
        self.files.close()
        (self.folder / database.FILE).unlink()
        shutil.rmtree(self.folder / INCOMING, ignore_errors=True)
        for folder in (self.folder / FILES, self.folder):
            with suppress(OSError):
                folder.rmdir()

    def _travel(self, direction: int) -> str | None:
        with self._writing() as connection:
            now = self._read(connection)
            if what := now.to_undo if direction < 0 else now.to_redo:
                connection.execute("UPDATE project SET step = step + ?, revision = ?", [direction, token_hex(8)])
        return what

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        with writing("The project"), database.transaction(self.folder, writes=True) as connection:
            yield connection
        self.refresh()
        self._tidy()

    def _read(self, connection: Connection) -> Snapshot:
        """Inside a transaction, which no commit can overtake: so `now` never goes back to an earlier state."""
        with reading(self.folder.name, "the project is damaged"):
            name, revision, step, asked = connection.execute(
                "SELECT name, revision, step, asked FROM project"
            ).fetchone()
            near = connection.execute(
                "SELECT number, what, parts FROM steps WHERE number BETWEEN ? AND ?", [step - 1, step + 1]
            )
            steps = {number - step: (what, parts) for number, what, parts in near}
            hashes = json.loads(steps[0][1]) | ({"asked": asked} if asked else {})
            parts = {field: self._part(connection, field, digest) for field, digest in hashes.items()}
            self._parts = {hashes[field]: part for field, part in parts.items()}
            asked = parts.pop("asked", Asked())
            to_undo, to_redo = steps[0][0] if -1 in steps else None, steps[1][0] if 1 in steps else None
            self.now = snapshot = Snapshot(name, revision, Work(**parts), asked, to_undo, to_redo)
        return snapshot

    def _part(self, connection: Connection, field: str, digest: str) -> Any:
        if (part := self._parts.get(digest)) is not None:
            return part
        (text,) = connection.execute("SELECT json FROM parts WHERE hash = ?", [digest]).fetchone()
        return FORMS[field].read(json.loads(text), self.files.folder)

    def _store(self, connection: Connection, field: str, part: object, before: object) -> str:
        sources = {source.path: source for source in sources_in(part)}
        known = {source.path for source in sources_in(before)}
        self.files.admit(source for path, source in sources.items() if path not in known)
        text = json.dumps(FORMS[field].write(part), default=float)
        digest, files = hashlib.sha256(f"{field} {text}".encode()).hexdigest(), " ".join(path.name for path in sources)
        connection.execute("INSERT OR IGNORE INTO parts VALUES (?, ?, ?)", [digest, files, text])
        return digest

    def _tidy(self) -> None:
        """Delete what no step refers to. It follows the commit, so a kill leaves too many files and never too few."""
        with database.transaction(self.folder, writes=True) as connection:
            steps = [json.loads(parts) for (parts,) in connection.execute("SELECT parts FROM steps")]
            used = {digest for parts in steps for digest in parts.values()}
            used |= set(connection.execute("SELECT asked FROM project").fetchone())
            files = dict(connection.execute("SELECT hash, files FROM parts").fetchall())
            connection.executemany("DELETE FROM parts WHERE hash = ?", [[digest] for digest in files.keys() - used])
            self.files.keep_only({name for digest in used & files.keys() for name in files[digest].split()})


def _clean_name(text: str) -> str:
    if not (name := one_line(text)[:MAX_NAME_CHARACTERS]):
        raise InputError("A project needs a name")
    return name
