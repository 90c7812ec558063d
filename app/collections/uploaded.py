"""Uploads as a collection or as queries. They reach no other file, and unpack only where there is room."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError, OnProblem, refuse
from ..media.archives import is_archive
from ..media.frames import FRAMES_FILE
from ..media.source import Item, Source
from .companions import is_side_file
from .entries import TABLE_SUFFIXES
from .labelled import Collection
from .numbered import frames_remark
from .options import USUAL, ReadingOptions
from .reading import collection_from_entries, list_queries, queries_from_entries, read_collection
from .unpacking import RoomCheck, Workspace


def uploaded_collection(
    uploads: Sequence[Source], folder: Path, check_room: RoomCheck, options: ReadingOptions = USUAL
) -> Collection:
    """An archive, a saved set, or the files of a dropped folder."""
    first, *others = uploads
    if others or "/" in first.name:
        entries = ((source.name, source.path) for source in uploads)
        return collection_from_entries(entries, folder, options=options, check_room=check_room)
    if not (is_archive(first.path) or first.name.lower().endswith(TABLE_SUFFIXES)):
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


def uploaded_files(
    uploads: Sequence[Source], folder: Path, check_room: RoomCheck, options: ReadingOptions = USUAL
) -> Collection:
    """Single files, and what is in any archives and dropped folders, as items without a label."""
    files, problems = list[Source](), list[str]()
    for upload in (upload for upload in uploads if "/" not in upload.name):
        try:
            if is_side_file(upload.name):
                raise InputError(f"{upload.name}: left out, because it is a camera's side file")
            files += uploaded_queries([upload], folder, check_room, problems.append, options)
        except InputError as error:
            problems.append(str(error))
    entries = [(upload.name, upload.path) for upload in uploads if "/" in upload.name]
    files += queries_from_entries(entries, Workspace(folder, "The folder", check_room), problems.append, options)
    if not files:
        raise InputError(problems[0] if problems else "There are no clips or images among those files.")
    remarks = [frames_remark(options.fps)] * any(file.path.name.endswith(FRAMES_FILE) for file in files)
    return Collection([Item(file, "") for file in files], problems, remarks=remarks)
