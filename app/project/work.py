"""A project's contents as values, and as the JSON that its database holds."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..media.names import class_key
from ..media.source import Item, Source
from .example_set import ExampleSet
from .files import FILE_NAME

LABELLED, CONFIRMED, CHECKED = "labelled", "confirmed", "checked"


class Placed(NamedTuple):
    """A person's label for a file of the folder that is being sorted."""

    class_id: str
    how: str  # LABELLED by itself, CONFIRMED with its pile, or CHECKED at random


@dataclass(frozen=True)
class Work:
    """All that Undo covers. Each change makes a new one."""

    examples: ExampleSet = field(default_factory=ExampleSet)
    settings: Mapping[str, Any] = field(default_factory=dict)  # those that were chosen, as a saved set has them
    tests: tuple[Item, ...] = ()
    to_sort: tuple[Source, ...] = ()
    placed: Mapping[str, Placed] = field(default_factory=dict)  # by the hash of the file
    recording: Source | None = None
    marks: tuple[Item, ...] = ()  # a person's own, on any recording
    truth: tuple[Item, ...] = ()  # segments to measure a scan against

    def labels(self) -> dict[str, str]:
        """A person's label for each file that has one, by its hash. An example's class has the last word."""
        names = {own: label for label, own in self.examples.ids.items()}
        placed = {digest: names[own] for digest, (own, _) in self.placed.items() if own in names}
        return placed | {item.source.path.name: item.label for item in self.examples.items}

    def placing(self, digests: Collection[str], name: str, how: str) -> "Work":
        """Those that are examples move too. A new name becomes a class."""
        examples, chosen = self.examples, set(digests)
        examples = (
            examples if examples.named(name) in examples.ids else examples.without_placeholders().with_class(name)
        )
        label = examples.named(name)
        moved = {item: replace(item, label=label) for item in examples.items if item.source.path.name in chosen}
        placed = {**self.placed, **dict.fromkeys(digests, Placed(examples.ids[label], how))}
        return replace(self, examples=examples.replacing(moved), placed=placed)

    def renamed(self, label: str, name: str) -> "Work":
        """A class's test items, marks and sorted files follow it."""
        examples = self.examples.renamed(label, name)
        new = examples.named(name)
        tests, marks, truth = (
            tuple(replace(item, label=new) if class_key(item.label) == class_key(label) else item for item in items)
            for items in (self.tests, self.marks, self.truth)
        )
        old_id, new_id = self.examples.ids[label], examples.ids[new]
        placed = {d: p._replace(class_id=new_id) if p.class_id == old_id else p for d, p in self.placed.items()}
        return replace(self, examples=examples, tests=tests, placed=placed, marks=marks, truth=truth)


@dataclass(frozen=True)
class Asked:
    """What was last asked about. It is kept too, but asking changes nothing, so Undo passes over it."""

    query: Source | None = None
    worked: str | None = None  # the title of the worked example whose queries are on offer
    tried: str | None = None  # the title of the one that `query` is
    stressed: Source | None = None  # uploaded to the stress panel


def sources_in(part: object) -> Iterator[Source]:
    match part:
        case Source():
            yield part
        case Item(source=source):
            yield source
        case ExampleSet(items=members) | (tuple() as members):
            for member in members:
                yield from sources_in(member)
        case Asked():
            yield from sources_in(tuple(vars(part).values()))


class Form(NamedTuple):
    """How one field of Work, or Asked, is stored. `read` is also given the folder of the project's files."""

    write: Callable[[Any], Any]
    read: Callable[[Any, Path], Any]


def _source_json(source: Source | None) -> dict[str, Any] | None:
    if source is None:
        return None
    return {"file": source.path.name, "name": source.name, "trim": source.trim, "rectangle": source.rectangle}


def _source(data: Any, files: Path) -> Any:
    if data is None:
        return None
    if not FILE_NAME.fullmatch(data["file"]):
        raise ValueError("a project reaches only its own files")
    trim, rectangle = (data[key] and tuple(data[key]) for key in ("trim", "rectangle"))
    return Source(files / data["file"], data["name"], trim, rectangle)


def _items_json(items: tuple[Item, ...]) -> list[dict[str, Any]]:
    return [{**(_source_json(item.source) or {}), "class": item.label, "group": item.group} for item in items]


def _items(data: Any, files: Path) -> tuple[Item, ...]:
    return tuple(Item(_source(row, files), row["class"], row["group"]) for row in data)


def _examples_json(examples: ExampleSet) -> dict[str, Any]:
    classes = [{"name": c, "id": own, "description": examples.descriptions.get(c)} for c, own in examples.ids.items()]
    return {"classes": classes, "examples": _items_json(examples.items)}


def _examples(data: Any, files: Path) -> ExampleSet:
    texts = {row["name"]: row["description"] for row in data["classes"] if row["description"]}
    return ExampleSet({row["name"]: row["id"] for row in data["classes"]}, _items(data["examples"], files), texts)


def _asked_json(asked: Asked) -> dict[str, Any]:
    return {name: _source_json(value) if isinstance(value, Source) else value for name, value in vars(asked).items()}


def _asked(data: Any, files: Path) -> Asked:
    values = {name: data.get(name) for name in vars(Asked())}
    return Asked(
        **{name: _source(value, files) if isinstance(value, dict) else value for name, value in values.items()}
    )


FORMS = {
    "examples": Form(_examples_json, _examples),
    "settings": Form(dict, lambda data, _: dict(data)),
    "tests": Form(_items_json, _items),
    "to_sort": Form(
        lambda part: list(map(_source_json, part)), lambda data, files: tuple(_source(s, files) for s in data)
    ),
    "placed": Form(dict, lambda data, _: {digest: Placed(*row) for digest, row in data.items()}),
    "recording": Form(_source_json, _source),
    "marks": Form(_items_json, _items),
    "truth": Form(_items_json, _items),
    "asked": Form(_asked_json, _asked),
}
