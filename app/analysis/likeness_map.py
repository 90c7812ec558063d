"""A flat map of examples and test items, by the similarity that the classifier goes by."""

import random

import numpy as np
import torch

from ..features.features import Features
from ..progress import tracked
from .growth import sample
from .study import Study

MAX_POINTS = 600
MAX_PERPLEXITY = 30
MAX_EXAGGERATION = 12
ITERATIONS = 400

LikenessMap = dict[Features, tuple[float, float]]  # x and y, from 0 to 1


def lay_out(study: Study) -> LikenessMap:
    """By t-SNE. Of a larger study, it takes MAX_POINTS items, of which up to half are mistakes."""
    mistakes = [outcome.item for outcome in study.mistakes[: MAX_POINTS // 2]]
    items = [*mistakes, *sample(study.items, MAX_POINTS, random.Random(0))]
    points = list(dict.fromkeys(item.features for item in items))[:MAX_POINTS]
    if len(points) < 3:
        return {point: (float(index), 0.5) for index, point in enumerate(points)}
    rows = [points[start : start + 25] for start in range(0, len(points), 25)]
    similarity = torch.cat([study.classifier.similarity(some, points) for some in tracked(rows, len(rows), "Mapping")])
    similarity = similarity.nan_to_num(float(similarity.nanmedian()))
    distances = (similarity.max() - (similarity + similarity.T) / 2).fill_diagonal_(0).sqrt().numpy()
    places = _embed(distances)
    places = (places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9)
    return {point: (x, y) for point, (x, y) in zip(points, places.tolist(), strict=True)}


def _embed(distances: np.ndarray) -> np.ndarray:
    """(points, 2). The usual step and exaggeration throw a few points about, so both shrink with their number."""
    from sklearn.manifold import TSNE  # a second's import, which only the map needs

    count = len(distances)
    start = np.linalg.svd(distances - distances.mean(0))[0][:, :2]  # the principal axes keep the far groups in order
    return TSNE(
        perplexity=float(np.clip(count / 4, 1.5, MAX_PERPLEXITY)),
        early_exaggeration=float(np.clip(count / 20, 1, MAX_EXAGGERATION)),
        learning_rate=count / MAX_EXAGGERATION,
        max_iter=ITERATIONS,
        metric="precomputed",
        init=start * 1e-2,
    ).fit_transform(distances)
