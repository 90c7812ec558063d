"""A project's classes and examples, as a value: each change makes a new one, so any can be undone."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from secrets import token_hex

from ..collections.labelled import Collection
from ..errors import InputError
from ..media.limits import MAX_NAME_CHARACTERS
from ..media.names import class_key, clean_class_name, is_none_of_these, one_line
from ..media.source import Item, Source

FIRST_CLASSES = {"Class 1": "first", "Class 2": "second"}


def key_of(thing: Item | Source) -> str:
    """What the page calls a file, in place of its path."""
    return hashlib.sha256(repr(thing).encode()).hexdigest()[:20]


def content_of(source: Source) -> Source:
    """Equal for the same part of the same bytes, under any name: a project keeps each file by its hash."""
    return replace(source, name="")


@dataclass(frozen=True)
class ExampleSet:
    # Each class's name and its id, in the page's order; some may be empty. A control names its class by the id, which
    # still holds when the class has been renamed since the control was drawn.
    ids: Mapping[str, str] = field(default_factory=lambda: FIRST_CLASSES)
    items: tuple[Item, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)  # by class

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.ids)

    @property
    def collection(self) -> Collection:
        return Collection(list(self.items), descriptions=dict(self.descriptions))

    @property
    def can_answer(self) -> bool:
        return any(not is_none_of_these(item.label) for item in self.items)

    def by_class(self) -> dict[str, list[Item]]:
        members: dict[str, list[Item]] = {label: [] for label in self.classes}
        for item in self.items:
            members[item.label].append(item)
        return members

    def key_of(self, item: Item) -> str:
        return key_of(replace(item, label=self.ids[item.label]))

    def find(self, key: str) -> Item:
        """The item with this `key_of`."""
        for item in self.items:
            if self.key_of(item) == key:
                return item
        raise InputError("That example is no longer in your set.")

    def label_of(self, class_id: str) -> str:
        for label, own in self.ids.items():
            if own == class_id:
                return label
        raise InputError("That class has been removed.")

    def named(self, name: str) -> str:
        """The class that a name means: one that differs only in case or spacing, or else the name, tidied."""
        name, key = clean_class_name(name), class_key(name)
        return next((label for label in self.classes if class_key(label) == key), name)

    def with_class(self, name: str | None = None) -> "ExampleSet":
        """With this class, or with a new numbered one."""
        numbered = (self.named(f"Class {number}") for number in count(len(self.classes) + 1))
        label = next(new for new in numbered if new not in self.classes) if name is None else self.named(name)
        return self if label in self.ids else replace(self, ids={**self.ids, label: token_hex(6)})

    def without_class(self, label: str) -> "ExampleSet":
        return ExampleSet(
            {other: own for other, own in self.ids.items() if other != label},
            tuple(item for item in self.items if item.label != label),
            {other: text for other, text in self.descriptions.items() if other != label},
        )

    def without_placeholders(self) -> "ExampleSet":
        """Without the classes that the page starts with, where they are still empty."""
        members = self.by_class()
        return replace(self, ids={c: own for c, own in self.ids.items() if members[c] or c not in FIRST_CLASSES})

    def renamed(self, label: str, name: str) -> "ExampleSet":
        """Under the name of another class, it joins that one."""
        others = self.without_class(label)
        new = others.named(name)
        moved = tuple(dict.fromkeys(replace(item, label=new) if item.label == label else item for item in self.items))
        ids = others.ids if new in others.ids else {new if old == label else old: own for old, own in self.ids.items()}
        text = {new: self.descriptions[label]} if label in self.descriptions else {}
        return ExampleSet(ids, moved, {**text, **others.descriptions})

    def described(self, descriptions: Mapping[str, str]) -> "ExampleSet":
        given = {self.named(label): one_line(text)[:MAX_NAME_CHARACTERS] for label, text in descriptions.items()}
        merged = {**self.descriptions, **given}
        return replace(self, descriptions={label: merged[label] for label in self.classes if merged.get(label)})

    def adding(self, items: Iterable[Item]) -> "ExampleSet":
        return self._with_items([*self.items, *items])

    def teaching(self, item: Item) -> "ExampleSet":
        """A correction: the file is an example of this class, and of no other."""
        known = self if self.named(item.label) in self.ids else self.without_placeholders()
        same = [other for other in known.items if content_of(other.source) == content_of(item.source)]
        if [other.label for other in same] == [known.named(item.label)]:
            return self
        return known.without(same).adding([replace(item, group=item.group or next((o.group for o in same), None))])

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
