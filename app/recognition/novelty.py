"""The regions of a query that match no example: where a part differs from all the good ones."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.features import Features, Regions
from ..media.names import is_none_of_these
from .method import Classifier

CLOSEST_EXAMPLES = 20
USUAL_SHARE = 0.8  # of the examples' own regions match better than the point where the map starts to glow
LONE_USUAL_COSINE = 0.55  # that point, where one example cannot show how much its kind varies
FULL_GLOW = 0.15  # the map is brightest at a cosine this much lower


def unmatched_regions(classifier: Classifier, query: Features, *, moving: bool) -> np.ndarray:
    """(frames, rows, columns) from 0 to 1, over the subject's frames or the whole picture.

    A region glows when its best partner in any example is worse than those that the examples find in each other.
    """

    def regions_of(features: Features) -> Regions | None:
        return features.subject if moving else features.picture

    own = regions_of(query)
    assert own
    ranked = classifier.similarity([query], classifier.support)[0].nan_to_num(-torch.inf).argsort(descending=True)
    examples = (classifier.examples[index] for index in ranked.tolist())
    region_sets = [regions for e in examples if not is_none_of_these(e.label) and (regions := regions_of(e.features))]
    if not region_sets:
        return (own.owner >= 0).float().numpy()
    region_sets = region_sets[:CLOSEST_EXAMPLES]
    glow = (_distances(own, region_sets) - _usual_distance(region_sets)) / FULL_GLOW
    return torch.cat([glow.clamp(0, 1), torch.zeros(1)])[own.owner].numpy()  # -1, a patch with no region, takes the 0


def _distances(regions: Regions, others: Sequence[Regions]) -> Tensor:
    """(regions,) one less the cosine with each region's best partner."""
    partners = torch.cat([other.features for other in others])
    return 1 - (F.normalize(regions.features.float()) @ F.normalize(partners.float()).T).amax(1)


def _usual_distance(region_sets: Sequence[Regions]) -> float:
    if len(region_sets) == 1:
        return 1 - LONE_USUAL_COSINE
    left_out = [
        _distances(regions, [other for other in region_sets if other is not regions] or [regions])
        for regions in region_sets
    ]
    return float(torch.cat(left_out).quantile(USUAL_SHARE))
