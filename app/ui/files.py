"""One visitor's temporary folder: uploads on their way to the project, thumbnails, previews and downloads.

It lies inside Gradio's cache under a name that cannot be guessed. So a file in it can be handed to any Gradio
component, or linked with `url_of`, and no copy is made anywhere else.
"""

import contextlib
import itertools
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from ..bounds import Bounds
from ..collections.entries import shown_name
from ..errors import InputError
from ..media.atomic import atomic_write
from ..media.failures import writing
from ..media.preview import thumbnail, write_preview
from ..media.reader import open_footage
from ..media.source import Source
from ..project.example_set import key_of
from .uploads import Upload

THUMBNAIL_SIDE, LARGE_SIDE = 128, 480
PREVIEWS_KEPT = 12
DOWNLOADS_KEPT = 2


def url_of(path: Path) -> str:
    """Where the page finds a file of a visitor's folder."""
    return f"gradio_api/file={quote(path.as_posix())}"


class Files:
    def __init__(self, folder: Path, bounds: Bounds, charged: Sequence[Path] = ()) -> None:
        """`charged` are other folders that count against the visitor's room."""
        self.folder, self.bounds, self._charged = folder, bounds, charged
        self._lock, self._thumbnails_made = threading.Lock(), itertools.count()
        self._linked: dict[str, Source] = {}

    def scratch(self, name: str, *, keep: int = 1) -> Path:
        """A new empty folder. Of those made under this name, all but the latest `keep` are deleted."""
        parent = self.folder / "scratch" / name
        with self._lock, writing(name):
            earlier = sorted(parent.glob("*"))
            folder = parent / f"{int(earlier[-1].name) + 1 if earlier else 0:09}"
            folder.mkdir(parents=True)
            for old in [*earlier, folder][:-keep]:
                shutil.rmtree(old, ignore_errors=True)
        return folder

    @contextlib.contextmanager
    def temporary(self) -> Iterator[Path]:
        """A folder for the length of a block: for uploads on their way to the project, which keeps copies."""
        folder = self.folder / "temporary" / secrets.token_hex(8)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def download(self, name: str) -> Path:
        """Where to write a file that a handler will return as a `Download`. The name is the app's own."""
        return self.scratch("downloads", keep=DOWNLOADS_KEPT) / name

    def take(self, uploads: Sequence[Upload], folder: Path) -> list[Source]:
        """Bring uploads into a scratch or temporary folder. Nothing is read yet."""
        self.check_room(sum(upload.path.stat().st_size for upload in uploads))
        return [Source(upload.store_at(folder / secrets.token_hex(8)), shown_name(upload.name)) for upload in uploads]

    def check_room(self, needed_bytes: int) -> None:
        self.bounds.check_room([self.folder, *self._charged], needed_bytes)

    def thumbnail(self, source: Source, side: int = THUMBNAIL_SIDE) -> Path:
        """A small JPEG of the middle frame, made once."""

        def write(path: Path) -> None:
            with atomic_write(path) as file:
                Image.fromarray(thumbnail(open_footage(source), side)).save(file, "jpeg", quality=85)

        path = self.folder / "thumbnails" / f"{key_of(source)}-{side}.jpg"
        if not path.exists() and next(self._thumbnails_made) % self.bounds.examples == 0:
            _keep_latest(path.parent, 3 * self.bounds.examples)
        return _made(path, write)

    def thumbnail_url(self, source: Source) -> str:
        """Empty for a file that has been damaged or lost, which must not keep the others from being drawn."""
        try:
            return url_of(self.thumbnail(source))
        except InputError:
            return ""

    def lazy_url(self, source: Source, kind: str) -> str:
        """Where the page finds one of its PICTURES, which is made only once the browser asks for it."""
        self._linked[key := key_of(source)] = source
        return f"lens/picture/{self.folder.name}/{key}/{kind}"

    def linked(self, key: str, kind: str) -> Path | None:
        """What is at a `lazy_url`."""
        source = self._linked.get(key)
        return PICTURES[kind](self, source) if source and kind in PICTURES else None

    def preview(self, source: Source) -> Path:
        """A small MP4 that browsers play. Only the latest few are kept."""
        path = self.folder / "previews" / f"{key_of(source)}.mp4"
        _made(path, lambda path: write_preview(open_footage(source), path))
        _keep_latest(path.parent, PREVIEWS_KEPT)
        return path

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


PICTURES: dict[str, Callable[[Files, Source], Path]] = {
    "small": Files.thumbnail,
    "large": lambda files, source: files.thumbnail(source, LARGE_SIDE),
    "moving": Files.preview,
}


def _made(path: Path, write: Callable[[Path], None]) -> Path:
    if path.exists():
        path.touch()
    else:
        write(path)
    return path


def _keep_latest(folder: Path, count: int) -> None:
    files = list(folder.glob("[!.]*"))
    if len(files) > count:
        with contextlib.suppress(OSError):  # another of the visitor's jobs is tidying too
            for path in sorted(files, key=lambda file: file.stat().st_mtime)[:-count]:
                path.unlink()
