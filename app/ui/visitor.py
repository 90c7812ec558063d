"""One open project, with all that the server holds for it. Every handler gets its Visitor as its first argument.

    visitor.work, visitor.examples      what the project holds now: see app/project/work.py
    visitor.change(what, edit)          one step of the history, on disk when it returns; also `edit_examples`, `add`
    visitor.lens()                      taught the examples, with the settings; an InputError while there are none
    visitor.jobs                        long work: see `jobs`
    visitor.state(Kind)                 a tab's own state, which may be lost: one `Kind()` for each visitor
    visitor.files                       temporary folders, thumbnails, previews, downloads: see `Files`

A visitor's handlers may run at the same time. The methods here are safe for that.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from secrets import token_hex
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError
from ..lens import Features, Lens
from ..loading import DEFAULT_MODEL, ModelChoice, Settings
from ..media.names import counted
from ..media.source import Item, Source
from ..progress import Stopped, report, tracked
from ..project.example_set import ExampleSet, content_of
from ..project.project import Project
from ..project.projects import Projects
from ..project.work import Asked, Work
from ..registry import ModelRegistry
from .files import Files
from .jobs import Job, Jobs

T = TypeVar("T")
Edit = Callable[[Work], Work]

REDRAW_SECONDS = 0.7
GLANCE_SECONDS = 0.1


class Outdated(Exception):
    """The drawing under way is of an older state, and a newer one follows."""


class OfferedFolder(NamedTuple):
    """Files to sort that were named when the server was started. They are read where they lie."""

    name: str = ""
    sources: tuple[Source, ...] = ()


class Visitor:
    def __init__(
        self, project: Project, files: Files, registry: ModelRegistry, projects: Projects | None = None
    ) -> None:
        """`projects` are the person's others; None where the work is forgotten once they have gone."""
        self.project, self.files, self.registry, self.projects = project, files, registry, projects
        self.offered = OfferedFolder()
        self.jobs, self.seen_at = Jobs(files.bounds.jobs), time.monotonic()
        self._touched, self._is_closed = token_hex(4), False
        self._lenses: dict[ModelChoice, Lens] = {}
        self._states: dict[type, Any] = {}
        self._learning = threading.Lock()

    @property
    def work(self) -> Work:
        return self.project.now.work

    @property
    def examples(self) -> ExampleSet:
        return self.work.examples

    @property
    def asked(self) -> Asked:
        return self.project.now.asked

    @property
    def settings(self) -> Settings:
        return self._settings_of(self.work)

    @property
    def basis(self) -> object:
        return self._basis_of(self.work)

    @property
    def revision(self) -> str:
        """New whenever the tabs should be drawn again."""
        return self.project.now.revision + self._touched

    def touch(self) -> None:
        """Have the open tab drawn again. A change to the project does so itself."""
        self._touched = token_hex(4)

    def state(self, kind: type[T]) -> T:
        return self._states.get(kind) or self._states.setdefault(kind, kind())

    def replace_state(self, state: T) -> T:
        """A job that still writes to the old one can do no harm."""
        self._states[type(state)] = state
        return state

    def follow(self, job: Job[Any]) -> Iterator[None]:
        """Yields now and then until the job ends, so that its progress can be drawn."""
        revision, drawn_at = self.revision, time.monotonic()
        while not job.wait(GLANCE_SECONDS):
            report("")  # the job has a bar of its own
            if self.revision != revision:
                raise Outdated
            if time.monotonic() - drawn_at > REDRAW_SECONDS:
                yield
                drawn_at = time.monotonic()

    def result_of(self, job: Job[T]) -> T:
        self.wait_for(job)
        assert job.result is not None
        return job.result

    def wait_for(self, job: Job[Any]) -> None:
        """If it fails or is stopped, so is the caller."""
        while not job.wait(GLANCE_SECONDS):
            report("")
        if not job.succeeded:
            raise InputError(job.problem) if job.problem else Stopped()

    def close(self) -> None:
        """Its jobs stop, and can change the project no more."""
        self._is_closed = True
        self.jobs.close()
        self.files.delete()

    def lens(self, choice: ModelChoice | None = None, work: Work | None = None) -> Lens:
        """Its classifier is the same object until the examples change."""
        work = work or self.work
        settings, wanted = self._settings_of(work), work.examples.collection
        choice = choice or settings.choice
        with self._turn_to_learn():
            lens = self.untaught_lens(choice)
            if not (lens.classes and lens.collection == wanted):
                lens = self._lenses[choice] = lens.with_examples(wanted)
            in_use = {choice, settings.choice, replace(settings.choice, model=DEFAULT_MODEL)}
            self._lenses = {other: kept for other, kept in self._lenses.copy().items() if other in in_use}
        return lens.with_settings(replace(settings, choice=choice))

    def job(self, key: str, subject: object, task: Callable[[Lens], T]) -> Job[T]:
        """The job that does `task` with the present examples and model. Its basis is `self.basis` and the `subject`."""
        work = self.work
        return self.jobs.ensure(key, (self._basis_of(work), subject), lambda: task(self.lens(work=work)))

    def untaught_lens(self, choice: ModelChoice | None = None) -> Lens:
        """For work that needs no examples. It may have learned earlier ones."""
        choice = choice or self.settings.choice
        return self._lenses.get(choice) or self._lenses.setdefault(choice, self.registry.lens(Settings(choice)))

    def read(self, sources: Sequence[Source], what: str) -> tuple[dict[Source, Features], list[str]]:
        """The features of the files that can be read, and a line for each of the others."""
        self.registry.load(self.settings.choice)
        results = self.untaught_lens().describe(sources)
        read, problems = {}, []
        for source, result in zip(sources, tracked(results, len(sources), what) if what else results, strict=True):
            if isinstance(result, InputError):
                problems.append(str(result))
            else:
                read[source] = result
        return read, problems

    def check(self, source: Source) -> Features:
        """Refuse a file that cannot be read."""
        read, problems = self.read([source], "")
        if problems:
            raise InputError(problems[0])
        return read[source]

    @contextmanager
    def keeping(self, sources: Sequence[Source]) -> Iterator[list[Source]]:
        """The project's copies of these files, for a change inside the block to refer to."""
        outside = {source.path for source in sources if source.path.parent != self.project.files.folder}
        self.files.check_room(
            sum(path.stat().st_size for path in outside if not path.is_relative_to(self.files.folder))
        )
        with self.project.files.copying(sources) as kept:
            yield kept

    def change(self, what: str, edit: Edit) -> bool:
        """Whether anything changed. `what` completes “Undo …”."""

        def within_bounds(old: Work) -> Work:
            if self._is_closed:
                raise Stopped
            new = edit(old)
            if len(new.examples.ids) > len(old.examples.ids) or len(new.examples.items) > len(old.examples.items):
                self.check_size(new.examples)
            return new

        return self.project.change(what, within_bounds)

    def edit_examples(self, what: str, edit: Callable[[ExampleSet], ExampleSet]) -> bool:
        return self.change(what, lambda work: replace(work, examples=edit(work.examples)))

    def ask(self, **changes: Any) -> None:
        """Change fields of `asked`, keeping any new file."""
        files = {name: value for name, value in changes.items() if isinstance(value, Source)}
        with self.keeping(list(files.values())) as kept:
            if self._is_closed:
                raise Stopped
            self.project.ask(**changes | dict(zip(files, kept, strict=True)))

    def add(
        self, items: Sequence[Item], *, first: Edit | None = None, into: str | None = None, what: str = ""
    ) -> list[str]:
        """Read files, and keep copies as examples. New labels become classes; `into` is a class's id to use instead.

        Returns a line for each file that was left out, or is doubtful: show them. `first` is an edit to make before,
        in the same step. If no file can be read, nothing changes.
        """
        start = first or (lambda work: work)
        self.check_size(start(self.work).examples.adding(items))
        read, problems = self.read([item.source for item in items], "Reading the examples")
        readable = [item for item in items if item.source in read]
        if not readable:
            return problems
        with self.keeping([item.source for item in readable]) as kept:

            def edit(work: Work) -> Work:
                work = start(work)
                label = work.examples.label_of(into) if into else None
                new = [
                    Item(source, label or item.label, item.group) for item, source in zip(readable, kept, strict=True)
                ]
                return replace(work, examples=work.examples.adding(_without_twins(new, work.examples, problems)))

            self.change(what or f"adding {counted(len(kept), 'example')}", edit)
        if self.examples.can_answer:
            self.lens()  # now, while their features are at hand
        return problems

    def check_size(self, examples: ExampleSet) -> None:
        self.files.bounds.check_size(len(examples.classes), len(examples.items))

    def _settings_of(self, work: Work) -> Settings:
        return self.registry.restoring(self.registry.usual, work.settings, lambda _: None)

    def _basis_of(self, work: Work) -> object:
        """All that a probability or a familiarity depends on, besides the query."""
        return work.examples.items, work.examples.descriptions, replace(self._settings_of(work), sensitivity=0)

    @contextmanager
    def _turn_to_learn(self) -> Iterator[None]:
        while not self._learning.acquire(timeout=GLANCE_SECONDS):
            report("")  # so that it can be stopped meanwhile
        try:
            yield
        finally:
            self._learning.release()


def _without_twins(new: Sequence[Item], examples: ExampleSet, problems: list[str]) -> Iterator[Item]:
    """A file that its class has already is left out, and one that another class has is pointed out."""
    labels: dict[Source, list[str]] = {}
    for item in examples.items:
        labels.setdefault(content_of(item.source), []).append(item.label)
    spellings = {name: examples.named(name) for name in {item.label for item in new}}
    for item in new:
        name, label, under = item.source.name, spellings[item.label], labels.setdefault(content_of(item.source), [])
        if label in under:
            problems.append(f"{name}: “{label}” already has this file, so it was left out")
            continue
        if under:
            problems.append(f"{name}: the same file is under both “{under[0]}” and “{label}”")
        under.append(label)
        yield item
