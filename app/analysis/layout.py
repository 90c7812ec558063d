"""A flat map of examples and test items, by the similarity that the classifier goes by."""

import random

import numpy as np
import torch

from app.analysis.growth import sample
from app.analysis.study import Study, Track, untracked
from app.features.description import Description

MAX_POINTS = 600
MAX_PERPLEXITY = 30
ITERATIONS = 400

Layout = dict[Description, tuple[float, float]]  # x and y, from 0 to 1


def lay_out(study: Study, track: Track = untracked) -> Layout:
    """By t-SNE. Of a larger study, it takes MAX_POINTS items, of which up to half are mistakes."""
    from sklearn.manifold import TSNE  # a second's import, which only the map needs

    mistakes = [outcome.item for outcome in study.mistakes[: MAX_POINTS // 2]]
    items = [*mistakes, *sample(study.items, MAX_POINTS, random.Random(0))]
    points = list(dict.fromkeys(item.description for item in items))[:MAX_POINTS]
    if len(points) < 3:
        return {point: (float(index), 0.5) for index, point in enumerate(points)}
    rows = [points[start : start + 25] for start in range(0, len(points), 25)]
    similarity = torch.cat([study.classifier.similarity(some, points) for some in track(rows, len(rows), "Mapping")])
    similarity = similarity.nan_to_num(float(similarity.nanmedian()))
    distances = (similarity.max() - (similarity + similarity.T) / 2).fill_diagonal_(0).sqrt().numpy()
    perplexity = min(MAX_PERPLEXITY, max(len(points) / 4, 1.5))
    tsne = TSNE(perplexity=perplexity, metric="precomputed", init="random", max_iter=ITERATIONS, random_state=0)
    places = tsne.fit_transform(distances)
    places = (places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9)
    return {point: (x, y) for point, (x, y) in zip(points, places.tolist(), strict=True)}
