"""Uploads as a collection or as queries. They reach no other file, and unpack only where there is room."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import InputError, OnProblem
from ..media.source import Source
from .archive import is_zip, open_zip
from .labelled import Collection
from .reading import collection_from_entries, list_queries, read_collection

CheckRoom = Callable[[int], object]  # refuses so many more bytes, if they are too many


def uploaded_collection(uploads: Sequence[Source], folder: Path, check_room: CheckRoom) -> Collection:
    """A zip, a saved set, or the files of a dropped folder."""
    first, *others = uploads
    if others or "/" in first.name:
        return collection_from_entries((source.name, source.path) for source in uploads)
    if not is_zip(first.path):
        raise InputError(f"{first.name}: this is not a zip, a folder or a saved set; drop single files on a class")
    _check_room_to_unpack(first, check_room)
    return read_collection(first.path, folder, name=first.name, confined=True)


def uploaded_queries(
    uploads: Sequence[Source], folder: Path, check_room: CheckRoom, on_problem: OnProblem | None = None
) -> Iterator[Source]:
    """Each upload, or the files in it if it is a zip."""
    for upload in uploads:
        if is_zip(upload.path):
            _check_room_to_unpack(upload, check_room)
        yield from list_queries(upload.path, folder, name=upload.name, on_problem=on_problem)


def _check_room_to_unpack(upload: Source, check_room: CheckRoom) -> None:
    with open_zip(upload.path, upload.name) as archive:
        check_room(sum(entry.file_size for entry in archive.infolist()))
