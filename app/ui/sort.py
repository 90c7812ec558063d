"""The tab that sorts many files at once, the least certain first."""

import math
import shutil
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import gradio as gr

from ..collections.entries import is_document, without_junk
from ..collections.reading import list_queries
from ..errors import InputError
from ..features.features import Features
from ..media.preview import thumbnail
from ..media.source import Source
from ..plots.explanation import Query
from ..plots.pictures import data_url
from ..recognition.method import Classifier
from ..sorting import Placing, SortedFolders, grouped, write_table, write_zip
from ..temporal.answers import Answer, Answerer
from .evidence import EvidencePanel
from .example_set import key_of
from .files import url_of
from .jobs import Job
from .messages import counted, tracked, warn, working
from .page import ActionHandler, Download, Page, Updates
from .panels import Action, html_panel, render
from .teaching import colours, teach, teachable
from .uploads import Upload
from .visitor import Visitor

TITLE = "Sort a folder"
FILES_A_PAGE = 16  # of each class
FEW_FILES = 200  # so many stay described in memory, and are sorted again whenever the examples change
PICTURE_SIDE = 320


@dataclass
class Sorting:
    classifier: Classifier
    job: Job
    placings: list[Placing] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    pages: dict[str, int] = field(default_factory=dict)  # by group


@dataclass
class SortState:
    sources: list[Source] = field(default_factory=list)
    sorting: Sorting | None = None
    chosen: Placing | None = None
    described: set[Features] = field(default_factory=set)  # the cache keeps whatever is in use


def build(page: Page) -> None:
    tab = SortTab(page)
    outputs = [tab.board, tab.chosen, tab.evidence.view]
    actions: dict[str, ActionHandler] = {
        "open": tab.open,
        "sort": lambda visitor, _: tab.sort(visitor),
        "cancel": tab.cancel,
        "page": tab.turn_page,
        "choose": tab.choose,
        "teach": teach_chosen,
        "table": export_table,
        "zip": export_zip,
    }
    page.on_refresh(tab.draw, outputs)
    for view in (tab.board, tab.chosen):
        page.on_action(view, actions, outputs)


class SortTab:
    def __init__(self, page: Page) -> None:
        self.board = html_panel("sort-board")
        with gr.Row(elem_classes="chosen-and-why"):
            self.chosen, self.evidence = html_panel("sort-chosen"), EvidencePanel(page, "sort-evidence")

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        state = visitor.state(SortState)
        if 0 < len(state.sources) <= FEW_FILES and visitor.examples.can_answer and _is_outdated(visitor):
            yield from self.sort(visitor)
        else:
            yield {self.board: _board(visitor), **self._chosen(visitor)}

    def open(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        """Files that cannot be listed leave the last ones in place."""
        working("Unpacking")
        with visitor.files.temporary() as folder:
            sources = _take(visitor, action.uploads, folder)
            _stop(visitor)
            kept = Path(shutil.move(folder, visitor.files.scratch("sorting")))
        state = visitor.state(SortState)
        state.sources = [replace(source, path=kept / source.path.relative_to(folder)) for source in sources]
        state.sorting, state.chosen, state.described = None, None, set()
        yield from self.sort(visitor) if visitor.examples.can_answer else self.draw(visitor)

    def sort(self, visitor: Visitor) -> Iterator[Updates]:
        state = visitor.state(SortState)
        if not state.sources:
            raise InputError("There are no files to sort yet.")
        sorting = Sorting(visitor.classifier(), Job(len(state.sources)))
        _stop(visitor)
        state.sorting, state.chosen = sorting, None
        yield self._chosen(visitor)
        for _ in sorting.job.follow(_steps(visitor, state, sorting)):
            yield {self.board: _board(visitor)}

    def cancel(self, visitor: Visitor, action: Action) -> Updates:
        _stop(visitor)
        return {self.board: _board(visitor)}

    def turn_page(self, visitor: Visitor, action: Action) -> Updates:
        if (group := action.text("group")) in _groups(visitor):
            _sorting(visitor).pages[group] = int(action.number("value", 0))
        return {self.board: _board(visitor)}

    def choose(self, visitor: Visitor, action: Action) -> Iterator[Updates]:
        chosen = (placing for placing in _sorting(visitor).placings if key_of(placing.source) == action.text("value"))
        visitor.state(SortState).chosen = next(chosen, None)
        yield {self.board: _board(visitor)}
        working("Looking closer")
        yield self._chosen(visitor)

    def _chosen(self, visitor: Visitor) -> Updates:
        chosen = visitor.state(SortState).chosen
        if not (chosen and visitor.examples.can_answer):
            return {self.chosen: "", self.evidence.view: self.evidence.clear(visitor)}
        query, placing = Query.of(chosen.source, visitor.describe(chosen.source)), _now(visitor, chosen)
        card = render(
            "chosen.html",
            name=query.name + (", best at {:.1f}–{:.1f} s".format(*chosen.stretch) if chosen.stretch else ""),
            label=placing.group,
            probability=None if placing.unknown else placing.probability,
            clip=url_of(visitor.files.preview(chosen.source)) if query.features.is_clip else "",
            picture=data_url(thumbnail(query.footage, PICTURE_SIDE)),
            teachable=teachable(visitor),
        )
        return {self.chosen: card, self.evidence.view: self.evidence.show(visitor, query)}


def _take(visitor: Visitor, uploads: list[Upload], folder: Path) -> list[Source]:
    """The clips and images among the uploads, and in any zip among them, by their names on the visitor's computer."""
    taken = visitor.files.take(uploads, folder)
    entries = without_junk((upload.name, source.path) for upload, source in zip(uploads, taken, strict=True))
    files = [(name, path) for name, path in entries if not (name.endswith("/") or is_document(name))]
    if not files:
        raise InputError("There are no clips or images among those files.")
    sources = [source for name, path in files for source in list_queries(path, folder, name=name, on_problem=warn)]
    visitor.files.check_room(0)
    return sources


def _steps(visitor: Visitor, state: SortState, sorting: Sorting) -> Generator[float, None, None]:
    sources, described = state.sources, set()
    results = Answerer(visitor.recogniser.describer).answer_files(sorting.classifier, sources)
    for done, result in enumerate(results, 1):
        if isinstance(result, Answer):
            sorting.placings.append(Placing.of(result))
            if len(sources) <= FEW_FILES:
                described.add(result.features)
        else:
            sorting.problems.append(str(result))
        yield done
    state.described = described


def _now(visitor: Visitor, placing: Placing) -> Placing:
    """Under the visitor's present sensitivity."""
    return replace(placing, unknown=placing.familiarity < visitor.sensitivity)


def _placings(visitor: Visitor) -> list[Placing]:
    return [_now(visitor, placing) for placing in list(_sorting(visitor).placings)]


def _groups(visitor: Visitor) -> dict[str, list[Placing]]:
    return grouped(_placings(visitor), _sorting(visitor).classifier.classes)


def _board(visitor: Visitor) -> str:
    state = visitor.state(SortState)
    return render(
        "sort.html",
        state=state,
        groups=_groups(visitor) if state.sorting else {},
        can_answer=visitor.examples.can_answer,
        outdated=_is_outdated(visitor),
        per_page=FILES_A_PAGE,
        pages_of=lambda members: math.ceil(len(members) / FILES_A_PAGE),
        picture_of=lambda placing: url_of(visitor.files.thumbnail(placing.source)),
        key_of=key_of,
        counted=counted,
        colours=colours(visitor),
    )


def teach_chosen(visitor: Visitor, action: Action) -> None:
    if (chosen := visitor.state(SortState).chosen) is None:
        raise InputError("Choose a file first.")
    teach(visitor, chosen.source, action.text("value"))


def export_table(visitor: Visitor, action: Action) -> Download:
    path = visitor.files.download("sorted.csv")
    write_table(path, _placings(visitor))
    return Download(path)


def export_zip(visitor: Visitor, action: Action) -> Download:
    placings = _placings(visitor)
    visitor.files.check_room(sum(placing.source.path.stat().st_size for placing in placings))
    path = visitor.files.download("sorted.zip")
    write_zip(path, SortedFolders(_sorting(visitor).classifier.classes), tracked(placings, len(placings), "Packing"))
    return Download(path)


def _is_outdated(visitor: Visitor) -> bool:
    sorting = visitor.state(SortState).sorting
    return not (sorting and visitor.examples.can_answer and sorting.classifier is visitor.classifier())


def _stop(visitor: Visitor) -> None:
    if sorting := visitor.state(SortState).sorting:
        sorting.job.running = False


def _sorting(visitor: Visitor) -> Sorting:
    if (sorting := visitor.state(SortState).sorting) is None:
        raise InputError("Nothing has been sorted yet.")
    return sorting
