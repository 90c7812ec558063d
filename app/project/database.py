"""A project's SQLite file. docs/formats.md describes it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import InputError

FILE = "project.sqlite"
VERSION = 1
APPLICATION_ID = 0x4C454E53  # "LENS"
LOCK_SECONDS = 60
TABLES = (
    "CREATE TABLE project (name TEXT NOT NULL, revision TEXT NOT NULL, step INTEGER NOT NULL, asked TEXT, opened REAL)",
    "CREATE TABLE steps (number INTEGER PRIMARY KEY, what TEXT NOT NULL, parts TEXT NOT NULL)",
    "CREATE TABLE parts (hash TEXT PRIMARY KEY, files TEXT NOT NULL, json TEXT NOT NULL)",
)


class ProjectGoneError(InputError):
    def __init__(self) -> None:
        super().__init__("This project has been deleted. Reload the page to open another.")


@contextmanager
def transaction(folder: Path, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
    """All of it or none. One that `writes` shuts out every other writer, in any process, until it ends."""
    with _connected(folder, "rw") as database:
        database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        kind, version = (
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
        if kind != APPLICATION_ID:
            raise InputError(f"{folder.name}: this is not a Few-Shot Lens project")
        if version > VERSION:
            raise InputError(f"{folder.name}: saved by a newer Few-Shot Lens (format {version}, this reads {VERSION})")
        yield database
        database.execute("COMMIT")


def create(folder: Path, name: str) -> None:
    """Nothing happens if the project exists, as when another server has just made it."""
    with _connected(folder, "rwc") as database:
        database.execute("BEGIN IMMEDIATE")
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in (*TABLES, f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {VERSION}"):
                database.execute(statement)
            database.execute("INSERT INTO project VALUES (?, '', 0, NULL, 0)", [name])
            database.execute("INSERT INTO steps VALUES (0, '', '{}')")
        database.execute("COMMIT")


@contextmanager
def _connected(folder: Path, mode: str) -> Iterator[sqlite3.Connection]:
    address = f"{(folder / FILE).absolute().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, LOCK_SECONDS, isolation_level=None, uri=True)) as database:
            database.execute("PRAGMA secure_delete = ON")  # what is cleared leaves no names behind
            yield database
    except sqlite3.Error as error:
        if mode == "rw" and not (folder / FILE).exists():
            raise ProjectGoneError from error
        raise InputError(f"{folder.name}: the project could not be read or written ({error})") from error
