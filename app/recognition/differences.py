"""Where a picture differs from good ones: SAML's best partners, with the worst patches deciding."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.patches import Patches
from ..networks import products
from ..progress import tracked

COMPARED = 5  # of the good pictures, the most like it: so a query costs the same however many there are
WORST_SHARE = 0.01  # of the patches make the score
DAMPING = 3.0  # a direction in which good patches vary this many times more than usual counts half
DISCOUNT = 0.5  # of the mean difference: what differs everywhere is mostly the light or the pose
SLACK = 1  # patches by which two pictures that are lined up may still be out


@dataclass(frozen=True)
class Recipe:
    """The constants that `python -m benchmarks.inspection --leave-out` chooses among."""

    tie: float = 0.5  # the weight of the best partner at the same place, against that of the best anywhere
    agreeing: int = 3  # a patch is judged by this many pictures, so that one chance likeness cannot excuse it
    deviations: float = 1.75  # by which the limit lies above the good pictures' own scores
    nudges: float = 3.25  # the limit for a lone example, in times the score of that picture when it is nudged


class GoodPictures:
    def __init__(self, pictures: Sequence[Patches], recipe: Recipe) -> None:
        self.pictures, self.recipe = pictures, recipe
        self._means = torch.stack([_mean(picture) for picture in pictures])
        spreads = (picture.features.flatten(0, 1).float() - self._means.mean(0) for picture in pictures)
        variances, directions = torch.linalg.eigh(sum(spread.T @ spread for spread in spreads))
        usual = DAMPING * variances.mean().clamp(min=1e-9)
        self._whitening = (directions * (usual / (usual + variances.clamp(min=0))).sqrt()).T.contiguous()
        self._whitened = [self._whiten(picture) for picture in pictures]

    def compare(self, query: Patches, without: int | None = None) -> np.ndarray:
        """(3, pictures, rows, columns) as `_distances` gives them, for the closest good pictures."""
        ranked = (self._means - _mean(query)).norm(dim=1).argsort(stable=True).tolist()
        own, closest = self._whiten(query), [index for index in ranked if index != without][:COMPARED]
        return np.stack([_distances(own, self._whitened[index]) for index in closest], 1)

    def left_out(self) -> list[np.ndarray]:
        """Each good picture compared with the others, if there are any."""
        count = len(self.pictures) if self.pictures[1:] else 0
        return [
            self.compare(self.pictures[index], index) for index in tracked(range(count), count, "Setting the limit")
        ]

    def heat(self, query: Patches) -> np.ndarray:
        return heat_of(self.compare(query), self.recipe)

    def _whiten(self, picture: Patches) -> Tensor:
        """Cosines are ruled by the few directions in which good patches differ anyway; a defect lies in the others."""
        whitened = products(picture.features.flatten(0, 1).float(), self._whitening)
        return F.normalize(whitened).view(picture.features.shape)


def heat_of(distances: np.ndarray, recipe: Recipe) -> np.ndarray:
    """(rows, columns) how much each patch differs, on the scale of the score."""
    anywhere, in_place, lacking = distances
    extra, missing = (
        np.sort(by_picture, 0)[: recipe.agreeing].mean(0)
        for by_picture in (anywhere + recipe.tie * (in_place - anywhere), lacking)
    )
    differences = np.maximum(extra, missing)
    return (differences - DISCOUNT * differences.mean()).clip(0)


def score_of(heat: np.ndarray) -> float:
    return float(np.sort(heat, None)[-max(1, round(WORST_SHARE * heat.size)) :].mean())


def _mean(picture: Patches) -> Tensor:
    return picture.features.mean((0, 1), dtype=torch.float32)


def _distances(query: Tensor, good: Tensor) -> np.ndarray:
    """(3, rows, columns) one less a cosine, for each patch of the query.

    To its best partner anywhere; to the best at the same place; and from what the good picture has at that place to its
    best partner nearby in the query. Only the last sees a missing hole, which is plain surface like any other.
    """
    relation = products(query.flatten(0, 1), good.flatten(0, 1)).numpy()
    own = np.argwhere(np.ones(query.shape[:2])).astype(np.float32)  # row and column
    there = _lined_up(relation, own, good.shape[1]).round().astype(int)
    anywhere = relation.max(1)
    in_place = np.take_along_axis(relation, _around(there, SLACK, good.shape), 1).max(1)
    lacking = relation[_around(own.astype(int), 2 * SLACK, query.shape), _around(there, 0, good.shape)].max(1)
    is_seen = ((there >= 0) & (there < good.shape[:2])).all(1)  # its place lies within the good picture
    cosines = np.where(is_seen, [anywhere, in_place, lacking], anywhere)
    return 1 - cosines.reshape(3, *query.shape[:2])


def _lined_up(relation: np.ndarray, places: np.ndarray, columns: int) -> np.ndarray:
    """The places in the other picture, by the shift, turn and scale that most pairs of mutual partners agree on."""
    partners = relation.argmax(1)
    mutual = relation.max(1) >= relation.max(0)[partners]
    theirs = np.stack(np.divmod(partners, columns), -1).astype(np.float32)
    if mutual.sum() < 2:
        return theirs
    move = cv2.estimateAffinePartial2D(places[mutual], theirs[mutual], ransacReprojThreshold=SLACK + 0.5)[0]
    return theirs if move is None or not np.isfinite(move).all() else places @ move[:, :2].T + move[:, 2]


def _around(places: np.ndarray, reach: int, shape: Sequence[int]) -> np.ndarray:
    """(places, neighbours) the flat indices of the patches within reach of each."""
    steps = np.indices((2 * reach + 1,) * 2).reshape(2, 1, -1) - reach
    return np.ravel_multi_index(tuple(places.T[..., None] + steps), tuple(shape[:2]), mode="clip")
