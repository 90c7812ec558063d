"""Choosing the files to sort: uploads, the worked example's, or those of the server's own folder."""

from collections.abc import Sequence
from dataclasses import replace

from ...collections.entries import is_document, is_junk
from ...collections.labelled import Collection
from ...collections.uploaded import uploaded_files
from ...media.names import counted
from ...media.source import Source
from ..messages import warn
from ..page import ActionHandler
from ..panels import Action
from ..review import offer
from ..visitor import Visitor
from ..worked import unsorted_example
from .state import arranging


def open_uploads(visitor: Visitor, action: Action) -> None:
    """Files that cannot be listed leave the last ones in place."""

    def take(files: Collection) -> None:
        warn(*files.problems)
        _open(visitor, [item.source for item in files.items])

    wanted = [upload for upload in action.uploads if not (is_document(upload.name) or is_junk(upload.name))]
    offer(visitor, wanted, uploaded_files, take, "Sort them")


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
