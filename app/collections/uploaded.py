"""Uploads as a collection or as queries. They reach no other file, and unpack only where there is room."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError, OnProblem, refuse
from ..media.archives import is_archive
from ..media.source import Source
from .labelled import Collection
from .options import USUAL, ReadingOptions
from .reading import collection_from_entries, list_queries, read_collection
from .unpacking import RoomCheck


def uploaded_collection(
    uploads: Sequence[Source], folder: Path, check_room: RoomCheck, options: ReadingOptions = USUAL
) -> Collection:
    """An archive, a saved set, or the files of a dropped folder."""
    first, *others = uploads
    if others or "/" in first.name:
        entries = ((source.name, source.path) for source in uploads)
        return collection_from_entries(entries, folder, options=options, check_room=check_room)
    if not is_archive(first.path):
        raise InputError(f"{first.name}: this is not a zip, a folder or a saved set; drop single files on a class")
    return read_collection(first.path, folder, name=first.name, confined=True, options=options, check_room=check_room)


def uploaded_queries(
    uploads: Sequence[Source],
    folder: Path,
    check_room: RoomCheck,
    on_problem: OnProblem = refuse,
    options: ReadingOptions = USUAL,
) -> Iterator[Source]:
    """Each upload, or the files in it if it is an archive."""
    for upload in uploads:
        yield from list_queries(
            upload.path, folder, name=upload.name, on_problem=on_problem, options=options, check_room=check_room
        )
