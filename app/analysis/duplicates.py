"""Copies, found by their pixels, and near duplicates, found by the classifier's own similarity."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import torch
import torch.nn.functional as F

from ..recognition.method import Example
from .fingerprints import Fingerprints
from .study import HeldOut, Study

PARTNERS = 4  # the closest files that each is checked against
ROWS_AT_ONCE = 1024
CANDIDATE_CORRELATION = 0.8
SLACK_SECONDS = 0.2  # between the lengths of two copies: a frame or two, at a low frame rate
NEAR_GAP = 0.2  # of the gap between unrelated files
NEAR_NEIGHBOUR_GAP = 0.5  # of the usual gap between an item and its closest example

WITHIN, ACROSS, LEAK = "within a class", "across classes", "between examples and test items"


@dataclass(frozen=True)
class Duplicate:
    first: Example
    second: Example
    copy: bool  # the same picture or clip, perhaps resized or re-encoded; otherwise only nearly the same

    @property
    def agree(self) -> bool:
        return self.first.label == self.second.label

    @property
    def kind(self) -> str:
        if isinstance(self.first, HeldOut) != isinstance(self.second, HeldOut):
            return LEAK
        return WITHIN if self.agree else ACROSS

    @property
    def sentence(self) -> str:
        alike = "are copies of each other" if self.copy else "are nearly the same"
        who = "An example and a test item" if self.kind == LEAK else "These two"
        if not self.agree:
            return f"{who} {alike}, yet one is labelled “{self.first.label}” and the other “{self.second.label}”."
        if self.kind == LEAK:
            return f"{who} {alike}, which inflates the accuracy."
        if isinstance(self.first, HeldOut):
            return f"Two test items {alike}, so one case counts twice."
        return f"{who} {alike}. Each gives the other away when it is left out, which inflates that accuracy."


def find_duplicates(study: Study, fingerprints: Fingerprints) -> list[Duplicate]:
    items = study.items
    copies = set(_copies(items, fingerprints))
    near = set(_near_pairs(study)) - copies
    return [Duplicate(items[a], items[b], (a, b) in copies) for a, b in [*sorted(copies), *sorted(near)]]


def _lookalikes(items: list[Example], fingerprints: Fingerprints) -> Iterator[tuple[int, int]]:
    """Pairs of indices, the lower first, whose middle frames are much alike."""
    stills = torch.from_numpy(np.stack([fingerprints.still(item.item.source)[::2, ::2] for item in items])).flatten(
        1, 2
    )
    vectors = F.normalize((stills - stills.mean(1, keepdim=True)).flatten(1))
    for start in range(0, len(items), ROWS_AT_ONCE):
        best = (vectors[start : start + ROWS_AT_ONCE] @ vectors.T).topk(min(PARTNERS + 1, len(items)))
        for row, rank in (best.values > CANDIDATE_CORRELATION).nonzero().tolist():
            one, other = start + row, int(best.indices[row, rank])
            if one != other:
                yield min(one, other), max(one, other)


def _copies(items: list[Example], fingerprints: Fingerprints) -> Iterator[tuple[int, int]]:
    clips = {}
    for a, b in sorted(set(_lookalikes(items, fingerprints))):
        ours, theirs, sources = items[a].features, items[b].features, (items[a].item.source, items[b].item.source)
        if ours is theirs or (not ours.is_clip and not theirs.is_clip and fingerprints.same_images(*sources)):
            yield a, b
        elif ours.is_clip and theirs.is_clip and abs(ours.duration_seconds - theirs.duration_seconds) < SLACK_SECONDS:
            clips[a, b] = sources
    yield from compress(clips, fingerprints.same_clips(list(clips.values())))


def _near_pairs(study: Study) -> Iterator[tuple[int, int]]:
    """Each item with its closest example, where they are far closer than anything else in the set is."""
    near = study.neighbours
    limit = min(NEAR_GAP * near.usual_gap.nanmedian(), NEAR_NEIGHBOUR_GAP * near.least_gap.median())
    # A trained matcher may put other files above a file itself; then it can name none.
    for item in (near.least_gap.abs() < limit).nonzero().flatten().tolist():
        example = int(near.closest[item])
        yield min(item, example), max(item, example)
