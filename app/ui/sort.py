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
from ..lens import Answer, Lens
from ..media.preview import thumbnail
from ..media.source import Source
from ..plots.pictures import data_url
from ..progress import report, tracked
from ..sorting import SortedFolders, grouped, write_table, write_zip
from .evidence import EvidencePanel
from .example_set import key_of
from .files import url_of
from .jobs import Job
from .messages import counted, warn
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
    lens: Lens
    job: Job
    answers: list[Answer] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    pages: dict[str, int] = field(default_factory=dict)  # by group


@dataclass
class SortState:
    sources: list[Source] = field(default_factory=list)
    sorting: Sorting | None = None
    chosen: Answer | None = None
    described: list[object] = field(default_factory=list)  # the cache keeps whatever is in use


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
        report("Unpacking")
        with visitor.files.temporary() as folder:
            sources = _take(visitor, action.uploads, folder)
            _stop(visitor)
            kept = Path(shutil.move(folder, visitor.files.scratch("sorting")))
        state = visitor.state(SortState)
        state.sources = [replace(source, path=kept / source.path.relative_to(folder)) for source in sources]
        state.sorting, state.chosen, state.described = None, None, []
        yield from self.sort(visitor) if visitor.examples.can_answer else self.draw(visitor)

    def sort(self, visitor: Visitor) -> Iterator[Updates]:
        state = visitor.state(SortState)
        if not state.sources:
            raise InputError("There are no files to sort yet.")
        sorting = Sorting(visitor.lens(), Job(len(state.sources)))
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
        chosen = (answer for answer in _sorting(visitor).answers if key_of(answer.source) == action.text("value"))
        visitor.state(SortState).chosen = next(chosen, None)
        yield {self.board: _board(visitor)}
        report("Looking closer")
        yield self._chosen(visitor)

    def _chosen(self, visitor: Visitor) -> Updates:
        chosen = visitor.state(SortState).chosen
        if not (chosen and visitor.examples.can_answer):
            return {self.chosen: "", self.evidence.view: self.evidence.clear(visitor)}
        why = visitor.lens().explain(chosen)
        answer = why.answer
        card = render(
            "chosen.html",
            name=answer.file + (", best at {:.1f}–{:.1f} s".format(*chosen.stretch) if chosen.stretch else ""),
            label=answer.verdict,
            probability=None if answer.unknown else answer.probability,
            clip=url_of(visitor.files.preview(chosen.source)) if why.features.is_clip else "",
            picture=data_url(thumbnail(why.footage, PICTURE_SIDE)),
            teachable=teachable(visitor),
        )
        return {self.chosen: card, self.evidence.view: self.evidence.show(visitor, why)}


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
    if len(state.sources) <= FEW_FILES:
        state.described = list(tracked(sorting.lens.describe(state.sources), len(state.sources), "Reading the files"))
    for answer in sorting.lens.predict_each(state.sources, on_problem=sorting.problems.append):
        sorting.answers.append(answer)
        yield len(sorting.answers) + len(sorting.problems)


def _answers(visitor: Visitor) -> list[Answer]:
    return [answer.at_sensitivity(visitor.sensitivity) for answer in list(_sorting(visitor).answers)]


def _groups(visitor: Visitor) -> dict[str, list[Answer]]:
    return grouped(_answers(visitor), _sorting(visitor).lens.classes)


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
        picture_of=lambda answer: url_of(visitor.files.thumbnail(answer.source)),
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
    write_table(path, _answers(visitor))
    return Download(path)


def export_zip(visitor: Visitor, action: Action) -> Download:
    answers = _answers(visitor)
    visitor.files.check_room(sum(answer.source.path.stat().st_size for answer in answers))
    path = visitor.files.download("sorted.zip")
    write_zip(path, SortedFolders(_sorting(visitor).lens.classes), tracked(answers, len(answers), "Packing"))
    return Download(path)


def _is_outdated(visitor: Visitor) -> bool:
    sorting = visitor.state(SortState).sorting
    return not (sorting and visitor.examples.can_answer and sorting.lens.classifier is visitor.lens().classifier)


def _stop(visitor: Visitor) -> None:
    if sorting := visitor.state(SortState).sorting:
        sorting.job.running = False


def _sorting(visitor: Visitor) -> Sorting:
    if (sorting := visitor.state(SortState).sorting) is None:
        raise InputError("Nothing has been sorted yet.")
    return sorting
