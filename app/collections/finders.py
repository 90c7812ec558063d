"""From a table's cell to the file that it names."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from ..errors import InputError
from ..media.source import Source
from .entries import ancestors, base_of, folder_of, shown_name, sorted_files, walk, without_suffix
from .numbered import Clips
from .rows import not_found, plain_value
from .splits import SplitFolders

FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")  # macOS stores accents apart from their letters
MAX_PATH_CHARACTERS = 4096


class Finder(ABC):
    @abstractmethod
    def matches(self, cell: str, table: str, split: str | None = None) -> list[Source]:
        """The files that a cell of this table could mean, in a row of this split."""

    def find(self, cell: str, table: str, split: str | None = None) -> Source:
        matches = self.matches(cell, table, split)
        if len(matches) != 1:
            raise InputError(f"{shown_name(cell)} could be any of several files" if matches else not_found(cell))
        return matches[0]

    def split_of(self, source: Source) -> str:
        """As its folders say."""
        return "train"


class FinderAmong(Finder):
    """Looks only among `files`, for one whose name ends as the cell does, with or without its extension."""

    def __init__(self, files: list[Source], clips: Clips, splits: SplitFolders) -> None:
        self._files, self._clips, self._splits = files, clips, splits

    @cached_property
    def _file_endings(self) -> dict[str, list[Source]]:
        return _by_ending(self._files)

    @cached_property
    def _clip_endings(self) -> dict[str, list[Source]]:
        return _by_ending(filter(self._clips.is_clip, self._clips.joined(self._files)))

    def matches(self, cell: str, table: str, split: str | None = None) -> list[Source]:
        name, beside = shown_name(cell[:MAX_PATH_CHARACTERS]), folder_of(table)
        is_foreign = cell.startswith(("/", "\\", "..")) or cell[1:2] == ":"  # a path on its author's machine
        tails = [name.removeprefix(folder) for folder in ancestors(name)]
        endings = [beside + name, name, *(tails if is_foreign else [tail for tail in tails if "/" in tail])]
        found = next(filter(None, map(self._ending_as, endings)), []) if name else []
        for is_likelier in (
            lambda source: source.name == beside + name,
            lambda source: without_suffix(source.name) == beside + name,
            lambda source: self.split_of(source) == split,
            lambda source: source.name.startswith(beside + without_suffix(base_of(table)) + "/"),
        ):
            found = found if len(found) < 2 else list(filter(is_likelier, found)) or found
        return found

    def _ending_as(self, ending: str) -> list[Source]:
        """The id 7 is the folder of frames `7`, and not a frame `0007.jpg`. `a.avi` may have become the folder `a`."""
        key, stem = _key(ending), _key(without_suffix(ending))
        if key == stem and key in self._clip_endings:
            return self._clip_endings[key]
        return self._file_endings.get(key) or self._clip_endings.get(key) or self._clip_endings.get(stem, [])

    def split_of(self, source: Source) -> str:
        return self._splits.split_of(source.name + "/" * self._clips.is_clip(source))


def _key(ending: str) -> str:
    """A spreadsheet saves the id 007 as 7, or as 7.0."""
    base = plain_value(base_of(ending))
    return (folder_of(ending) + (base.lstrip("0") or "0" if base.isdigit() else base)).casefold()


def _by_ending(files: Iterable[Source]) -> dict[str, list[Source]]:
    endings = defaultdict(list)
    for source in files:
        for key in {_key(source.name), _key(without_suffix(source.name))}:
            for folder in ("", *ancestors(key)):
                endings[key.removeprefix(folder)].append(source)
    return endings


class FinderOnDisk(Finder):
    """Follows a path from the table's folder, wherever it leads."""

    def __init__(self, folder: Path, clips: Clips) -> None:
        self._folder, self._clips = folder, clips

    def matches(self, cell: str, table: str, split: str | None = None) -> list[Source]:
        portable = cell.replace("\\", "/")
        name = "/" * portable.startswith("/") + shown_name(cell)
        for path in (self._folder / normalize(form, portable) for form in FORMS):
            if os.path.isfile(path):  # noqa: PTH113 (never raises)
                return [Source(path.resolve(), name)]
            if "/" in portable.strip("/") and os.path.isdir(path):  # noqa: PTH112
                frames = sorted_files(walk(path, name, follow_links=True, deep=False)[0])
                return [replace(clip, name=name) for clip in self._clips.joined(frames) if self._clips.is_clip(clip)]
        return []
