"""What the tabs that put the examples to work share: the classes' colours, teaching a file, and renaming."""

from ..media.names import NONE_OF_THESE, is_none_of_these
from ..media.source import Item, Source
from ..plots.style import class_colour
from .messages import inform
from .visitor import Visitor


def colours(visitor: Visitor) -> dict[str, str]:
    return {label: class_colour(index) for index, label in enumerate(visitor.examples.classes)}


def teachable(visitor: Visitor) -> list[str]:
    """The classes that a file can be added to, always with "none of these"."""
    classes = list(visitor.examples.classes)
    return classes if any(map(is_none_of_these, classes)) else [*classes, NONE_OF_THESE]


def teach(visitor: Visitor, source: Source, label: str) -> None:
    """Make a file an example of this class and no other, and say so. A new name becomes a class."""
    label = visitor.examples.named(label)
    visitor.check(source)
    with visitor.keeping([source]) as (kept,):
        changed = visitor.edit_examples(
            f"teaching {source.name} as “{label}”", lambda old: old.teaching(Item(kept, label))
        )
    inform(f"{source.name} is {'now' if changed else 'already'} an example of “{label}”.")
    visitor.touch()


def rename(visitor: Visitor, class_id: str, name: str) -> None:
    """Under another class's name, the two are merged."""
    label = visitor.examples.label_of(class_id)
    others = visitor.examples.without_class(label)
    is_merge = (new := others.named(name)) in others.ids
    what = f"merging “{label}” into “{new}”" if is_merge else f"renaming “{label}” to “{new}”"
    visitor.change(what, lambda work: work.renamed(work.examples.label_of(class_id), name))
    if is_merge:
        inform(f"“{label}” has been merged into “{new}”. Undo parts them again.")
    visitor.touch()  # a name that was only spaced differently goes back
