"""Folders, archives, tables and saved sets, read as labelled files or as queries."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, OnProblem, refuse
from ..media.archives import is_archive
from ..media.failures import reading
from ..media.frames import is_packed_frames
from ..media.limits import MAX_UNPACKED_BYTES, check_file
from ..media.names import listed
from ..media.source import Item, Source, content_hash
from .companions import is_side_file, without_companions
from .documents import GROUPS
from .entries import TABLE_SUFFIXES, Entry, base_of, is_document, shown_name, sorted_files, walk, without_junk
from .finders import Finder, FinderAmong, FinderOnDisk
from .labelled import Collection
from .layout import Layout, read_tree
from .numbered import Clips
from .options import USUAL, ReadingOptions
from .saved import is_saved_set, read_set
from .splits import SplitFolders
from .tables import read_table
from .unpacking import MANIFEST, OPENS_BY_ITSELF, RoomCheck, Workspace, unpack, with_archives_unpacked

__all__ = ["Collection", "collection_from_entries", "list_queries", "queries_from_entries", "read_collection"]

NOT_A_COLLECTION = "not a folder, a zip, a tar, a saved set, or a table of files and their labels"


def read_collection(
    path: Path,
    scratch: Path,
    *,
    name: str | None = None,
    confined: bool = False,
    options: ReadingOptions = USUAL,
    check_room: RoomCheck | None = None,
) -> Collection:
    """Read by content. What is unpacked goes under `scratch`. `confined` keeps an upload from reaching other files."""
    name = name or str(path)
    with Workspace(scratch, name, check_room) as workspace:
        with reading(name):
            if confined and path.is_symlink():
                raise InputError(f"{name}: links are not followed")
            if not (is_folder := path.is_dir()):
                check_file(name, path, MAX_UNPACKED_BYTES)
            is_table = not (is_folder or is_archive(path))
        if is_table and confined:
            raise InputError(f"{name}: a table names files but does not hold them; upload it in a zip with its files")
        if is_table:
            return _checked(_from_table(path, name, options, Clips(options, workspace)))
        if is_saved_set(path, name):
            return read_set(path, name, workspace)
        entries, problems = walk(path, name, follow_links=not confined) if is_folder else unpack(path, name, workspace)
        return _from_entries(entries, problems, name, options, workspace)


def collection_from_entries(
    entries: Iterable[Entry],
    scratch: Path,
    *,
    name: str = "The folder",
    options: ReadingOptions = USUAL,
    check_room: RoomCheck | None = None,
) -> Collection:
    """Read files given by relative name, as a browser uploads a folder. A table among them reaches only these."""
    with Workspace(scratch, name, check_room) as workspace:
        return _from_entries(entries, [], name, options, workspace)


def _from_entries(
    entries: Iterable[Entry], problems: list[str], name: str, options: ReadingOptions, workspace: Workspace
) -> Collection:
    kept = list(without_junk(entries))
    if any(base_of(entry) == MANIFEST for entry, _ in kept):
        raise InputError(f"{name}: this is an unpacked saved set; give the .lens file itself")
    kept, opened, unopened = with_archives_unpacked(kept, workspace)
    problems += unopened
    if problems and not any(not (entry.endswith("/") or is_document(entry)) for entry, _ in kept):
        raise InputError(f"{name}: no examples found ({problems[0]})")
    collection = read_tree(kept, Clips(options, workspace), options, name)
    collection.problems[:0] = problems
    collection.remarks += [f"unpacked {listed(opened, 3)}"] * bool(opened)
    return _checked(collection)


def _from_table(path: Path, name: str, options: ReadingOptions, clips: Clips) -> Collection:
    """By its paths if any leads to a file. Otherwise the files are sought under the table's folder."""
    table, groups = Source(path, base_of(shown_name(name))), path.with_name(GROUPS)
    finder: Finder = FinderOnDisk(path.parent, clips)
    read = read_table(path, name, options.columns, lambda cell: bool(finder.matches(cell, name)))
    if not (read or name.lower().endswith(TABLE_SUFFIXES)):
        raise InputError(f"{name}: {NOT_A_COLLECTION}")
    found = (
        file for line in (read.lines if read else ()) for cell in line.cells for file in finder.matches(cell, name)
    )
    # Folders of frames under the table are better judged side by side.
    if not any(file.name.startswith(("/", "..")) or not clips.is_clip(file) for file in found):
        near = sorted_files(without_junk(walk(path.parent, name, follow_links=True)[0]))
        media, _ = without_companions([source for source in near if not is_document(source.name)])
        finder = FinderAmong(media, clips, SplitFolders(source.name for source in media))
    documents = [table, *[Source(groups, GROUPS)] * (groups != path and groups.is_file())]
    return Layout(documents, finder, clips, replace(options, labels=table.name), name).read()


def list_queries(
    path: Path,
    scratch: Path,
    *,
    name: str | None = None,
    on_problem: OnProblem = refuse,
    options: ReadingOptions = USUAL,
    check_room: RoomCheck | None = None,
) -> list[Source]:
    """A file, or the clips and images in a folder or an archive. The reader judges each one later."""
    name = name or str(path)
    with reading(name):
        if not (path.is_dir() or is_archive(path)) or is_packed_frames(path, name):
            return [Source(path, name)]
    if is_saved_set(path, name):
        raise InputError(f"{name}: {OPENS_BY_ITSELF}")
    with Workspace(scratch, name, check_room) as workspace:
        entries, problems = walk(path, name, follow_links=True) if path.is_dir() else unpack(path, name, workspace)
        if not path.is_dir():
            problems += [f"{entry}: {OPENS_BY_ITSELF}" for entry, _ in entries if entry.lower().endswith(".lens")]
        for problem in problems:
            on_problem(f"{name}: {problem}")
        files = queries_from_entries(entries, workspace, lambda line: on_problem(f"{name}: {line}"), options, ".")
        if not files:
            raise InputError(f"{name}: it has no clips or images")
    return [replace(source, name=str(Path(name) / source.name)) for source in files]


def queries_from_entries(
    entries: Iterable[Entry], workspace: Workspace, on_problem: OnProblem, options: ReadingOptions, top: str = ""
) -> list[Source]:
    """Without junk, documents and side files. `top` names a clip whose frames are in no folder."""
    kept, _, problems = with_archives_unpacked(list(without_junk(entries)), workspace)
    for problem in problems:
        on_problem(problem)
    clips = Clips(options, workspace)
    files = clips.joined([s for s in sorted_files(kept) if not (is_document(s.name) or is_side_file(s.name))], top)
    clips.pack(files)
    return files


def _checked(collection: Collection) -> Collection:
    collection.problems += _contradictions(collection.items)
    return collection


def _contradictions(items: list[Item]) -> list[str]:
    """The same part of the same bytes under two classes. Only files of equal size are read."""
    by_size: defaultdict[object, list[Item]] = defaultdict(list)
    by_content: defaultdict[object, list[Item]] = defaultdict(list)
    for item in items:
        with suppress(OSError):  # the reader reports a file that cannot be read
            if size := item.source.path.stat().st_size:
                by_size[size, item.source.trim, item.source.rectangle].append(item)
    for key, alike in by_size.items():
        for item in alike if _disagree(alike) else ():
            with suppress(InputError):
                by_content[key, content_hash(item.source.path)].append(item)
    places = ([f'{i.source.name} in "{i.label}"' for i in same] for same in by_content.values() if _disagree(same))
    return [f"The same file is under more than one class: {listed(place)}" for place in places]


def _disagree(items: list[Item]) -> bool:
    return len({item.label for item in items}) > 1
