"""Any changes, followed by as many Undos, restore the project: in memory, and for a server that opens it anew."""

import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from app.media.source import Item, Source
from app.project.project import Project
from app.project.work import CONFIRMED, sources_in

CONTENTS = st.sampled_from([b"a", b"b", b"c", b"d", b"e"])
NAMES = st.sampled_from(["oak", "Oak", "érable", "<b>", "none of these", "Class 1"])
PLACES = st.integers(0, 9)


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.project = Project(self.folder / "project", name="Test")
        self.past, self.future = [("", self.project.now.work)], []

    def teardown(self):
        for what, work in zip(reversed([what for what, _ in self.past[1:]]), reversed(self.past[:-1]), strict=True):
            assert self.project.undo() == what
            self.check(work[1])
        assert self.project.undo() is None
        self.project.files.close()
        self.temporary.cleanup()

    def change(self, edit, content=b""):
        (given := self.folder / "given").write_bytes(content)
        what, before = f"step {len(self.past)}", self.project.now.work
        with self.project.files.copying([Source(given, f"{content.decode()}.jpg")]) as (kept,):
            changed = self.project.change(what, lambda work: edit(work, kept))
        assert changed == (self.project.now.work != before)
        if changed:
            self.past, self.future = [*self.past, (what, self.project.now.work)], []

    def edit_examples(self, edit, content=b""):
        self.change(lambda work, kept: replace(work, examples=edit(work.examples, kept)), content)

    def pick(self, things, place):
        return things[place % len(things)]

    @rule(content=CONTENTS, label=NAMES)
    def add(self, content, label):
        self.edit_examples(lambda examples, kept: examples.adding([Item(kept, label, "a group")]), content)

    @rule(content=CONTENTS, label=NAMES)
    def correct(self, content, label):
        self.edit_examples(lambda examples, kept: examples.teaching(Item(kept, label)), content)

    @precondition(lambda self: self.project.now.work.examples.items)
    @rule(place=PLACES, end=st.floats(0.1, 9))
    def trim(self, place, end):
        item = self.pick(self.project.now.work.examples.items, place)
        trimmed = replace(item, source=replace(item.source, trim=(0, end), rectangle=(0, 0.25, 1, 0.5)))
        self.edit_examples(lambda examples, _: examples.replacing({item: trimmed}))

    @precondition(lambda self: self.project.now.work.examples.classes)
    @rule(place=PLACES, name=NAMES | st.none())
    def rename_or_remove_a_class(self, place, name):
        label = self.pick(self.project.now.work.examples.classes, place)
        if name:
            self.change(lambda work, _: work.renamed(label, name))
        else:
            self.edit_examples(lambda examples, _: examples.without_class(label))

    @rule(content=CONTENTS, label=NAMES, part=st.sampled_from(["tests", "to_sort", "recording"]))
    def open_in_another_tab(self, content, label, part):
        def edit(work, kept):
            return replace(work, **{part: {"tests": (Item(kept, label),), "to_sort": (kept,), "recording": kept}[part]})

        self.change(edit, content)

    @rule(digests=st.lists(st.sampled_from("xyz"), min_size=1), label=NAMES)
    def sort_by_hand(self, digests, label):
        self.change(lambda work, _: work.placing(digests, label, CONFIRMED))

    @rule(sensitivity=st.floats(0, 1))
    def set_sensitivity(self, sensitivity):
        self.change(lambda work, _: replace(work, settings={"sensitivity": sensitivity}))

    @precondition(lambda self: len(self.past) > 1)
    @rule()
    def undo(self):
        self.future.append(self.past.pop())
        assert self.project.undo() == self.future[-1][0]

    @precondition(lambda self: self.future)
    @rule()
    def redo(self):
        self.past.append(self.future.pop())
        assert self.project.redo() == self.past[-1][0]

    @rule()
    def restart(self):
        self.project.files.close()
        self.project = Project(self.project.folder)

    @invariant()
    def holds_the_latest(self):
        self.check(self.past[-1][1])

    def check(self, expected):
        work = self.project.now.work
        assert work == expected and work.examples.classes == expected.examples.classes
        for source in sources_in(tuple(vars(work).values())):
            assert f"{source.path.read_text()}.jpg" == source.name


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=25, stateful_step_count=20, deadline=None, derandomize=True, database=None)
