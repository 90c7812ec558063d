"""The documents of a collection: the tables that give its labels and groups, and why any other is not used."""

from collections import defaultdict
from pathlib import Path

from ..errors import InputError
from ..media.names import listed
from ..media.source import Source
from .entries import TABLE_SUFFIXES, UNREAD_TABLE_SUFFIXES, base_of, shown_name
from .finders import Finder
from .labelling import BY_FOLDERS, BY_NAMES
from .numbered import Clips
from .options import Choice, ReadingOptions, UnclearError
from .rows import NoLabelsError
from .tabled import Tabled, by_table, groups_in

GROUPS = "groups.csv"
MAX_TABLES = 200  # some collections have an annotation file for each picture


class Documents:
    def __init__(self, files: list[Source], finder: Finder, clips: Clips, options: ReadingOptions, name: str) -> None:
        self.tables: list[Tabled] = []  # those that give labels
        self._groups, self._finder = [file for file in files if base_of(file.name).lower() == GROUPS], finder
        self._unused = {file.name: _unread(file.name, options) for file in files}
        for file in _candidates(files, options.labels, name)[:MAX_TABLES]:
            try:
                self.tables.append(by_table(file, finder, clips, options, is_chosen=bool(options.labels)))
                del self._unused[file.name]
            except NoLabelsError as error:
                self._unused[file.name] = error
        for file in self._groups:
            self._unused.pop(file.name, None)
        is_asked_for = options.labels not in (BY_FOLDERS, BY_NAMES) and (options.labels or options.columns)
        if is_asked_for and self._unused and not self.tables:
            raise self.explained(InputError(f"{name}: no labels found"))

    def unused(self, *, expected: bool) -> list[str]:
        """A line for each reason: those that need no attention, or those where a person may have meant labels."""
        by_reason = defaultdict(list)
        for name, reason in self._unused.items():
            if reason.is_expected == expected:
                by_reason[str(reason)].append(name)
        return [f"{listed(names, 3)}: not used, because {reason}" for reason, names in by_reason.items()]

    def choices(self, *, expected: bool) -> list[Choice]:
        reasons = (reason for reason in self._unused.values() if reason.is_expected == expected)
        return [choice for reason in reasons for choice in reason.choices]

    def explained(self, error: InputError) -> UnclearError:
        """A refusal, with why the tables were of no use and how they could be."""
        question, choices = (error.question, error.choices) if isinstance(error, UnclearError) else (str(error), [])
        question += "".join(f"; {line}" for line in (self.unused(expected=False) + self.unused(expected=True))[:2])
        choices = self.choices(expected=False) + choices + self.choices(expected=True)
        return UnclearError(question, list({choice.flag: choice for choice in choices}.values()))

    def groups(self) -> tuple[dict[Path, str], list[str]]:
        read = [groups_in(file, self._finder) for file in self._groups]
        return {k: v for groups, _ in read for k, v in groups.items()}, [line for _, lines in read for line in lines]


def _candidates(files: list[Source], chosen: str | None, name: str) -> list[Source]:
    """The likeliest first."""
    if not chosen:
        tables = [file for file in files if file.name.lower().endswith(TABLE_SUFFIXES)]
        return sorted(tables, key=lambda table: (table.name.count("/"), table.name.lower().endswith(".txt")))
    if chosen in (BY_FOLDERS, BY_NAMES):
        return []
    if not (named := [file for file in files if f"/{file.name}".endswith(f"/{shown_name(chosen)}")]):
        known = listed([BY_FOLDERS, BY_NAMES, *(file.name for file in files)])
        raise InputError(f"{name}: it has no table {chosen}; the labels can come from {known}")
    return [file for file in named if file.name == chosen] or named


def _unread(name: str, options: ReadingOptions) -> NoLabelsError:
    if (lower := name.lower()).endswith(UNREAD_TABLE_SUFFIXES):
        return NoLabelsError("that kind of table is not read; save it as CSV")
    if not lower.endswith(TABLE_SUFFIXES):
        return NoLabelsError(
            "a saved set opens only by itself" if lower.endswith(".lens") else "not a clip or an image"
        )
    if options.labels:
        return NoLabelsError("other labels were chosen", is_expected=True)
    return NoLabelsError(f"only the first {MAX_TABLES} tables are read")
