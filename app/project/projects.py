"""One person's projects: where they are, and which was opened last."""

import hashlib
import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from secrets import token_hex

import platformdirs

from ..errors import InputError
from . import database
from .project import Project

FIRST_NAME = "My project"


def default_home() -> Path:
    return Path(os.environ.get("FEWSHOT_LENS_HOME") or platformdirs.user_data_dir("fewshot-lens", appauthor=False))


def home_of(home: Path, user: str) -> Path:
    """A login's name is not safe as a folder's."""
    return home / "logins" / hashlib.sha256(user.encode()).hexdigest()[:32]


def key_of_folder(folder: Path) -> str:
    """What the page calls a project, in place of its path."""
    return hashlib.sha256(os.fsencode(folder.absolute())).hexdigest()[:16]


@dataclass(frozen=True)
class Listed:
    folder: Path
    name: str
    opened: float
    problem: str = ""  # why it cannot be opened

    @property
    def key(self) -> str:
        return key_of_folder(self.folder)


class Projects:
    def __init__(self, home: Path, chosen: Path | None = None) -> None:
        """`chosen` is a project's folder anywhere else. It is created if need be, and is the first to open."""
        self.home = home.absolute()
        self._chosen = self._latest = chosen and chosen.resolve()
        if self._chosen:
            is_project = (self._chosen / database.FILE).exists()
            if not is_project and (self._chosen.is_file() or any(self._chosen.glob("[!.]*"))):
                raise InputError(f"{chosen}: this is not a project; name one, or a new or empty folder")
            Project(self._chosen, name=self._chosen.name or FIRST_NAME).files.close()

    def listed(self) -> list[Listed]:
        """The last opened first."""
        folders = {file.parent for file in self.home.glob(f"projects/*/{database.FILE}")}
        if self._chosen and (self._chosen / database.FILE).exists():
            folders = {self._chosen, *(folder for folder in folders if folder.resolve() != self._chosen)}
        return sorted(map(_listed, folders), key=lambda entry: (entry.folder != self._latest, -entry.opened))

    def find(self, key: str) -> Path | None:
        return next((entry.folder for entry in self.listed() if entry.key == key), None)

    def latest(self) -> Path:
        """What a new browser tab opens. There is always one."""
        return next((entry.folder for entry in self.listed() if not entry.problem), None) or self.create()

    def create(self) -> Path:
        taken = {entry.name for entry in self.listed()}
        names = (FIRST_NAME if number == 1 else f"Project {number}" for number in count(1))
        folder = self.home / "projects" / token_hex(6)
        Project(folder, name=next(name for name in names if name not in taken)).files.close()
        return folder

    def mark_opened(self, project: Project) -> None:
        self._latest = project.folder
        project.mark_opened()


def _listed(folder: Path) -> Listed:
    try:
        with database.transaction(folder) as connection:
            return Listed(folder, *connection.execute("SELECT name, opened FROM project").fetchone())
    except InputError as error:
        return Listed(folder, folder.name, 0, str(error))
