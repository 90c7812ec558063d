"""What every kind of collection is read into."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Protocol, TypeVar

from ..media.frames import FRAMES_FILE
from ..media.limits import MAX_CLASSES, MAX_EXAMPLES, check_limit
from ..media.names import counted
from ..media.source import Item, Source
from .entries import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from .options import Choice

CLASS_FOLDERS, SAVED_SET = "class folders", "a saved set"


@dataclass
class Collection:
    items: list[Item]
    problems: list[str] = field(default_factory=list)  # one line each, to be shown: what was left out or looks wrong
    descriptions: dict[str, str] = field(default_factory=dict)  # optional text for a class, by its name
    settings: dict[str, Any] = field(default_factory=dict)  # of a saved set, as it states them: check before use
    _: KW_ONLY
    origin: str = ""  # where the labels came from, such as "train/labels.csv"
    remarks: list[str] = field(default_factory=list)  # what else was decided in reading it
    choices: list[Choice] = field(default_factory=list)  # each would put a table to use that was not
    held_out: dict[str, "Collection"] = field(default_factory=dict)  # its other labelled splits, "val" and "test"

    @property
    def classes(self) -> list[str]:
        """In order of first appearance."""
        return list(dict.fromkeys(item.label for item in self.items))

    @property
    def test(self) -> "Collection | None":
        """The split to judge these examples on. One of other classes is of use only against a single class."""
        judged, own = self.for_testing, set(self.classes)
        return judged if judged is not self and (len(own) == 1 or own.intersection(judged.classes)) else None

    @property
    def for_testing(self) -> "Collection":
        """What counts where this is given as a test collection."""
        return self.held_out.get("test") or self.held_out.get("val") or self

    @property
    def disjoint_splits(self) -> dict[str, "Collection"]:
        """The held-out splits, if no class is in two splits, as in a few-shot benchmark."""
        classes = [label for part in (self, *self.held_out.values()) for label in part.classes]
        return self.held_out if len(classes) == len(set(classes)) else {}

    @property
    def is_plain(self) -> bool:
        """Whether nothing had to be worked out."""
        return self.origin in ("", CLASS_FOLDERS, SAVED_SET) and not self.remarks

    @property
    def summary(self) -> str:
        """Such as "3 classes, 18 clips, from train/labels.csv"."""
        kinds = Counter(_kind(item.source) for item in self.items)
        sizes = [counted(len(self.items), "file")] if "" in kinds else [counted(n, kind) for kind, n in kinds.items()]
        counts = f"{counted(len(self.classes), 'class', 'classes')}, " * any(self.classes) + " and ".join(sizes)
        return f"{counts}, from {self.origin}" if self.origin else counts

    @property
    def reading(self) -> str:
        """How it was read, in one line."""
        return "; ".join([self.summary, *self.remarks])

    def with_sources(self, change: Callable[[Source], Source]) -> "Collection":
        items = [replace(item, source=change(item.source)) for item in self.items]
        return replace(self, items=items, held_out={k: v.with_sources(change) for k, v in self.held_out.items()})

    def check_size(self, name: str, *, max_classes: int = MAX_CLASSES, max_examples: int = MAX_EXAMPLES) -> None:
        check_limit(name, len(self.items), max_examples, "examples")
        check_limit(name, len(self.classes), max_classes, "classes")


def _kind(source: Source) -> str:
    name = source.name.lower()
    if name.endswith(VIDEO_SUFFIXES) or source.path.name.endswith(FRAMES_FILE):
        return "clip"
    return "image" if name.endswith(PICTURE_SUFFIXES) else ""


class HasLabel(Protocol):
    @property
    def label(self) -> str: ...


Labelled = TypeVar("Labelled", bound=HasLabel)


def latest_of_each_class(items: Iterable[Labelled], count: int) -> list[Labelled]:
    by_class = defaultdict(list)
    for item in items:
        by_class[item.label].append(item)
    return [item for own in by_class.values() for item in own[-count:]]
