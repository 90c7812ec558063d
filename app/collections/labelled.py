"""What every kind of collection is read into."""

from dataclasses import dataclass, field
from typing import Any

from ..media.limits import MAX_CLASSES, MAX_EXAMPLES, check_limit
from ..media.source import Item


@dataclass
class Collection:
    items: list[Item]
    problems: list[str] = field(default_factory=list)  # one line each, to be shown: what was left out or looks wrong
    descriptions: dict[str, str] = field(default_factory=dict)  # optional text for a class, by its name
    settings: dict[str, Any] = field(default_factory=dict)  # of a saved set, as it states them: check before use

    @property
    def classes(self) -> list[str]:
        """In order of first appearance."""
        return list(dict.fromkeys(item.label for item in self.items))

    def check_size(self, name: str, *, max_classes: int = MAX_CLASSES, max_examples: int = MAX_EXAMPLES) -> None:
        check_limit(name, len(self.items), max_examples, "examples")
        check_limit(name, len(self.classes), max_classes, "classes")
