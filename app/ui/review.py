"""Uploads whose reading had to be worked out wait here, with thumbnails, until the person takes or changes it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from shutil import rmtree

from ..collections.labelled import Collection
from ..collections.options import ROLES, USUAL, Choice, ReadingOptions, UnclearError
from ..collections.unpacking import RoomCheck
from ..errors import InputError
from ..media.source import Source
from ..progress import report
from .page import ActionHandler, Page
from .panels import Action, html_panel, render
from .uploads import Upload
from .visitor import Visitor

Reader = Callable[[Sequence[Source], Path, RoomCheck, ReadingOptions], Collection]  # as in collections/uploaded.py
Taker = Callable[[Collection], object]

CLASSES_SHOWN, FILES_SHOWN, CHOICES_SHOWN = 12, 5, 24
SELECTS = {
    "labels": ("Classes from", {"folders": "Folders", "names": "File names"}),
    "subset": ("Split", {"train": "Training", "val": "Validation", "test": "Test", "all": "All of them"}),
    "times": ("Times in", {"seconds": "Seconds", "milliseconds": "Milliseconds", "frames": "Frames"}),
    "numbered": ("Numbered pictures", {"frames": "Frames of a clip", "photos": "Photos"}),
}


@dataclass
class Review:
    """Each reading is a new one, with a key of its own, so that a late click cannot take what it has not seen."""

    offer: "Offer"
    options: ReadingOptions
    collection: Collection | None = None
    question: str = ""  # why there is no collection
    choices: Sequence[Choice] = ()
    key: str = field(default_factory=lambda: token_hex(6))


@dataclass
class Offer:
    uploads: list[Source]
    folder: Path
    reader: Reader
    take: Taker
    verb: str  # on its button
    keeper: ExitStack  # of the folder

    def read(self, visitor: Visitor, options: ReadingOptions) -> Review:
        report("Unpacking")
        rmtree(scratch := self.folder / "read", ignore_errors=True)
        try:
            collection = self.reader(self.uploads, scratch, visitor.files.check_room, options)
            return Review(self, options, collection, choices=collection.choices)
        except InputError as error:
            if isinstance(error, UnclearError):
                return Review(self, options, question=error.question, choices=error.choices)
            return Review(self, options, question=str(error))


@dataclass
class ReviewState:
    waiting: dict[str, Review] = field(default_factory=dict)  # by key; `pop` gives one to a single handler


def offer(visitor: Visitor, uploads: Sequence[Upload], reader: Reader, take: Taker, verb: str) -> None:
    """Read uploads, and `take` them: at once if they are plain, and otherwise when the person agrees."""
    with ExitStack() as keeper:
        folder = keeper.enter_context(visitor.files.temporary())
        offered = Offer(visitor.files.take(uploads, folder), folder, reader, take, verb, keeper)
        review = offered.read(visitor, USUAL)
        if not (review.collection or review.choices):
            raise InputError(review.question)
        if review.collection and review.collection.is_plain and not review.choices:
            take(review.collection)
        else:
            offered.keeper = keeper.pop_all()
            _show(visitor, review)


def build(page: Page) -> None:
    panel = html_panel("review")
    page.on_refresh(draw, [panel])
    page.on_action(panel, ACTIONS, [panel])


def draw(visitor: Visitor) -> str:
    return "".join(_card(visitor, review) for review in list(visitor.state(ReviewState).waiting.values()))


def _card(visitor: Visitor, review: Review) -> str:
    classes = defaultdict(list)
    for item in review.collection.items if review.collection else ():
        classes[item.label].append(item.source)
    return render(
        "review.html",
        review=review,
        name=review.offer.uploads[0].name.partition("/")[0],
        classes=list(classes.items())[:CLASSES_SHOWN],
        more_classes=len(classes) - CLASSES_SHOWN,
        files_shown=FILES_SHOWN,
        choices=review.choices[:CHOICES_SHOWN],
        thumbnail_url=visitor.files.thumbnail_url,
        selects=SELECTS,
        roles=ROLES,
        is_changed=review.options is not USUAL,  # even if it has been changed back
    )


def _show(visitor: Visitor, review: Review) -> None:
    visitor.state(ReviewState).waiting[review.key] = review
    visitor.touch()


def _claimed(visitor: Visitor, action: Action) -> Review:
    if (review := visitor.state(ReviewState).waiting.pop(action.text("review"), None)) is None:
        raise InputError("That reading is no longer waiting.")
    return review


def accept(visitor: Visitor, action: Action) -> Iterator[str]:
    """If they cannot be taken, as when there are too many, they go on waiting, to be read another way."""
    review = _claimed(visitor, action)
    try:
        if review.collection is None:
            raise InputError(review.question)
        yield draw(visitor)
        review.offer.take(review.collection)
    except BaseException:
        _show(visitor, review)
        raise
    review.offer.keeper.close()
    visitor.touch()


def cancel(visitor: Visitor, action: Action) -> None:
    _claimed(visitor, action).offer.keeper.close()
    visitor.touch()


def choose(visitor: Visitor, action: Action) -> None:
    """An empty value gives that matter back to be worked out, unless it is one of the review's own choices."""
    option, value = action.text("option"), action.text("value")
    if option not in (*SELECTS, *ROLES, "fps"):
        raise InputError("The page is out of date. Please reload it.")
    review = _claimed(visitor, action)
    try:
        is_offered = any((choice.option, choice.value) == (option, value) for choice in review.choices)
        chosen = action.number("value") if option == "fps" else value if value or is_offered else None
        options = review.options.choosing(option, chosen)
        review = Review(review.offer, options, question="The reading was stopped.")
        review = review.offer.read(visitor, options)
    finally:
        _show(visitor, review)


ACTIONS: dict[str, ActionHandler] = {"accept": accept, "cancel": cancel, "choose": choose}
