"""The board as HTML: the question on one side, and the piles on the other."""

from functools import partial

from ...media.names import NONE_OF_THESE, counted
from ..panels import render
from ..teaching import colours
from ..visitor import Visitor
from .piles import UNSORTED, Pile, Tile, checked, estimate_of, piles_of, tiles_of
from .state import ARRANGING, FIRST_ASKED, READING, Entry, SortState, awaits_second_class

FIRST_TILES, MORE_TILES = 24, 240  # of each pile
SMALLEST_GROUP = 3
CHECKS_AT_ONCE = 10


def draw(visitor: Visitor) -> str:
    state, tiles = visitor.state(SortState), tiles_of(visitor)
    piles, checks = piles_of(visitor, tiles), checked(visitor, tiles)
    groups, reading = _take_groups(state, piles), visitor.jobs.get(READING)
    by_model = sum(bool(tile.answer and not tile.label) for tile in tiles)
    is_read = reading is not None and reading.succeeded
    enough = FIRST_ASKED if reading and reading.is_running else min(FIRST_ASKED, len(tiles))
    return render(
        "sort.html",
        revision=visitor.revision,
        state=state,
        offered=visitor.offered,
        is_offered=not visitor.work.to_sort,
        reading=reading,
        is_busy=any(job.is_running for job in map(visitor.jobs.get, (READING, ARRANGING)) if job),
        arranging=visitor.jobs.get(ARRANGING),
        question=_question(state, tiles) if state.arrangement.size >= enough else None,
        classes=[pile for label, pile in piles.items() if label not in (NONE_OF_THESE, UNSORTED)],
        groups=groups,
        none_of_these=piles[NONE_OF_THESE],
        unsorted=piles[UNSORTED],
        ids=visitor.examples.ids,
        by_person=sum(bool(tile.label) for tile in tiles),
        by_model=by_model,
        is_inspected=any(tile.answer and tile.answer.inspection for tile in tiles),
        is_sorted=is_read and bool(tiles) and all(tile.verdict for tile in tiles),
        awaits_second_class=awaits_second_class(state, visitor.work),
        estimate=estimate_of(checks, by_model),
        checks_at_once=CHECKS_AT_ONCE,
        shown=partial(_shown, state),
        url=visitor.files.lazy_url,
        counted=counted,
        colours=colours(visitor),
    )


def show_more(visitor: Visitor, pile: str) -> None:
    state = visitor.state(SortState)
    state.shown[pile] = _shown(state, pile) + MORE_TILES


def _shown(state: SortState, pile: str) -> int:
    return state.shown.get(pile, FIRST_TILES)


def _take_groups(state: SortState, piles: dict[str, Pile]) -> list[list[Tile]]:
    """Alike files that fit no class leave their pile, to be offered as a new class."""
    homeless = piles[NONE_OF_THESE], piles[UNSORTED]
    tiles = {tile.entry: tile for pile in homeless for tile in pile.guessed}
    groups = [[tiles[entry] for entry in group if entry in tiles] for group in state.arrangement.groups]
    groups = [group for group in groups if len(group) >= SMALLEST_GROUP]
    taken = {tile.entry for group in groups for tile in group}
    for pile in homeless:
        pile.tiles = [tile for tile in pile.tiles if tile.entry not in taken]
    return groups


def _question(state: SortState, tiles: list[Tile]) -> Entry | None:
    """Spot checks come from the far end of the random order, from which the suggestions have not picked the hardest."""
    unlabelled = [tile.entry for tile in tiles if not tile.label and tile.entry.digest not in state.skipped]
    if state.checks_due:
        state.question = unlabelled[-1] if unlabelled else None
    elif state.question not in (open_ones := set(unlabelled)):
        state.question = next((entry for entry in state.arrangement.suggestions if entry in open_ones), None)
    return state.question
