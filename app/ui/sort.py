"""The tab that sorts many files at once, the least certain first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import gradio as gr

from ..collections.entries import is_document, without_junk
from ..collections.uploaded import uploaded_queries
from ..errors import InputError
from ..lens import Answer, Lens
from ..media.preview import thumbnail
from ..media.source import Source
from ..plots.pictures import data_url
from ..progress import report, tracked
from ..project.example_set import key_of
from ..sorting import SortedFolders, grouped, write_table, write_zip
from . import editor
from .evidence import EvidencePanel
from .files import url_of
from .jobs import Job
from .messages import counted, warn
from .page import ActionHandler, Download, Page, Updates
from .panels import Action, html_panel, render
from .teaching import colours, teachable
from .uploads import Upload
from .visitor import Visitor

TITLE = "Sort a folder"
FILES_A_PAGE = 16  # of each class
FEW_FILES = 200  # so many stay described in memory, and are sorted again whenever the examples change
PICTURE_SIDE = 320
SORTING = "sorting"


@dataclass
class Sorting:
    """It fills as its job runs."""

    sources: tuple[Source, ...]
    classes: list[str]
    answers: list[Answer] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    pages: dict[str, int] = field(default_factory=dict)  # by group
    described: list[object] = field(default_factory=list)  # the cache keeps whatever is in use


@dataclass
class SortState:
    sorting: Sorting | None = None
    chosen: Answer | None = None


def build(page: Page) -> None:
    tab = SortTab(page)
    outputs = [tab.board, tab.chosen, tab.evidence.view]
    actions: dict[str, ActionHandler] = {
        "open": open_files,
        "sort": sort_again,
        "page": tab.turn_page,
        "choose": tab.choose,
        "teach": tab.teach,
        "table": export_table,
        "zip": export_zip,
    }
    page.on_refresh(tab.draw, outputs)
    page.on_action(tab.dialog, editor.ACTIONS)
    for view in (tab.board, tab.chosen):
        page.on_action(view, actions, [*outputs, tab.dialog])


class SortTab:
    def __init__(self, page: Page) -> None:
        self.board, self.dialog = html_panel("sort-board"), html_panel("sort-editor")
        with gr.Row(elem_classes="chosen-and-why"):
            self.chosen, self.evidence = html_panel("sort-chosen"), EvidencePanel(page, "sort-evidence")

    def draw(self, visitor: Visitor) -> Iterator[Updates]:
        if (job := _job(visitor)) and job.is_running:
            visitor.state(SortState).chosen = None
            yield {self.board: _board(visitor), **self._chosen(visitor)}
            for _ in visitor.follow(job):
                yield {self.board: _board(visitor)}
        yield {self.board: _board(visitor), **self._chosen(visitor)}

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

    def teach(self, visitor: Visitor, action: Action) -> Updates | None:
        if (chosen := visitor.state(SortState).chosen) is None:
            raise InputError("Choose a file first.")
        return editor.correct(visitor, chosen.source, chosen, action.text("value"), self.dialog)

    def _chosen(self, visitor: Visitor) -> Updates:
        chosen = visitor.state(SortState).chosen
        if not (chosen and visitor.examples.can_answer and _present(visitor)):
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


def open_files(visitor: Visitor, action: Action) -> None:
    """Files that cannot be listed leave the last ones in place."""
    report("Unpacking")
    with visitor.files.temporary() as folder, visitor.keeping(_take(visitor, action.uploads, folder)) as kept:
        what = f"opening {counted(len(kept), 'file')} to sort"
        visitor.change(what, lambda work: replace(work, to_sort=tuple(kept)))
    sort_again(visitor, action)


def sort_again(visitor: Visitor, action: Action) -> None:
    visitor.jobs.drop(SORTING)
    _job(visitor)
    visitor.touch()


def _job(visitor: Visitor) -> Job[Sorting] | None:
    """Started if need be. After a change to the examples, many files wait to be asked for."""
    sources, old = visitor.work.to_sort, visitor.jobs.get(SORTING)
    if old and old.basis[1] == sources and (len(sources) > FEW_FILES or not visitor.examples.can_answer):
        return old
    if not (sources and visitor.examples.can_answer):
        visitor.jobs.drop(SORTING)
        return None
    return visitor.job(SORTING, sources, partial(_sort, visitor.state(SortState), sources))


def _sort(state: SortState, sources: tuple[Source, ...], lens: Lens) -> Sorting:
    earlier, sorting = state.sorting, Sorting(sources, lens.classes)
    sorting.described, state.sorting = earlier.described if earlier else [], sorting
    if len(sources) <= FEW_FILES:
        sorting.described = list(tracked(lens.describe(sources), len(sources), "Reading the files"))
    for answer in lens.predict_each(sources, on_problem=sorting.problems.append):
        sorting.answers.append(answer)
        report("Sorting", len(sorting.answers) + len(sorting.problems), len(sources))
    return sorting


def _take(visitor: Visitor, uploads: list[Upload], folder: Path) -> list[Source]:
    """The clips and images among the uploads, and in any zip among them, by their names on the visitor's computer."""
    taken = visitor.files.take(uploads, folder)
    entries = without_junk((upload.name, source.path) for upload, source in zip(uploads, taken, strict=True))
    files = [(name, path) for name, path in entries if not (name.endswith("/") or is_document(name))]
    if not files:
        raise InputError("There are no clips or images among those files.")
    return list(uploaded_queries([Source(path, name) for name, path in files], folder, visitor.files.check_room, warn))


def _answers(visitor: Visitor) -> list[Answer]:
    return [answer.at_sensitivity(visitor.settings.sensitivity) for answer in list(_sorting(visitor).answers)]


def _groups(visitor: Visitor) -> dict[str, list[Answer]]:
    return grouped(_answers(visitor), _sorting(visitor).classes)


def _board(visitor: Visitor) -> str:
    job, sorting = visitor.jobs.get(SORTING), _present(visitor)
    return render(
        "sort.html",
        sources=visitor.work.to_sort,
        job=job,
        sorting=sorting,
        chosen=visitor.state(SortState).chosen,
        groups=_groups(visitor) if sorting else {},
        can_answer=visitor.examples.can_answer,
        outdated=job and job.basis[0] != visitor.basis,
        per_page=FILES_A_PAGE,
        pages_of=lambda members: math.ceil(len(members) / FILES_A_PAGE),
        picture_of=lambda answer: visitor.files.thumbnail_url(answer.source),
        key_of=key_of,
        counted=counted,
        colours=colours(visitor),
    )


def export_table(visitor: Visitor, action: Action) -> Download:
    path = visitor.files.download("sorted.csv")
    write_table(path, _answers(visitor))
    return Download(path)


def export_zip(visitor: Visitor, action: Action) -> Download:
    answers = _answers(visitor)
    visitor.files.check_room(sum(answer.source.path.stat().st_size for answer in answers))
    path = visitor.files.download("sorted.zip")
    write_zip(path, SortedFolders(_sorting(visitor).classes), tracked(answers, len(answers), "Packing"))
    return Download(path)


def _present(visitor: Visitor) -> Sorting | None:
    sorting = visitor.state(SortState).sorting
    return sorting if sorting and sorting.sources == visitor.work.to_sort else None


def _sorting(visitor: Visitor) -> Sorting:
    if (sorting := _present(visitor)) is None:
        raise InputError("Nothing has been sorted yet.")
    return sorting
