"""All that the server holds for one browser. Every handler gets its Visitor as its first argument.

    visitor.examples                    an ExampleSet: .classes, .items, .by_class(), .can_answer
    visitor.lens()                      taught those, with the visitor's settings; an InputError while there are none
    visitor.add(items)                  also remove, relabel and change: each is one step of `undo()`
    visitor.state(Kind)                 a tab's own state: one `Kind()` for each visitor, which survives a reload
    visitor.files                       scratch folders, uploads, thumbnails, previews, downloads: see `Files`

A visitor's handlers may run at the same time. The methods here are safe for that.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeVar

from ..bounds import Bounds
from ..collections.labelled import Collection
from ..errors import InputError
from ..lens import Features, Lens
from ..loading import DEFAULT_MODEL, ModelChoice, Settings
from ..media.source import Item, Source
from ..progress import tracked
from ..registry import ModelRegistry
from .example_set import ExampleSet
from .files import Files
from .messages import counted

T = TypeVar("T")
Edit = Callable[[ExampleSet], ExampleSet]

UNDO_STEPS = 20


class Visitor:
    def __init__(self, folder: Path, registry: ModelRegistry, bounds: Bounds, support: Lens | None = None) -> None:
        self.registry, self.bounds = registry, bounds
        self.files = Files(folder, bounds)
        self.examples = ExampleSet()
        self.choice = registry.usual.choice
        self.sensitivity = registry.usual.sensitivity
        self.revision = token_hex(8)  # new whenever the tabs should be drawn again
        self.seen_at = time.monotonic()
        self.jobs = 0
        self._history: deque[tuple[str, ExampleSet]] = deque(maxlen=UNDO_STEPS)
        self._lenses: dict[ModelChoice, Lens] = {}
        self._renamed: dict[str, str] = {}  # each former class name, and what took its place
        self._states: dict[type, Any] = {}
        self._lock = threading.Lock()
        self._editing = threading.RLock()
        self._learning = threading.Lock()
        if support:
            self.examples = (
                ExampleSet(classes=()).adding(support.collection.items).described(support.collection.descriptions)
            )

    def lens(self, choice: ModelChoice | None = None) -> Lens:
        """Its classifier is the same object until the examples change."""
        choice, examples = choice or self.choice, self.examples
        with self._learning:
            lens, wanted = (
                self._any_lens(choice),
                Collection(list(examples.items), descriptions=dict(examples.descriptions)),
            )
            if not (lens.classes and lens.collection == wanted):
                lens = self._lenses[choice] = lens.with_examples(wanted)
        return lens.at_sensitivity(self.sensitivity)

    def describe(self, sources: Sequence[Source]) -> Iterator[Features | InputError]:
        self.registry.load(self.choice)
        return self._any_lens(self.choice).describe(sources)

    def check(self, source: Source) -> Features:
        """Refuse a file that cannot be read."""
        (described,) = self.describe([source])
        if isinstance(described, InputError):
            raise described
        return described

    def state(self, kind: type[T]) -> T:
        with self._lock:
            if kind not in self._states:
                self._states[kind] = kind()
            return self._states[kind]

    def choose(self, choice: ModelChoice) -> None:
        """Switch model, once it has loaded and learned the examples. If it cannot, nothing changes."""
        self.registry.load(choice)
        if self.examples.can_answer:
            self.lens(choice)
        with self._lock:
            self.choice = choice
            wanted = (choice, replace(choice, model=DEFAULT_MODEL))
            self._lenses = {key: lens for key, lens in self._lenses.items() if key in wanted}
        self.touch()

    def touch(self) -> None:
        """Have the open tab refreshed when this handler next answers. Changes to the examples do so themselves."""
        self.revision = token_hex(8)

    def add(self, items: Sequence[Item], *, first: Edit | None = None) -> list[str]:
        """Describe files, with progress, and keep copies as examples. New labels become classes.

        Returns a line for each file that was left out, or is doubtful: show them. `first` is an edit to make
        before, in the same step of undo. If no file can be read, nothing changes.
        """
        start = first or (lambda examples: examples)
        before = start(self.examples)
        self.check_size(before.adding(items))
        self.files.check_room(sum(path.stat().st_size for path in {item.source.path for item in items}))
        described, problems = self._read(items, before)
        if described:
            with self._editing:
                now = {label: self.now_called(label) for label in before.classes}
                kept = [Item(self.files.keep(i.source), now.get(i.label, i.label), i.group) for i in described]
                self.change(f"adding {counted(len(kept), 'example')}", lambda old: start(old).adding(kept))
            for item in kept:
                self.files.thumbnail(item.source)
            if self.examples.can_answer:
                self.lens()
        return problems

    def remove(self, items: Sequence[Item]) -> None:
        self.change(f"removing {_called(items)}", lambda examples: examples.without(items))

    def relabel(self, items: Sequence[Item], label: str) -> None:
        moved = {item: replace(item, label=label) for item in items}
        self.change(f"moving {_called(items)} to “{label}”", lambda examples: examples.replacing(moved))

    def rename(self, label: str, name: str) -> None:
        with self._editing:
            self.change(f"renaming “{label}”", lambda examples: examples.renamed(label, name))
            followers = {old: name for old, new in self._renamed.items() if self.examples.named(new) == label}
            self._renamed |= {label: name, **followers}

    def now_called(self, label: str) -> str:
        """A class's present name. People rename one while its files are on their way, or being read."""
        return self.examples.named(label if label in self.examples.classes else self._renamed.get(label, label))

    def change(self, what: str, edit: Edit) -> None:
        """Any edit that brings no new file. `what` completes “Undo …”."""
        with self._editing:
            edited = edit(self.examples)
            self.check_size(edited)
            if edited != self.examples:
                self._history.append((what, self.examples))
                self._become(edited)

    @property
    def last_change(self) -> str | None:
        """What `undo` would take back."""
        with self._editing:
            return self._history[-1][0] if self._history else None

    def undo(self) -> None:
        with self._editing:
            if self._history:
                self._become(self._history.pop()[1])

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Count a running job, so that nobody takes all of the server's threads, or expires in the middle of one."""
        with self._lock:
            if self.jobs >= self.bounds.jobs:
                raise InputError("You have several jobs running already. Please wait for one to finish.")
            self.jobs += 1
        try:
            yield
        finally:
            with self._lock:
                self.jobs, self.seen_at = self.jobs - 1, time.monotonic()

    def _become(self, examples: ExampleSet) -> None:
        self.examples = examples
        sets = [examples, *(earlier for _, earlier in self._history)]
        self.files.keep_only(item.source for each in sets for item in each.items)
        self.touch()

    def _any_lens(self, choice: ModelChoice) -> Lens:
        if choice not in self._lenses:
            self._lenses.setdefault(choice, self.registry.lens(Settings(choice)))
        return self._lenses[choice]

    def check_size(self, examples: ExampleSet) -> None:
        self.bounds.check_size(len(examples.classes), len(examples.items))

    def _read(self, items: Sequence[Item], beside: ExampleSet) -> tuple[dict[Item, Features], list[str]]:
        """The items that can be read and are new. A cache gives one Features for equal files, which finds twins."""
        self.registry.load(self.choice)
        staying = set(beside.items)
        known = self.lens().classifier.examples if staying and self.examples.can_answer else []
        twins = {example.features: example.item for example in known if example.item in staying}
        results = self.describe([item.source for item in items])
        described, problems = {}, []
        for item, result in zip(items, tracked(results, len(items), "Reading the examples"), strict=True):
            if isinstance(result, InputError):
                problems.append(str(result))
                continue
            twin = twins.get(result)
            if twin and twin.label == beside.named(item.label):
                problems.append(f"{item.source.name}: “{twin.label}” already has this file, so it was left out")
                continue
            if twin:
                problems.append(f"{item.source.name}: the same file is under both “{twin.label}” and “{item.label}”")
            described[item], twins[result] = result, item
        return described, problems


def _called(items: Iterable[Item]) -> str:
    names = [item.source.name for item in items]
    return names[0] if len(names) == 1 else counted(len(names), "example")
