"""A person's labels: answers, moves, confirmations and spot checks. Each is one step of the history."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ...media.names import counted
from ...media.source import Item
from ...project.work import CHECKED, CONFIRMED, LABELLED, Work
from ..messages import inform
from ..page import ActionHandler
from ..panels import Action
from ..teaching import rename
from ..visitor import Visitor
from .board import CHECKS_AT_ONCE
from .piles import checked, piles_of, tiles_of
from .state import Entry, SortState, entries_of, entry_of

MOST_TAUGHT = 5  # of the files of one move: each example costs a comparison with every file


def label_files(visitor: Visitor, action: Action) -> None:
    """They become examples too, unless they answer a spot check, which the model must not have seen."""
    state, entries = visitor.state(SortState), entries_of(visitor, action.text("keys"))
    label = visitor.examples.named(action.text("value"))
    if action.fields.get("check") and entries == [state.question]:
        visitor.change(
            f"checking {entries[0].source.name}", lambda work: work.placing(_digests(entries), label, CHECKED)
        )
        state.checks_due = max(0, state.checks_due - 1)
    else:
        _move(visitor, entries, label)
    visitor.touch()


def _move(visitor: Visitor, entries: Sequence[Entry], label: str) -> None:
    examples = {item.source.path.name for item in visitor.examples.items}
    room = min(MOST_TAUGHT, visitor.files.bounds.examples - len(visitor.examples.items))
    with visitor.keeping([entry.source for entry in entries if entry.digest not in examples][:room]) as kept:

        def edit(work: Work) -> Work:
            work = work.placing(_digests(entries), label, LABELLED)
            return replace(work, examples=work.examples.adding(Item(source, label) for source in kept))

        what = entries[0].source.name if len(entries) == 1 else counted(len(entries), "file")
        visitor.change(f"labelling {what} as “{label}”", edit)


def confirm(visitor: Visitor, action: Action) -> None:
    """Spot checks that the model puts in this pile stand for its files, so they leave the estimate with them."""
    tiles = tiles_of(visitor)
    pile = piles_of(visitor, tiles).get(action.text("pile"))
    if not (pile and pile.label and pile.version == action.text("version")):
        raise InputError("That pile has changed since it was drawn. Look again, and then confirm it.")
    checks = [tile for tile in checked(visitor, tiles) if tile.answer and tile.answer.verdict == pile.label]

    def edit(work: Work) -> Work:
        for tile in checks:
            work = work.placing([tile.entry.digest], tile.verdict, LABELLED)
        return work.placing(_digests([tile.entry for tile in pile.guessed]), pile.label, CONFIRMED)

    files = counted(len(pile.guessed), "file")
    if visitor.change(f"confirming {files} as “{pile.label}”", edit):
        inform(f"{files} confirmed as “{pile.label}”.")


def _digests(entries: Sequence[Entry]) -> list[str]:
    return [entry.digest for entry in entries]


def skip(visitor: Visitor, action: Action) -> None:
    visitor.state(SortState).skipped.add(entry_of(visitor, action.text("question")).digest)
    visitor.touch()


def _set(visitor: Visitor, **changes: object) -> None:
    vars(visitor.state(SortState)).update(changes, question=None)
    visitor.touch()


ACTIONS: dict[str, ActionHandler] = {
    "label": label_files,
    "confirm": confirm,
    "skip": skip,
    "rename": lambda visitor, action: rename(visitor, action.text("class"), action.text("value")),
    "check": lambda visitor, _: _set(visitor, checks_due=CHECKS_AT_ONCE),
    "stop-checking": lambda visitor, _: _set(visitor, checks_due=0),
    "one-class": lambda visitor, _: _set(visitor, wants_one_class=True),
}
