"""The class cards: add, rename, merge and remove classes and examples; import and save."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...collections.entries import folder_of
from ...collections.labelled import SAVED_SET, Collection
from ...collections.options import ReadingOptions
from ...collections.unpacking import RoomCheck
from ...collections.uploaded import uploaded_collection, uploaded_files
from ...errors import InputError
from ...loading import DEFAULT_MODEL
from ...media.names import counted, is_none_of_these, listed
from ...media.source import Item, Source
from ...plots.style import class_colour
from ...progress import report
from ...project.example_set import ExampleSet
from ...project.work import Work
from ..editor import remove_example
from ..explore.collection import keep_tests
from ..messages import inform
from ..page import ActionHandler, Download
from ..panels import Action, render
from ..review import offer
from ..teaching import rename
from ..visitor import Visitor
from ..worked import worked_examples
from .state import RecogniseState
from .welcome import without_examples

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
    id: str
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
            examples.ids[label],
            label,
            class_colour(index),
            examples.descriptions.get(label, ""),
            is_none_of_these(label),
            len(items),
            [_thumbnail(visitor, examples, item) for item in _on_show(visitor, label, items)],
        )
        for index, (label, items) in enumerate(examples.by_class().items())
    ]
    filled = counted(sum(bool(card.thumbnails) for card in cards), "class", "classes")
    return render(
        "classes.html",
        visitor=visitor,
        cards=cards,
        columns=COLUMNS,
        are_many=len(cards) > FEW_CLASSES,
        just_added=cards[-1].label if visitor.project.now.to_undo == NEW_CLASS else None,
        summary=f"{counted(len(examples.items), 'example')} in {filled}",
        reads_names=visitor.settings.choice.reads_names,
        problems=visitor.state(RecogniseState).problems,
        worked=worked_examples(),
    )


def _on_show(visitor: Visitor, label: str, items: list[Item]) -> list[Item]:
    """Two rows of a card, or one where there are many cards. The last places go to "more" and to adding."""
    places = COLUMNS * (1 if len(visitor.examples.classes) > FEW_CLASSES else 2) - 1
    return (
        items
        if len(items) <= places or visitor.examples.ids.get(label) in visitor.state(RecogniseState).unfolded
        else items[1 - places :]
    )


def _thumbnail(visitor: Visitor, examples: ExampleSet, item: Item) -> Thumbnail:
    source = item.source
    url = visitor.files.thumbnail_url(source)
    return Thumbnail(examples.key_of(item), source.name, url, bool(source.trim or source.rectangle))


def add_files(visitor: Visitor, action: Action) -> None:
    """They follow their class, if that is renamed while they are on their way or being read."""
    class_id = action.text("class")

    def take(files: Collection) -> None:
        items = [replace(item, label=visitor.examples.label_of(class_id)) for item in files.items]
        _report(visitor, action, files.problems + visitor.add(items, into=class_id))

    offer(visitor, action.uploads, _as_one_class, take, f"Add to “{visitor.examples.label_of(class_id)}”")


def _as_one_class(
    uploads: Sequence[Source], folder: Path, check_room: RoomCheck, options: ReadingOptions
) -> Collection:
    files = uploaded_files(uploads, folder, check_room, options)
    if len(folders := sorted({folder_of(item.source.name) for item in files.items})) > 1:
        files.remarks.append(f"{listed(folders, 3)} all go into one class; for a class each, drop them under the cards")
    return files


def import_collection(visitor: Visitor, action: Action) -> None:
    offer(
        visitor,
        action.uploads,
        uploaded_collection,
        partial(_import, visitor, action, action.uploads[0].name),
        "Add them",
    )


def _import(visitor: Visitor, action: Action, name: str, collection: Collection) -> None:
    """A saved set takes the place of the examples, and brings its settings; any other collection joins them."""
    opening = collection.origin == SAVED_SET
    problems, before = list(collection.problems), visitor.settings
    settings = visitor.registry.restoring(before, collection.settings, problems.append) if opening else before

    def with_classes(work: Work) -> Work:
        """A class none of whose files can be read stays, as an empty card."""
        examples = (without_examples(work) if opening else work).examples.without_placeholders()
        for label in collection.classes:
            examples = examples.with_class(label)
        chosen = work.settings if settings == before else settings.to_json()
        return replace(work, examples=examples.described(collection.descriptions), settings=chosen)

    problems += visitor.add(collection.items, first=with_classes, what=f"opening {name}" if opening else "")
    if collection.test:
        try:
            keep_tests(visitor, collection.test)
            inform("Its held-out split is now the test collection of “Explore failures”.")
        except InputError as error:
            problems.append(str(error))
    _report(visitor, action, problems)
    if (now := visitor.settings) != before:
        model = f"{now.choice.quality} quality" if now.choice.model == DEFAULT_MODEL else visitor.untaught_lens().title
        inform(f"The set has brought back its settings: {model}, sensitivity {now.sensitivity:.2f}.")


def _report(visitor: Visitor, action: Action, problems: list[str]) -> None:
    visitor.state(RecogniseState).problems = problems
    action.problems.extend(problems)
    visitor.touch()


def save(visitor: Visitor, action: Action) -> Download:
    if not visitor.examples.items:
        raise InputError("There are no examples to save yet.")
    report("Saving")
    path, settings = visitor.files.download(SAVED_NAME), visitor.settings
    visitor.untaught_lens(settings.choice).with_settings(settings).save_collection(visitor.examples.collection, path)
    return Download(path)


def unfold(visitor: Visitor, action: Action) -> None:
    visitor.state(RecogniseState).unfolded |= {action.text("class")} & set(visitor.examples.ids.values())
    visitor.touch()


def add_class(visitor: Visitor, action: Action) -> None:
    visitor.edit_examples(NEW_CLASS, ExampleSet.with_class)


def rename_class(visitor: Visitor, action: Action) -> None:
    rename(visitor, action.text("class"), action.text("value"))


def describe_class(visitor: Visitor, action: Action) -> None:
    class_id, text = action.text("class"), action.text("value")
    what = f"describing “{visitor.examples.label_of(class_id)}”"
    visitor.edit_examples(what, lambda examples: examples.described({examples.label_of(class_id): text}))


def remove_class(visitor: Visitor, action: Action) -> None:
    class_id = action.text("class")
    what = f"removing “{visitor.examples.label_of(class_id)}”"
    visitor.edit_examples(what, lambda examples: examples.without_class(examples.label_of(class_id)))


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
    "dismiss": lambda visitor, action: _report(visitor, action, []),
}
