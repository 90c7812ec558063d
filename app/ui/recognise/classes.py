"""The class cards: add, rename and remove classes and examples; import, save, undo and clear."""

from dataclasses import dataclass

from ...errors import InputError
from ...media.names import is_none_of_these
from ...media.source import Item
from ...plots.style import class_colour
from ...progress import report
from ..example_set import ExampleSet, key_of
from ..files import url_of
from ..messages import counted
from ..page import ActionHandler, Download
from ..panels import Action, render
from ..visitor import Visitor
from ..worked import worked_examples
from .state import RecogniseState

COLUMNS = 6  # of a card, as in recognise.css
FEW_CLASSES = 10
NEW_CLASS = "adding a class"
SAVED_NAME = "examples.lens"


@dataclass(frozen=True)
class Thumbnail:
    key: str
    name: str
    url: str
    edited: bool  # trimmed, or limited to a rectangle


@dataclass(frozen=True)
class Card:
    label: str
    colour: str
    description: str
    turns_away: bool
    count: int
    thumbnails: list[Thumbnail]  # of a large class, only the latest


def draw(visitor: Visitor) -> str:
    examples = visitor.examples
    cards = [
        Card(
            label,
            class_colour(index),
            examples.descriptions.get(label, ""),
            is_none_of_these(label),
            len(items),
            [_thumbnail(visitor, item) for item in _on_show(visitor, label, items)],
        )
        for index, (label, items) in enumerate(examples.by_class().items())
    ]
    filled = counted(sum(bool(card.thumbnails) for card in cards), "class", "classes")
    return render(
        "classes.html",
        visitor=visitor,
        cards=cards,
        columns=COLUMNS,
        just_added=cards[-1].label if visitor.last_change == NEW_CLASS else None,
        summary=f"{counted(len(examples.items), 'example')} in {filled}",
        reads_names=visitor.choice.reads_names,
        problems=visitor.state(RecogniseState).problems,
        worked=worked_examples(),
    )


def _on_show(visitor: Visitor, label: str, items: list[Item]) -> list[Item]:
    """Two rows of a card, or one where there are many cards. The last places go to "more" and to adding."""
    places = COLUMNS * (1 if len(visitor.examples.classes) > FEW_CLASSES else 2) - 1
    return items if len(items) <= places or label in visitor.state(RecogniseState).unfolded else items[1 - places :]


def _thumbnail(visitor: Visitor, item: Item) -> Thumbnail:
    source = item.source
    url = url_of(visitor.files.thumbnail(source))
    return Thumbnail(key_of(item), source.name, url, bool(source.trim or source.rectangle))


def add_files(visitor: Visitor, action: Action) -> None:
    label = visitor.now_called(action.text("label"))
    with visitor.files.temporary() as folder:
        sources = visitor.files.take(action.uploads, folder)
        _report(visitor, visitor.add([Item(source, label) for source in sources]))


def import_collection(visitor: Visitor, action: Action) -> None:
    """A saved set takes the place of the examples; any other collection joins them."""
    uploads = action.uploads
    opening = uploads[0].name.lower().endswith(".lens")
    report("Unpacking")
    with visitor.files.temporary() as folder:
        collection = visitor.files.take_collection(uploads, folder)

        def with_classes(examples: ExampleSet) -> ExampleSet:
            """A class none of whose files can be read stays, as an empty card."""
            examples = ExampleSet(classes=()) if opening else examples.without_placeholders()
            for label in collection.classes:
                examples = examples.with_class(label)
            return examples.described(collection.descriptions)

        _report(visitor, [*collection.problems, *visitor.add(collection.items, first=with_classes)])


def _report(visitor: Visitor, problems: list[str]) -> None:
    visitor.state(RecogniseState).problems = problems
    visitor.touch()


def save(visitor: Visitor, action: Action) -> Download:
    examples = visitor.examples
    if not examples.items:
        raise InputError("There are no examples to save yet.")
    report("Saving")
    path = visitor.files.download(SAVED_NAME)
    visitor.lens().save(path)
    return Download(path)


def unfold(visitor: Visitor, action: Action) -> None:
    visitor.state(RecogniseState).unfolded |= {action.text("label")} & set(visitor.examples.classes)
    visitor.touch()


def add_class(visitor: Visitor, action: Action) -> None:
    visitor.change(NEW_CLASS, ExampleSet.with_class)


def rename_class(visitor: Visitor, action: Action) -> None:
    visitor.rename(action.text("label"), action.text("value"))


def describe_class(visitor: Visitor, action: Action) -> None:
    label = action.text("label")
    visitor.change(f"describing “{label}”", lambda examples: examples.described({label: action.text("value")}))


def remove_class(visitor: Visitor, action: Action) -> None:
    label = action.text("label")
    visitor.change(f"removing “{label}”", lambda examples: examples.without_class(label))


def remove_example(visitor: Visitor, action: Action) -> None:
    visitor.remove([visitor.examples.find(action.text("key"))])


ACTIONS: dict[str, ActionHandler] = {
    "add-files": add_files,
    "import": import_collection,
    "save": save,
    "add-class": add_class,
    "unfold": unfold,
    "rename": rename_class,
    "describe": describe_class,
    "remove-class": remove_class,
    "remove": remove_example,
    "undo": lambda visitor, _: visitor.undo(),
    "dismiss": lambda visitor, _: _report(visitor, []),
}
