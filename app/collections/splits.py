"""Which folders are a data set's splits. A class may be called train, so a name counts only in its company."""

from collections import defaultdict
from collections.abc import Iterable

from .entries import ancestors, subfolders
from .words import is_container, split_named, without_split

OUTSIDE = "other"  # beside the splits, and in none of them


class SplitFolders:
    def __init__(self, names: Iterable[str], *, even_alone: bool = False) -> None:
        """`even_alone` takes a folder such as `test` for a split though it stands among classes."""
        self._levels = {}
        for folder, inner in subfolders(names).items():
            if splits := _splits_among(inner) or (even_alone and _split_alone(inner)):
                self._levels[folder] = splits

    def split_of(self, name: str) -> str:
        """Where there are no splits, every file is for training."""
        for folder in ("", *ancestors(name)):
            if splits := self._levels.get(folder):
                rest = OUTSIDE if "train" in splits.values() else "train"
                return splits.get(name.removeprefix(folder).partition("/")[0], rest)
        return "train"


def _splits_among(folders: list[str]) -> dict[str, str]:
    """Sibling folders are splits if two name different ones, and either all do or those two are named alike."""
    named = {folder: split for folder in folders if (split := split_named(folder))}
    alike = defaultdict(set)
    for folder, split in named.items():
        alike[without_split(folder)].add(split)
    if len(named) == len(folders) and len(set(named.values())) > 1:
        return named
    return {folder: split for folder, split in named.items() if len(alike[without_split(folder)]) > 1}


def _split_alone(folders: list[str]) -> dict[str, str]:
    return {name: split for name in folders if len(folders) > 1 and is_container(name) and (split := split_named(name))}
