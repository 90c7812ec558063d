"""Where each file stands: in the class that a person gave it, or else where the model puts it."""

import hashlib
from dataclasses import dataclass, field

from ...analysis.spot_checks import Estimate
from ...lens import Answer
from ...media.names import NONE_OF_THESE, is_none_of_these
from ...project.example_set import FIRST_CLASSES
from ...project.work import CHECKED
from ..visitor import Visitor
from .state import Entry, SortState

UNSORTED = ""  # no class has this name


@dataclass(frozen=True)
class Tile:
    entry: Entry
    answer: Answer | None  # the model's
    label: str | None  # a person's

    @property
    def verdict(self) -> str:
        if self.label:
            return NONE_OF_THESE if is_none_of_these(self.label) else self.label
        return self.answer.verdict if self.answer else UNSORTED


@dataclass
class Pile:
    label: str
    tiles: list[Tile] = field(default_factory=list)  # the model's, the least certain first; then the person's

    @property
    def guessed(self) -> list[Tile]:
        return [tile for tile in self.tiles if not tile.label]

    @property
    def version(self) -> str:
        """Differs once the model has put other files in it."""
        return hashlib.sha256(" ".join(sorted(tile.entry.key for tile in self.guessed)).encode()).hexdigest()[:16]


def tiles_of(visitor: Visitor) -> list[Tile]:
    state, labels, sensitivity = visitor.state(SortState), visitor.work.labels(), visitor.settings.sensitivity
    classes = set(visitor.examples.classes)  # an answer from before the latest change may name another
    answers = {digest: a for digest, a in state.arrangement.answers.items() if a.label in classes}
    return [
        Tile(entry, (a := answers.get(entry.digest)) and a.at_sensitivity(sensitivity), labels.get(entry.digest))
        for entry in state.entries
    ]


def piles_of(visitor: Visitor, tiles: list[Tile]) -> dict[str, Pile]:
    """Each class, then "none of these", then what is not sorted. The page's empty first classes are left out."""
    classes = [label for label in visitor.examples.classes if not is_none_of_these(label)]
    piles = {label: Pile(label) for label in (*classes, NONE_OF_THESE, UNSORTED)}
    for tile in sorted(tiles, key=lambda tile: (bool(tile.label), tile.answer.certainty if tile.answer else 0)):
        piles[tile.verdict].tiles.append(tile)
    taught = {item.label for item in visitor.examples.items}
    return {label: pile for label, pile in piles.items() if pile.tiles or label in taught or label not in FIRST_CLASSES}


def checked(visitor: Visitor, tiles: list[Tile]) -> list[Tile]:
    """The spot checks, but for any that have become examples since."""
    examples, placed = {item.source.path.name for item in visitor.examples.items}, visitor.work.placed
    labelled = {tile.entry.digest: tile for tile in tiles if tile.label and tile.answer}
    return [tile for digest, tile in labelled.items() if digest not in examples and placed[digest].how == CHECKED]


def estimate_of(checks: list[Tile], guessed: int) -> Estimate | None:
    rights = [tile.answer is not None and tile.answer.verdict == tile.verdict for tile in checks]
    return Estimate.of(rights, guessed) if rights and guessed else None
