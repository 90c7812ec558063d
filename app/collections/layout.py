"""One reading of a tree of files: its splits, and for each the tables, folders or names that give its classes."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..media.names import check_distinct, clean_class_name, counted, listed
from ..media.source import Item, Source
from .companions import without_companions
from .documents import Documents
from .entries import Entry, ancestors, base_of, is_document, is_note, sorted_files
from .finders import Finder, FinderAmong
from .labelled import Collection
from .labelling import BY_FOLDERS, as_choice, by_folder, by_layout, has_classes
from .numbered import Clips
from .options import ReadingOptions, UnclearError
from .splits import SplitFolders
from .tabled import combined
from .words import SPLITS, is_placeholder, split_named


def read_tree(entries: list[Entry], clips: Clips, options: ReadingOptions, name: str) -> Collection:
    files = sorted_files(entries)
    media = [source for source in files if not is_document(source.name)]
    filled = {folder for source in media for folder in ancestors(source.name)}
    empty = [folder for folder, _ in entries if folder.endswith("/") and folder not in filled]
    media, remarks = without_companions(media)
    splits = SplitFolders((source.name for source in media), even_alone=bool(options.subset))
    documents = [source for source in files if is_document(source.name) and not is_note(source.name)]
    layout = Layout(documents, FinderAmong(media, clips, splits), clips, options, name)
    layout.add(media, empty, splits)
    collection = layout.read()
    return replace(collection, remarks=collection.remarks + remarks)


class Layout:
    def __init__(
        self, documents: list[Source], finder: Finder, clips: Clips, options: ReadingOptions, name: str
    ) -> None:
        self._clips, self._options, self._name = clips, options, name
        self._documents = Documents(documents, finder, clips, options, name)
        self._tabled = combined(self._documents.tables, name)
        self._unlisted: defaultdict[str, list[Source]] = defaultdict(list)  # by split: what no table speaks of
        self._empty: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, files: list[Source], empty_folders: list[str], splits: SplitFolders) -> None:
        """Those that no table names are labelled by their folders or names, in any split that has no table."""
        named = [file for table in self._documents.tables for file in table.files]
        taken = {part.path for file in named for part in self._clips.files_of(file)}
        for file in files:
            if file.path not in taken:
                self._unlisted[splits.split_of(file.name)].append(file)
        for folder in empty_folders:
            self._empty[splits.split_of(folder)].append(folder)

    def read(self) -> Collection:
        """The examples, with any other labelled splits held out."""
        present = [split for split in SPLITS if split in self._tabled or split in self._unlisted] or ["train"]
        subset = self._options.subset
        if subset not in (*present, "all", None):
            raise InputError(f"{self._name}: it has no {subset} split, only {listed(present)}")
        main = subset if subset in present else present[0]
        examples, others = self._examples(main), {}
        for split in present:
            if split != main and (other := self._held_out(split, examples)):
                others[split] = other
        for split, files in self._unlisted.items():
            if files and split != main and split not in others:
                why = ", for want of labels" * (split in SPLITS)
                examples.remarks.append(f"{counted(len(files), f'{split} file')} not used{why}")
        for split, other in others.items():
            is_joined = subset == "all"
            examples.remarks.append(f"{split} is {'added' if is_joined else 'held out'} ({other.summary})")
            if is_joined:
                examples.items += other.items
                examples.problems += [problem for problem in other.problems if problem not in examples.problems]
            elif split != "train":
                examples.held_out[split] = other
        check_distinct(examples.classes)
        examples.check_size(self._name)
        groups, problems = self._documents.groups()
        for each in (examples, *examples.held_out.values()):
            each.items = [_grouped(item, groups) for item in each.items]
        examples.problems += self._documents.unused(expected=False) + problems
        examples.remarks += self._documents.unused(expected=True)
        examples.choices = self._documents.choices(expected=False)
        return examples

    def _examples(self, split: str) -> Collection:
        if split in self._tabled:
            return self._finished(self._by_tables(split))
        try:
            examples = self._by_layout(split, self._options)
            if len(examples.classes) == 1 and self._documents.choices(expected=False) and not self._options.labels:
                raise UnclearError(f"{self._name}: its folders give one class", [as_choice(BY_FOLDERS, examples)])
        except InputError as error:
            raise self._documents.explained(error) from error
        return self._finished(examples)

    def _held_out(self, split: str, examples: Collection) -> Collection | None:
        """None if it has no clear labels. `trainval.txt` lists what `val.txt` does, so examples are taken out."""
        try:
            unchosen = replace(self._options, labels=None)
            other = self._finished(
                self._by_tables(split) if split in self._tabled else self._by_layout(split, unchosen)
            )
        except InputError:
            return None
        taught = {replace(item.source, name="") for item in examples.items}
        other.items = [item for item in other.items if replace(item.source, name="") not in taught]
        is_uniform = split in self._tabled and len(examples.classes) > 1 and len(other.items) > 1
        is_blank = len(other.classes) == 1 and (is_uniform or is_placeholder(*other.classes))
        return other if other.items and not is_blank else None

    def _by_layout(self, split: str, options: ReadingOptions) -> Collection:
        files = self._clips.joined(self._unlisted.get(split, []))
        return by_layout(files, self._empty[split], self._clips, options, self._name)

    def _by_tables(self, split: str) -> Collection:
        """With a line for each way in which following them departs from what the folders show."""
        tabled, unlisted = self._tabled[split], self._unlisted.get(split, [])
        labels, origin = set(tabled.classes), tabled.origin
        if len(unlisted) > len(tabled.items) and not (self._options.labels or split_named(base_of(origin))):
            rest = self._clips.joined(unlisted)
            foldered = by_folder([*rest, *(item.source for item in tabled.items)], [])
            if len(rest) > len(tabled.items) and len(foldered.classes) > 1 and has_classes(foldered):
                raise UnclearError(
                    f"{self._name}: {origin} labels only {len(tabled.items):,} of the files in the class folders",
                    [*(table.choice for table in self._documents.tables), as_choice(BY_FOLDERS, foldered)],
                )
        if unlisted:
            tabled.problems.append(f"{listed([s.name for s in unlisted])}: left out, because {origin} gives no label")
        folders = {item: labels.intersection(item.source.name.split("/")[:-1]) for item in tabled.items}
        if moved := [item.source.name for item, names in folders.items() if names and item.label not in names]:
            tabled.problems.append(f"{listed(moved)}: labelled as {origin} says, though in another class's folder")
        return tabled

    def _finished(self, collection: Collection) -> Collection:
        if not collection.items:
            raise InputError(f"{self._name}: no examples found{''.join(f' ({p})' for p in collection.problems[:1])}")
        check_distinct(collection.classes)
        collection.check_size(self._name)
        self._clips.pack([item.source for item in collection.items])
        cleaned = {label: clean_class_name(label) for label in collection.classes}
        items = [replace(item, label=cleaned[item.label]) for item in collection.items]
        return replace(collection, items=items, remarks=collection.remarks + self._clips.remarks(items))


def _grouped(item: Item, groups: dict[Path, str]) -> Item:
    """A group in the item's own row comes first, and the file that it is cut from comes last."""
    is_open = item.group in (None, item.source.name)
    return replace(item, group=groups.get(item.source.path, item.group)) if is_open else item
