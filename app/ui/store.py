"""Every open project, found by whose it is: a login's, this computer's own user's, or a stranger's browser's."""

import contextlib
import re
import shutil
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_hex

from ..bounds import Bounds, bytes_under
from ..collections.labelled import Collection
from ..errors import InputError
from ..project.database import ProjectGoneError
from ..project.example_set import ExampleSet
from ..project.project import Project
from ..project.projects import FIRST_NAME, Projects, home_of, key_of_folder
from ..project.work import Work
from ..registry import ModelRegistry
from .files import Files
from .visitor import OfferedFolder, Visitor

TOKEN = re.compile(r"([0-9a-f]{32})(?::([0-9a-f]*))?")  # the browser's own, and the key of its tab's project
SWEEP_SECONDS = 15
UNCLAIMED_SECONDS = 15 * 60  # for which an upload may wait in Gradio's cache
EMPTY_HANDED_SECONDS = 120  # after which a visitor with nothing to lose gives way, when the server is full


@dataclass(frozen=True)
class Keeping:
    """Where work is kept. Without a `home` it is in the server's temporary folder, and is forgotten."""

    home: Path | None = None
    project: Path | None = None  # the folder to open first
    has_logins: bool = False
    first_examples: Collection | None = None  # of work that is forgotten
    offered: OfferedFolder = OfferedFolder()  # noqa: RUF009 (it is a tuple)


class Store:
    def __init__(self, cache_folder: Path, registry: ModelRegistry, bounds: Bounds, keeping: Keeping) -> None:
        """`cache_folder` is Gradio's, and is used by no other program."""
        self.cache_folder, self.registry, self.bounds, self.keeping = cache_folder, registry, bounds, keeping
        self.used_bytes = 0  # as last measured, plus the uploads since
        self.calls_folder, self._visitors_folder = cache_folder / "calls", cache_folder / "visitors"
        self._visitors: dict[tuple[str, str], Visitor] = {}  # by owner and project
        self._projects: dict[str, Projects] = {}  # by owner
        self._lock = threading.RLock()
        if keeping.home and not keeping.has_logins:
            self._projects[""] = Projects(keeping.home, keeping.project)  # a bad folder is refused at the start

    @property
    def busy(self) -> bool:
        return any(visitor.jobs.running() for visitor in self.visitors())

    def visitors(self) -> list[Visitor]:
        with self._lock:
            return list(self._visitors.values())

    def visitor(self, token: object, user: str | None = None, *, arriving: bool = False) -> Visitor:
        """One who is `arriving` gets their latest project, if the one that their tab had is gone."""
        owner, key = self._identify(token, user)
        with self._lock:
            if arriving and (projects := self._projects_of(owner)) and not projects.find(key):
                key = ""
            visitor = self._visitors.get((owner, key)) or self._open(owner, key)
            visitor.seen_at = time.monotonic()
        visitor.project.refresh()
        return visitor

    def present(self, token: object, user: str | None) -> Visitor | None:
        """Without opening anything, and without counting as a sign of life."""
        return self._visitors.get(self._identify(token, user))

    def forget(self, visitor: Visitor) -> None:
        """A lasting project stays on disk; any other goes with the visitor's folder."""
        with self._lock:
            self._visitors = {place: other for place, other in self._visitors.items() if other is not visitor}
        visitor.close()
        visitor.project.files.close()

    def sweep(self) -> None:
        """Forget the idle visitors; delete whatever a job wrote after its visitor went, and unclaimed uploads."""
        folders = set(self._visitors_folder.glob("*"))
        for visitor in self.visitors():
            if _idle_seconds(visitor) >= self.bounds.idle_seconds:
                self.forget(visitor)
        for folder in folders - {visitor.files.folder for visitor in self.visitors()}:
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

    def _identify(self, token: object, user: str | None) -> tuple[str, str]:
        """The owner, and the key of the project."""
        if not (isinstance(token, str) and (parts := TOKEN.fullmatch(token))):
            raise InputError("The page has not finished loading. Please reload it.")
        if self.keeping.has_logins and not user:
            raise InputError("You have been signed out. Please reload the page.")
        owner = str(user) if self.keeping.has_logins else parts[1] if self.bounds.hosted else ""
        return owner, (parts[2] or "") if self.keeping.home else ""

    def _projects_of(self, owner: str) -> Projects | None:
        if self.keeping.home and owner not in self._projects:
            self._projects[owner] = Projects(home_of(self.keeping.home, owner))
        return self._projects.get(owner)

    def _open(self, owner: str, key: str) -> Visitor:
        projects, own = self._projects_of(owner), self._visitors_folder / token_hex(16)
        if projects is None:
            self._make_room()
            project, files = Project(own / "project", name=FIRST_NAME, lasting=False), Files(own, self.bounds)
            if self.keeping.first_examples:
                _start_with(project, self.keeping.first_examples)
        else:
            if (folder := projects.find(key) if key else projects.latest()) is None:
                raise ProjectGoneError
            if (owner, key := key_of_folder(folder)) in self._visitors:
                return self._visitors[owner, key]
            self._make_room()
            project = Project(folder)
            files = Files(own, self.bounds, charged=[projects.home if self.bounds.hosted else folder])
        visitor = self._visitors[owner, key] = Visitor(project, files, self.registry, projects)
        visitor.offered = self.keeping.offered
        return visitor

    def _make_room(self) -> None:
        for visitor in sorted(self.visitors(), key=lambda visitor: visitor.seen_at):
            loses_nothing = visitor.projects or not (visitor.project.now.to_undo or visitor.asked.query)
            is_away = _idle_seconds(visitor) >= (0 if visitor.projects else EMPTY_HANDED_SECONDS)
            if len(self._visitors) >= self.bounds.visitors and loses_nothing and is_away and not visitor.jobs.running():
                self.forget(visitor)
        if len(self._visitors) >= self.bounds.visitors:
            raise InputError("This server has as many visitors as it can take. Please try again in a few minutes.")


def _start_with(project: Project, collection: Collection) -> None:
    with project.files.copying([item.source for item in collection.items]) as kept:
        items = (replace(item, source=source) for item, source in zip(collection.items, kept, strict=True))
        examples = ExampleSet({}).adding(items).described(collection.descriptions)
        project.change("loading the server’s examples", lambda _: Work(examples))


def _idle_seconds(visitor: Visitor) -> float:
    """A page that is following a job is not idle; a job that nobody follows does not keep its visitor."""
    return 0 if visitor.jobs.has_handler else time.monotonic() - visitor.seen_at


def _delete_if_unclaimed(entry: Path) -> None:
    age_seconds = time.time() - entry.stat().st_mtime
    if age_seconds > UNCLAIMED_SECONDS:
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    elif age_seconds > SWEEP_SECONDS and entry.is_dir():
        entry.rmdir()  # succeeds once its upload has been taken
