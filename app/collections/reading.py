"""Folders, zips, tables and saved sets, read as labelled files. Nothing here decodes a picture."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..media.failures import reading
from ..media.limits import MAX_TABLE_BYTES, MAX_UNPACKED_BYTES, check_file
from ..media.names import listed, natural_order
from ..media.source import Item, Source, content_hash
from .archive import is_zip, open_zip, unpack, unpacking_folder
from .entries import TABLE_SUFFIXES, Entry, is_document, is_note, walk, without_junk
from .labelled import Collection
from .labelling import Labelled, by_folder, by_table, finder_among, finder_on_disk
from .saved import MANIFEST, is_saved_set, read_set
from .tables import NOT_A_COLLECTION, read_rows

__all__ = ["Collection", "collection_from_entries", "list_queries", "read_collection"]

GROUPS = "groups.csv"
MAX_TABLE_CANDIDATES = 20  # some collections have an annotation file for each picture


def read_collection(path: Path, scratch: Path, *, name: str | None = None, confined: bool = False) -> Collection:
    """Read by content. A zip unpacks under `scratch`. `confined` keeps an upload from reaching any other file."""
    name = name or str(path)
    with reading(name):
        if path.is_dir():
            return _from_entries(*walk(path, name, follow_links=not confined), name)
        if confined and path.is_symlink():
            raise InputError(f"{name}: links are not followed")
        check_file(name, path, MAX_UNPACKED_BYTES)
        if not is_zip(path):
            return _from_table(path, name, confined=confined)
    with open_zip(path, name) as archive, unpacking_folder(scratch, name) as folder:
        if is_saved_set(archive):
            return read_set(archive, folder, name)
        if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
            raise InputError(f"{name}: this is an office document; save the sheet as CSV")
        return _from_entries(*unpack(archive, folder), name)


def collection_from_entries(entries: Iterable[Entry], *, name: str = "The folder") -> Collection:
    """Read files given by relative name, as a browser uploads a folder. A table among them reaches only these."""
    return _from_entries(entries, [], name)


def list_queries(
    path: Path, scratch: Path, *, name: str | None = None, on_problem: Callable[[str], object] | None = None
) -> list[Source]:
    """A file, or the files in a folder or a zip, without junk and documents. The reader judges each one later.

    A part that cannot even be listed or unpacked goes to `on_problem`, and without that is an InputError.
    """
    name = name or str(path)
    with reading(name):
        if path.is_dir():
            entries, problems = walk(path, name, follow_links=True)
        elif path.is_file() and is_zip(path):
            with open_zip(path, name) as archive, unpacking_folder(scratch, name) as folder:
                entries, problems = unpack(archive, folder)
        else:
            return [Source(path, name)]
    for problem in problems:
        if on_problem is None:
            raise InputError(f"{name}: {problem}")
        on_problem(f"{name}: {problem}")
    files = [source for source in _sorted_files(without_junk(entries)) if not is_document(source.name)]
    if not files:
        raise InputError(f"{name}: it has no clips or images")
    return [replace(source, name=str(Path(name) / source.name)) for source in files]


def _sorted_files(entries: Iterable[Entry]) -> list[Source]:
    files = (Source(path, name) for name, path in entries if not name.endswith("/"))
    return sorted(files, key=lambda source: natural_order(source.name))


def _from_table(path: Path, name: str, *, confined: bool) -> Collection:
    rows = read_rows(path, name)
    if rows is None:
        raise InputError(f"{name}: {NOT_A_COLLECTION}")
    if confined:
        raise InputError(f"{name}: a table names files but does not hold them; upload it in a zip with its files")
    return _finished(*by_table(rows, finder_on_disk(path.parent), name), name)


def _from_entries(entries: Iterable[Entry], problems: list[str], name: str) -> Collection:
    kept = list(without_junk(entries))
    files = _sorted_files(kept)
    if any(source.name.endswith(MANIFEST) for source in files):
        raise InputError(f"{name}: this is an unpacked saved set; give the .lens file itself")
    tables = [source for source in files if source.name.lower().endswith(TABLE_SUFFIXES) and not is_note(source.name)]
    groups = [table for table in tables if table.name.rpartition("/")[2].lower() == GROUPS]
    likeliest = sorted(tables, key=lambda table: (table.name.count("/"), table.name.lower().endswith(".txt")))
    labelled = _by_tables(likeliest[:MAX_TABLE_CANDIDATES], files)
    if len(labelled) == 1:
        ((table, (items, found)),) = labelled.items()
        found += _overruled(items, files, table.name)
    else:
        items, found = by_folder(files, (folder for folder, _ in kept if folder.endswith("/")))
        if labelled and len({item.label for item in items}) < 2:
            raise InputError(f"{name}: {listed([table.name for table in labelled])} each give labels; keep only one")
    used = groups + (list(labelled) if len(labelled) == 1 else [])
    if documents := [s.name for s in files if is_document(s.name) and not is_note(s.name) and s not in used]:
        found.append(f"{listed(documents)}: left out, because not a clip or an image")
    for table in groups:
        items, missing = _with_groups(items, table, files)
        found += missing
    return _finished(items, problems + found, name)


def _by_tables(tables: list[Source], files: list[Source]) -> dict[Source, Labelled]:
    """What each table says, among those that label any of the files."""
    labelled = {}
    for table in tables:
        if table.path.stat().st_size <= MAX_TABLE_BYTES and (rows := read_rows(table.path, table.name)):
            items, problems = by_table(rows, finder_among(files, table.name), table.name)
            if items:
                labelled[table] = items, problems
    return labelled


def _overruled(items: list[Item], files: list[Source], table: str) -> list[str]:
    """Where following a table departs from what the folders show."""
    named, labels = {item.source.path for item in items}, {item.label for item in items}
    problems = []
    if unlisted := [source.name for source in files if source.path not in named and not is_document(source.name)]:
        problems.append(f"{listed(unlisted)}: left out, because {table} gives no label")
    folders = {item: labels.intersection(item.source.name.split("/")[:-1]) for item in items}
    if moved := [item.source.name for item, names in folders.items() if names and item.label not in names]:
        problems.append(f"{listed(moved)}: labelled as {table} says, though in another class's folder")
    return problems


def _with_groups(items: list[Item], table: Source, files: list[Source]) -> Labelled:
    rows = read_rows(table.path, table.name, needs="group")
    if rows is None:
        return items, [f"{table.name}: not used, because it lacks the columns file and group"]
    find, groups, problems = finder_among(files, table.name), {}, []
    for row in rows:
        try:
            groups[find(row.file).path] = row.group
        except InputError as error:
            problems.append(f"{table.name}, line {row.line}: {error}")
    if len(problems) > 1:
        problems = [f"{problems[0]} (and {len(problems) - 1:,} more such lines)"]
    return [replace(item, group=item.group or groups.get(item.source.path)) for item in items], problems


def _finished(items: list[Item], problems: list[str], name: str) -> Collection:
    if not items:
        raise InputError(f"{name}: no examples found; it needs a folder for each class, or a table{_first(problems)}")
    collection = Collection(items, problems)
    collection.check_size(name)
    collection.problems += _contradictions(items)
    return collection


def _first(problems: list[str]) -> str:
    return f" ({problems[0]})" if problems else ""


def _contradictions(items: list[Item]) -> list[str]:
    """The same bytes under two classes. Only files of equal size are read."""
    by_size: defaultdict[int, list[Item]] = defaultdict(list)
    by_content: defaultdict[str, list[Item]] = defaultdict(list)
    for item in items:
        with suppress(OSError):  # the reader reports a file that cannot be read
            by_size[item.source.path.stat().st_size].append(item)
    for size, alike in by_size.items():
        for item in alike if size and _disagree(alike) else ():
            with suppress(InputError):
                by_content[content_hash(item.source.path)].append(item)
    places = ([f'{i.source.name} in "{i.label}"' for i in same] for same in by_content.values() if _disagree(same))
    return [f"The same file is under more than one class: {listed(place)}" for place in places]


def _disagree(items: list[Item]) -> bool:
    return len({item.label for item in items}) > 1
