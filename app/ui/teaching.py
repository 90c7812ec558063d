"""What the tabs that put the examples to work share: the classes' colours, and adding a file to one of them."""

from ..media.names import NONE_OF_THESE, is_none_of_these
from ..media.source import Item, Source
from ..plots.style import class_colour
from .example_set import ExampleSet
from .messages import inform, warn
from .visitor import Visitor


def colours(visitor: Visitor) -> dict[str, str]:
    return {label: class_colour(index) for index, label in enumerate(visitor.examples.classes)}


def teachable(visitor: Visitor) -> list[str]:
    """The classes that a file can be added to, always with "none of these"."""
    classes = list(visitor.examples.classes)
    return classes if any(map(is_none_of_these, classes)) else [*classes, NONE_OF_THESE]


def teach(visitor: Visitor, source: Source, label: str) -> None:
    """Add an example, and say so. A new name becomes a class, in place of the empty ones that the page starts with."""
    label = visitor.examples.named(label)
    first = None if label in visitor.examples.classes else ExampleSet.without_placeholders
    if problems := visitor.add([Item(source, label)], first=first):
        warn(*problems)
    else:
        inform(f"{source.name} is now an example of “{label}”.")
    visitor.touch()
