"""A visitor's classes and examples, as a value: each change makes a new one, so any can be undone."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from ..errors import InputError
from ..media.limits import MAX_NAME_CHARACTERS
from ..media.names import class_key, clean_class_name, is_none_of_these, one_line
from ..media.source import Item, Source

FIRST_CLASSES = ("Class 1", "Class 2")


def key_of(thing: Item | Source) -> str:
    """What the page calls a file, in place of its path."""
    return hashlib.sha256(repr(thing).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class ExampleSet:
    classes: tuple[str, ...] = FIRST_CLASSES  # in the page's order; some may be empty
    items: tuple[Item, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)  # by class

    @property
    def can_answer(self) -> bool:
        return any(not is_none_of_these(item.label) for item in self.items)

    def by_class(self) -> dict[str, list[Item]]:
        members: dict[str, list[Item]] = {label: [] for label in self.classes}
        for item in self.items:
            members[item.label].append(item)
        return members

    def find(self, key: str) -> Item:
        """The item with this `key_of`."""
        for item in self.items:
            if key_of(item) == key:
                return item
        raise InputError("That example is no longer in your set.")

    def named(self, name: str) -> str:
        """The class that a name means: one that differs only in case or spacing, or else the name, tidied."""
        name, key = clean_class_name(name), class_key(name)
        return next((label for label in self.classes if class_key(label) == key), name)

    def with_class(self, name: str | None = None) -> "ExampleSet":
        """With this class, or with a new numbered one."""
        numbered = (self.named(f"Class {number}") for number in count(len(self.classes) + 1))
        label = next(new for new in numbered if new not in self.classes) if name is None else self.named(name)
        return self if label in self.classes else replace(self, classes=(*self.classes, label))

    def without_class(self, label: str) -> "ExampleSet":
        return ExampleSet(
            tuple(other for other in self.classes if other != label),
            tuple(item for item in self.items if item.label != label),
            {other: text for other, text in self.descriptions.items() if other != label},
        )

    def without_placeholders(self) -> "ExampleSet":
        """Without the classes that the page starts with, where they are still empty."""
        members = self.by_class()
        return replace(self, classes=tuple(label for label in members if members[label] or label not in FIRST_CLASSES))

    def renamed(self, label: str, name: str) -> "ExampleSet":
        new = {label: clean_class_name(name, (other for other in self.classes if other != label))}
        return ExampleSet(
            tuple(new.get(old, old) for old in self.classes),
            tuple(replace(item, label=new.get(item.label, item.label)) for item in self.items),
            {new.get(old, old): text for old, text in self.descriptions.items()},
        )

    def described(self, descriptions: Mapping[str, str]) -> "ExampleSet":
        given = {self.named(label): one_line(text)[:MAX_NAME_CHARACTERS] for label, text in descriptions.items()}
        merged = {**self.descriptions, **given}
        return replace(self, descriptions={label: merged[label] for label in self.classes if merged.get(label)})

    def adding(self, items: Iterable[Item]) -> "ExampleSet":
        return self._with_items([*self.items, *items])

    def without(self, items: Iterable[Item]) -> "ExampleSet":
        unwanted = set(items)
        return replace(self, items=tuple(item for item in self.items if item not in unwanted))

    def replacing(self, new: Mapping[Item, Item]) -> "ExampleSet":
        return self._with_items([new.get(item, item) for item in self.items])

    def _with_items(self, items: list[Item]) -> "ExampleSet":
        """These items, each once, and any class that they need."""
        grown, labels = self, {}
        for name in dict.fromkeys(item.label for item in items):
            grown = grown.with_class(name)
            labels[name] = grown.named(name)
        return replace(grown, items=tuple(dict.fromkeys(replace(item, label=labels[item.label]) for item in items)))
