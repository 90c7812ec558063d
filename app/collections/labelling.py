"""Which class each file belongs to, where no table says: by its folder, or by its name."""

import re
from dataclasses import replace
from itertools import takewhile
from string import digits

from ..errors import InputError
from ..media.names import counted, listed, natural_order
from ..media.source import Item, Source
from .entries import base_of, subfolders, without_suffix
from .labelled import CLASS_FOLDERS, Collection
from .numbered import Clips
from .options import Choice, ReadingOptions, UnclearError
from .words import is_a_camera_name, is_container, is_only_a_split, split_named

# Numbers that stand apart are not of the class, so `wave2_01` is of wave2. Where there are none, `cat1` is of cat.
NUMBERS_APART = re.compile(r"^(\d+[\s._-]+)+(?=\D)|(?<=[^\s._-])([\s._(-]+\d+\)?)+$")
BY_FOLDERS, BY_NAMES = "folders", "names"
FRAMES_OR_PHOTOS = (Choice("a clip in each", "numbered", "frames"), Choice("photos of a class", "numbered", "photos"))


def by_layout(files: list[Source], empty: list[str], clips: Clips, options: ReadingOptions, name: str) -> Collection:
    """By folders or by names, whichever alone gives classes. Clips have taken the place of their frames in `files`."""
    foldered, named = by_folder(files, empty), by_name(files)
    names_differ = len(named.classes) > 1 and not all(map(is_a_camera_name, named.classes))
    in_names = names_differ and _are_classes(named)
    if options.labels == BY_NAMES:
        return named
    if filled := _classes_of_frames(files, clips):
        if in_names and len(filled) == len(files) and not options.labels:
            return named
        if not options.numbered:
            raise UnclearError(f"{name}: the numbered pictures in {listed(filled, 3)} are continuous", FRAMES_OR_PHOTOS)
        if names_differ or not foldered.items:
            return _unslashed(by_folder([_as_folder(source, clips) for source in files], empty))
    if options.labels == BY_FOLDERS:
        return foldered
    choices = [as_choice(BY_FOLDERS, foldered)] * bool(foldered.items) + [as_choice(BY_NAMES, named)] * names_differ
    if not has_classes(foldered):
        if in_names:
            return named
        cause = f"{name}: no classes found; it needs a folder for each class, or a table of file and label"
        raise UnclearError(cause, choices) if choices else InputError(cause)
    if in_names and len(foldered.classes) == 1:
        raise UnclearError(f"{name}: the files are in one folder, but their names differ", choices)
    _check_classes(foldered, name)
    return foldered


def has_classes(foldered: Collection) -> bool:
    return not all(map(is_container, foldered.classes))


def as_choice(way: str, collection: Collection) -> Choice:
    classes = counted(len(collection.classes), "class", "classes")
    return Choice(f"{classes} from the {way}: {listed(collection.classes, 3)}", "labels", way)


def _check_classes(foldered: Collection, name: str) -> None:
    """Refuse `cat/ dog/ test/`, and `images/cat/ images/dog/ previews/`."""
    inside = subfolders(item.source.name for item in foldered.items)
    holders = {base_of(folder[:-1]) for folder, inner in inside.items() if len(inner) > 1}
    for label in foldered.classes:
        if is_only_a_split(label) or (is_container(label) and label in holders):
            split = [Choice("a split of the data", "subset", "train")] * bool(split_named(label))
            other = "a split" if split else "the folder of the classes (if so, give that folder)"
            raise UnclearError(
                f"{name}: {label}/ could be a class or {other}", [*split, as_choice(BY_FOLDERS, foldered)]
            )


def by_folder(files: list[Source], empty: list[str]) -> Collection:
    """Each folder under any wrapping ones is a class. Items are named from their split or class folder down."""
    root = _class_root([source.name for source in files], empty)
    hidden = "".join(f"{folder}/" for folder in takewhile(lambda name: not split_named(name), root.split("/")[:-1]))
    items, loose = [], []
    for source in files:
        if label := _folder_under(root, source.name):
            items.append(Item(replace(source, name=source.name.removeprefix(hidden)), label))
        else:
            loose.append(source.name)
    problems = [f"{listed(loose)}: left out, because not inside a class folder"] if loose else []
    unused = {_folder_under(root, name) for name in empty} - {item.label for item in items} - {""}
    problems += [empty_class(label) for label in sorted(unused, key=natural_order)]
    return Collection(items, problems, origin=CLASS_FOLDERS + f" in {root}" * (root != hidden))


def by_name(files: list[Source]) -> Collection:
    """The class is a file's name without the number before or after it."""
    stems = (without_suffix(base_of(source.name)) for source in files)
    labels = (rest if (rest := NUMBERS_APART.sub("", stem)) != stem else stem.rstrip(digits) or stem for stem in stems)
    return Collection(list(map(Item, files, labels)), origin="the file names")


def _are_classes(named: Collection) -> bool:
    """Whether every name is a word and a number. In hashes and dates, the words neither repeat nor lack digits."""
    numbered = all(item.label != without_suffix(base_of(item.source.name)) for item in named.items)
    repeat = 2 * len(named.classes) <= len(named.items) or not re.search(r"\d", "".join(named.classes))
    are_words = not any(map(is_a_camera_name, named.classes))
    return numbered and repeat and are_words


def empty_class(label: str) -> str:
    return f'The class "{label}" is empty, so it is left out: it has no clips or images'


def _as_folder(source: Source, clips: Clips) -> Source:
    return replace(source, name=source.name + "/") if clips.fills_its_folder(source) else source


def _unslashed(collection: Collection) -> Collection:
    return collection.with_sources(lambda source: replace(source, name=source.name.removesuffix("/")))


def _classes_of_frames(files: list[Source], clips: Clips) -> list[str]:
    """The folders that are read as clips, and would be the classes if their frames were photos."""
    names = [_as_folder(source, clips).name for source in files]
    root = _class_root(names, [])
    return [name for name in names if name == f"{root}{_folder_under(root, name)}/"]


def _folder_under(root: str, name: str) -> str:
    folder, slash, _ = name.removeprefix(root).partition("/")
    return folder if slash and name.startswith(root) else ""


def _class_root(examples: list[str], empty_folders: list[str]) -> str:
    """The wrapping folders. A lone folder is a wrapper unless it looks more like the only class."""
    root = ""
    while len(tops := {_folder_under(root, name) for name in examples} - {""}) == 1:
        inner = f"{root}{tops.pop()}/"
        below = [_folder_under(inner, name) for name in examples if name.startswith(inner)]
        folders = set(below) - {""}
        has_empty_sibling = any(_folder_under(root, name) and not name.startswith(inner) for name in empty_folders)
        is_class = len(folders) == 1 and ("" in below or has_empty_sibling) and not is_container(base_of(inner[:-1]))
        if not folders or is_class:
            break
        root = inner
    return root
