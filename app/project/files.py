"""A project's own copies of the files that it was given, each under the hash of its bytes."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from secrets import token_hex

from ..errors import InputError
from ..media.failures import writing
from ..media.scratch import ProcessFolder
from ..media.source import Source, content_hash
from ..progress import tracked

FILE_NAME = re.compile(r"[0-9a-f]{64}")
FILES, INCOMING = "files", "incoming"


class ProjectFiles:
    """A copy waits aside until a change refers to it. Only inside the database's lock does `files` gain or lose one."""

    def __init__(self, project: Path, *, lasting: bool) -> None:
        self.folder, self._lasting = project / FILES, lasting
        self.folder.mkdir(exist_ok=True)
        self._incoming, self._waiting = ProcessFolder(project / INCOMING), set[Path]()

    @contextmanager
    def copying(self, sources: Sequence[Source]) -> Iterator[list[Source]]:
        """The same sources as the project will have them, if a change inside the block refers to them."""
        aside = self._incoming.path / token_hex(8)
        self._waiting.add(aside)
        try:
            new = {source.path: source.name for source in sources if source.path.parent != self.folder}
            copies = {
                path: self._copy(path, name, aside)
                for path, name in tracked(new.items(), len(new), "Keeping the files")
            }
            yield [replace(source, path=copies.get(source.path, source.path), owner=None) for source in sources]
        finally:
            self._waiting.discard(aside)
            shutil.rmtree(aside, ignore_errors=True)

    def _copy(self, path: Path, name: str, aside: Path) -> Path:
        copy = aside / content_hash(path, name=name)
        with writing(name):
            aside.mkdir(exist_ok=True)
            if not self._lasting:  # nothing here outlives the server, so a link will do
                with suppress(OSError):
                    os.link(path, copy)
            if not copy.exists():
                with path.open("rb") as original, copy.open("wb") as file:
                    shutil.copyfileobj(original, file)
                    file.flush()
                    os.fsync(file.fileno())
        return self.folder / copy.name

    def admit(self, sources: Iterable[Source]) -> None:
        """Make sure that these are in `folder`."""
        for source in sources:
            if not source.path.exists():
                copies = (aside / source.path.name for aside in list(self._waiting))
                if (copy := next(filter(Path.exists, copies), None)) is None:
                    raise InputError(f"{source.name}: the file is no longer in the project")
                copy.replace(source.path)

    def keep_only(self, names: Collection[str]) -> None:
        for name in os.listdir(self.folder):  # noqa: PTH208 (thousands of them, at every change)
            if name not in names and FILE_NAME.fullmatch(name):
                with suppress(OSError):  # Windows refuses while a reader has it open; the next change gets it
                    (self.folder / name).unlink()

    def close(self) -> None:
        self._incoming.delete()
