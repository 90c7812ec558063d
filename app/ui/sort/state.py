"""What the tab has worked out of the folder: one job reads its files, and another arranges those read so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ...errors import InputError
from ...lens import Answer, Features, Lens, shuffled
from ...loading import ModelChoice
from ...media.source import Source, content_hash
from ...progress import tracked
from ...project.example_set import key_of
from ...project.work import Work
from ..jobs import Job
from ..visitor import Visitor

READING, ARRANGING = "reading", "arranging"
FIRST_SHOWN = 25  # files; the board is drawn again each time that their number has doubled
FIRST_ASKED = 200  # so many files say what is typical of a folder
SUGGESTIONS = 8


@dataclass(frozen=True, eq=False)
class Entry:
    source: Source
    features: Features
    digest: str  # of its bytes: a label holds for every copy, under any name
    key: str  # what the page calls it


@dataclass(frozen=True)
class Arrangement:
    size: int = 0  # the files that had been read
    answers: dict[str, Answer] = field(default_factory=dict)  # by digest; none until there are classes to sort into
    suggestions: list[Entry] = field(default_factory=list)
    groups: list[list[Entry]] = field(default_factory=list)  # of files that fit no class, each led by its most typical


@dataclass
class SortState:
    sources: tuple[Source, ...] = ()
    choice: ModelChoice | None = None
    entries: tuple[Entry, ...] = ()  # those read so far, in random order
    problems: list[str] = field(default_factory=list)
    arrangement: Arrangement = field(default_factory=Arrangement)  # the latest to be finished
    lens: Lens | None = None  # that made it
    question: Entry | None = None  # it stays until it is answered, however the piles change
    skipped: set[str] = field(default_factory=set)  # digests
    checks_due: int = 0
    wants_one_class: bool = False
    shown: dict[str, int] = field(default_factory=dict)  # how many of a pile's files, where more were asked for
    chosen: Entry | None = None  # to be explained


def arranging(visitor: Visitor) -> Job[None] | None:
    """Started if need be, as is the reading."""
    state, work, choice = visitor.state(SortState), visitor.work, visitor.settings.choice
    sources = work.to_sort or visitor.offered.sources
    if (state.sources, state.choice) != (sources, choice):
        visitor.jobs.drop(READING, ARRANGING)
        state = visitor.replace_state(SortState(sources, choice))
    if not sources:
        return None
    visitor.jobs.ensure(READING, None, partial(_read, visitor, state), then=visitor.touch)
    if not (entries := state.entries):
        return None
    subject = entries, work.placed, frozenset(state.skipped), state.wants_one_class, visitor.settings.sensitivity
    return visitor.jobs.ensure(ARRANGING, (visitor.basis, subject), partial(_arrange, visitor, state, work, entries))


def _read(visitor: Visitor, state: SortState) -> None:
    sources, entries, state.problems = shuffled(state.sources), [], []
    try:
        visitor.registry.load(visitor.settings.choice)
        described = tracked(visitor.untaught_lens().describe(sources), len(sources), "Reading the files")
        for source, features in zip(sources, described, strict=True):
            if isinstance(features, InputError):
                state.problems.append(str(features))
                continue
            is_kept = source.path.parent == visitor.project.files.folder
            digest = source.path.name if is_kept else content_hash(source.path, name=source.name)
            entries.append(Entry(source, features, digest, key_of(source)))
            if len(entries) >= max(FIRST_SHOWN, 2 * len(state.entries)):
                state.entries = tuple(entries)
                visitor.touch()
    finally:
        state.entries = max(state.entries, tuple(entries), key=len)


def _arrange(visitor: Visitor, state: SortState, work: Work, entries: tuple[Entry, ...]) -> None:
    """Finding long clips' best stretches can take minutes, so the piles come first with every clip judged whole."""
    files, labels = {entry.digest: entry for entry in entries}, work.labels()
    lens = visitor.lens(work=work) if work.examples.can_answer else visitor.untaught_lens().without_examples()
    state.lens = lens = lens.remembering(state.lens)
    sorts = bool(lens.classes) and not awaits_second_class(state, work)

    def answers_of(chosen: Sequence[Entry], *, whole: bool) -> dict[str, Answer]:
        said = lens.answer_all([(entry.source, entry.features) for entry in chosen], whole=whole)
        return {entry.digest: answer for entry, answer in zip(chosen, said, strict=True)}

    answers = answers_of(list(files.values()), whole=True) if sorts else {}
    rest = [entry for digest, entry in files.items() if digest not in labels and digest not in state.skipped]
    choice = lens.choose([e.features for e in rest], [answers[e.digest] for e in rest if answers], SUGGESTIONS)
    groups = [[rest[place] for place in group] for group in choice.groups]
    state.arrangement = Arrangement(len(entries), answers, [rest[place] for place in choice.order], groups)
    if sorts and (clips := [entry for entry in files.values() if entry.features.is_clip]):
        visitor.touch()
        state.arrangement = replace(state.arrangement, answers=answers | answers_of(clips, whole=False))


def awaits_second_class(state: SortState, work: Work) -> bool:
    """The first name that is given to a folder's files is seldom meant to be the only one."""
    items, digests = work.examples.items, {entry.digest for entry in state.entries}
    is_from_folder = all(item.source.path.name in digests for item in items)
    return len({item.label for item in items}) == 1 and is_from_folder and not state.wants_one_class


def entries_of(visitor: Visitor, keys: str) -> list[Entry]:
    """`keys` are separated by spaces."""
    by_key = {entry.key: entry for entry in visitor.state(SortState).entries}
    if not (keys.split() and by_key.keys() >= set(keys.split())):
        raise InputError("Those files are no longer in the folder that is being sorted.")
    return [by_key[key] for key in keys.split()]


def entry_of(visitor: Visitor, key: str) -> Entry:
    return entries_of(visitor, key)[0]
