"""Whether the background alone gives the classes away."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import bdtrc

from ..recognition.evidence import paint
from ..recognition.method import Example
from .episodes import by_class
from .fingerprints import SIDE, Fingerprints
from .growth import sample

EDGE_SHARE = 3 / 16  # of the width and the height, on each side
TELLING = 0.5  # of the way from chance to every answer right
SIGNIFICANCE = 0.01
SUBJECT_AT_EDGE = 0.8  # the edges' share of the attention, against their share of the area
PAIRS_SHOWN = 6
MAX_ASKED = 500  # examples: enough to tell the accuracy


@dataclass(frozen=True)
class Shortcut:
    accuracy: float  # of giving each example the class of the one whose edges are most like its own
    chance: float
    pairs: list[tuple[Example, Example]]  # of one class and one background

    @property
    def sentence(self) -> str:
        return (
            f"The background alone separates the classes: from nothing but the blurred edges of the pictures, "
            f"{self.accuracy:.0%} of the examples are recognised, against {self.chance:.0%} by chance. "
            "The model may be going by the place. Record each class in several places, or all in the same one."
        )


def find_shortcut(examples: Sequence[Example], fingerprints: Fingerprints) -> Shortcut | None:
    """Give it each picture once: a copy shares its original's background."""
    classes = [members for members in by_class(examples).values() if len(members) > 1]
    examples = [example for members in classes for example in members]
    if len(classes) < 2 or np.median([edge_attention(example) for example in examples]) > SUBJECT_AT_EDGE:
        return None
    edge = _edge(SIDE, SIDE)[::2, ::2]
    levels = np.stack([fingerprints.still(example.item.source)[::2, ::2][edge].ravel() for example in examples])
    vectors = torch.from_numpy(np.log(levels + 4))  # so that dark scenes differ as much as bright ones
    asked = torch.tensor(sample(range(len(examples)), MAX_ASKED, random.Random(0)))
    nearest = torch.cdist(vectors[asked], vectors, p=1).scatter_(1, asked[:, None], torch.inf).min(1)
    pairs = [(examples[asked[i]], examples[nearest.indices[i]]) for i in nearest.values.argsort().tolist()]
    hits = [(one, other) for one, other in pairs if one.label == other.label]
    count, all_pairs = len(asked), len(examples) * (len(examples) - 1)
    accuracy, chance = len(hits) / count, sum(len(c) * (len(c) - 1) for c in classes) / all_pairs
    if accuracy < chance + TELLING * (1 - chance) or bdtrc(len(hits) - 1, count, chance) > SIGNIFICANCE:
        return None
    closest_of_each = {pair[0].label: pair for pair in reversed(hits)}
    return Shortcut(accuracy, chance, list(closest_of_each.values())[:PAIRS_SHOWN])


def edge_attention(example: Example) -> float:
    """Near 1 for a texture or a full shelf, whose edges are no background. A clip's subject is what moves."""
    picture = example.features.picture
    if picture is None or example.features.is_clip:
        return 0.0
    attention = paint(picture, picture.attention)[0]
    edge = _edge(*attention.shape)
    return float(attention[edge].sum() / edge.mean())


def _edge(rows: int, columns: int) -> np.ndarray:
    top, left = (max(round(EDGE_SHARE * side), 1) for side in (rows, columns))
    edge = np.ones((rows, columns), bool)
    edge[top:-top, left:-left] = False
    return edge
