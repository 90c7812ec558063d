"""Choosing the files to sort: uploads, the worked example's, or those of the server's own folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...collections.entries import is_document, without_junk
from ...collections.uploaded import uploaded_queries
from ...errors import InputError
from ...media.source import Source
from ...progress import report
from ..messages import counted, warn
from ..page import ActionHandler
from ..panels import Action
from ..uploads import Upload
from ..visitor import Visitor
from ..worked import unsorted_example
from .state import arranging


def open_uploads(visitor: Visitor, action: Action) -> None:
    """Files that cannot be listed leave the last ones in place."""
    report("Unpacking")
    with visitor.files.temporary() as folder:
        _open(visitor, _take(visitor, action.uploads, folder))


def _take(visitor: Visitor, uploads: list[Upload], folder: Path) -> list[Source]:
    """The clips and images among the uploads, and in any zip among them, by their names on the visitor's computer."""
    taken = visitor.files.take(uploads, folder)
    entries = without_junk((upload.name, source.path) for upload, source in zip(uploads, taken, strict=True))
    files = [(name, path) for name, path in entries if not (name.endswith("/") or is_document(name))]
    if not files:
        raise InputError("There are no clips or images among those files.")
    return list(uploaded_queries([Source(path, name) for name, path in files], folder, visitor.files.check_room, warn))


def _open(visitor: Visitor, sources: Sequence[Source]) -> None:
    """With none, the server's own folder is the one on show."""
    visitor.files.bounds.check_folder(len(sources))
    with visitor.keeping(sources) as kept:
        what = f"opening {counted(len(kept), 'file') if kept else visitor.offered.name} to sort"
        visitor.change(what, lambda work: replace(work, to_sort=tuple(kept)))
    arranging(visitor)


ACTIONS: dict[str, ActionHandler] = {
    "open": open_uploads,
    "open-example": lambda visitor, _: _open(visitor, unsorted_example()),
    "open-offered": lambda visitor, _: _open(visitor, ()),
}
