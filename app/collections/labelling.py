"""Which class each file belongs to: by its folder, or by a table's row."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from ..errors import InputError
from ..media.names import check_distinct, clean_class_name, listed, natural_order
from ..media.source import Item, Source
from .entries import is_document, shown_name
from .tables import Row

FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")  # macOS stores accents apart from their letters
SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing", "support", "query", "queries"}

Labelled = tuple[list[Item], list[str]]  # the items, and a line for each problem
Finder = Callable[[str], Source]  # a table's cell to its file, or an InputError that says why not


def by_folder(files: list[Source], folders: Iterable[str]) -> Labelled:
    """Each folder under any wrapping ones is a class. Items are named from their class folder down."""
    examples = [source for source in files if not is_document(source.name)]
    holding_files = {folder for source in files for folder in _ancestors(source.name)}
    empty = [folder for folder in folders if folder not in holding_files]
    root = _class_root([source.name for source in examples], empty)
    items, loose = [], []
    for source in examples:
        if label := _folder_under(root, source.name):
            items.append(Item(replace(source, name=source.name.removeprefix(root)), label))
        else:
            loose.append(source.name)
    labels = dict.fromkeys(item.label for item in items)
    check_distinct(labels)
    if len(labels) > 1 and all(i.label.lower() in SPLITS and i.source.name.count("/") > 1 for i in items):
        raise InputError(f"The folders {listed(list(labels))} are splits, not classes: give one of them")

    problems = [f"{listed(loose)}: left out, because not inside a class folder"] if loose else []
    named = {_folder_under(root, name) for name in (*empty, *(source.name for source in files))}
    problems += [empty_class(label) for label in sorted(named - labels.keys() - {""}, key=natural_order)]
    cleaned = {label: clean_class_name(label) for label in labels}
    return [replace(item, label=cleaned[item.label]) for item in items], problems


def empty_class(label: str) -> str:
    return f'The class "{label}" is empty, so it is left out: it has no clips or images'


def _ancestors(name: str) -> list[str]:
    return [name[: place + 1] for place, character in enumerate(name) if character == "/"]


def _folder_under(root: str, name: str) -> str:
    folder, slash, _ = name.removeprefix(root).partition("/")
    return folder if slash and name.startswith(root) else ""


def _class_root(examples: list[str], empty_folders: list[str]) -> str:
    """The wrapping folders. A lone folder is a wrapper unless it looks more like the only class."""
    root = ""
    while len(tops := {_folder_under(root, name) for name in examples} - {""}) == 1:
        inner = f"{root}{tops.pop()}/"
        below = [_folder_under(inner, name) for name in examples if name.startswith(inner)]
        subfolders = set(below) - {""}
        has_empty_sibling = any(_folder_under(root, name) and not name.startswith(inner) for name in empty_folders)
        if not subfolders or (len(subfolders) == 1 and ("" in below or has_empty_sibling)):
            break
        root = inner
    return root


def by_table(rows: list[Row], find: Finder, table: str) -> Labelled:
    items: dict[tuple[Path, str], Item] = {}
    problems = []
    for row in rows:
        try:
            if not row.file or not row.label:
                raise InputError(
                    f"{shown_name(row.file) or row.label or 'it'} has no {'label' if row.file else 'file'}"
                )
            item = Item(find(row.file), clean_class_name(row.label), row.group)
            if items.setdefault((item.source.path, item.label), item) is not item:
                raise InputError(f"{item.source.name} is listed twice")
        except InputError as error:
            problems.append(f"{table}, line {row.line}: left out, because {error}")
    found = {item.label for item in items.values()}
    labels = dict.fromkeys(row.label for row in rows if row.label and row.file)
    check_distinct(labels)
    return list(items.values()), problems + [empty_class(label) for label in labels if label not in found]


def finder_among(files: Iterable[Source], table: str) -> Finder:
    """Looks only among `files`: beside the table first, and then for the one name that ends as the cell does."""
    exact: dict[str, Source] = {}
    endings: defaultdict[str, list[Source]] = defaultdict(list)
    for source in files:
        exact[source.name] = source
        for folder in ("", *_ancestors(source.name)):
            endings[source.name.removeprefix(folder).casefold()].append(source)
    beside = table[: table.rfind("/") + 1]

    def find(cell: str) -> Source:
        name = shown_name(cell)
        matches = [exact[beside + name]] if beside + name in exact else endings.get(name.casefold(), [])
        if not matches and (cell.startswith(("/", "\\", "..")) or cell[1:2] == ":"):  # a path on its author's machine
            tails = (name.removeprefix(folder).casefold() for folder in _ancestors(name))
            matches = next((endings[tail] for tail in tails if tail in endings), [])
        if len(matches) != 1:
            raise InputError(f"{name} {'could be any of several files' if matches else 'was not found'}")
        return replace(matches[0], name=matches[0].name.removeprefix(beside))

    return find


def finder_on_disk(folder: Path) -> Finder:
    def find(cell: str) -> Source:
        portable = cell.replace("\\", "/")
        for form in FORMS:
            if os.path.isfile(path := folder / normalize(form, portable)):  # noqa: PTH113 (never raises)
                return Source(path.resolve(), "/" * portable.startswith("/") + shown_name(cell))
        raise InputError(f"{shown_name(cell)} was not found")

    return find
