"""The worked examples in assets/."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from ..media.preview import thumbnail
from ..media.reader import open_footage
from ..media.source import Item, Source
from ..plots.pictures import data_url
from ..tree import ASSETS

COVER_SIDE = 128


@dataclass(frozen=True)
class WorkedExample:
    title: str
    items: list[Item]
    queries: dict[str, Item]  # by title, the easiest first, each with its true class
    recording: Source | None  # a longer clip in which the classes happen

    @functools.cached_property
    def covers(self) -> dict[str, str]:
        """A picture of each class, or of a lone class's queries, as a data URL."""
        first = {item.label: item.source for item in reversed(self.items)}
        shown = (
            dict(sorted(first.items())) if len(first) > 1 else {title: q.source for title, q in self.queries.items()}
        )
        return {title: data_url(thumbnail(open_footage(source), COVER_SIDE)) for title, source in shown.items()}


@functools.cache
def worked_examples() -> list[WorkedExample]:
    return [
        WorkedExample(
            entry["title"],
            [Item(_source(file), file.parent.name) for file in sorted((ASSETS / entry["folder"]).glob("*/[!.]*"))],
            {query["title"]: Item(_source(ASSETS / query["file"]), query["label"]) for query in entry["queries"]},
            _source(ASSETS / entry["recording"]["file"]) if "recording" in entry else None,
        )
        for entry in json.loads((ASSETS / "examples.json").read_bytes())
    ]


def unsorted_example() -> list[Source]:
    """A folder of files with no labels."""
    return [_source(file) for file in sorted((ASSETS / "leaves" / "unsorted").glob("[!.]*"))]


def _source(file: Path) -> Source:
    return Source(file, file.name)
