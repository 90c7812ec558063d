"""The regions of a query that match no example: where a part differs from all the good ones."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from app.features.description import Description, Look
from app.recognition.method import Classifier, is_none_of_these

CLOSEST_EXAMPLES = 20
USUAL_SHARE = 0.8  # of the examples' own regions match better than the point where the map starts to glow
LONE_USUAL_COSINE = 0.55  # that point, where one example cannot show how much its kind varies
FULL_GLOW = 0.15  # the map is brightest at a cosine this much lower


def unmatched_regions(classifier: Classifier, query: Description, *, moving: bool) -> np.ndarray:
    """(frames, rows, columns) from 0 to 1, over the subject's frames or the whole picture.

    A region glows when its best partner in any example is worse than those that the examples find in each other.
    """

    def look_of(description: Description) -> Look | None:
        return description.subject if moving else description.picture

    own = look_of(query)
    assert own
    ranked = classifier.similarity([query], classifier.support)[0].nan_to_num(-torch.inf).argsort(descending=True)
    examples = (classifier.examples[index] for index in ranked.tolist())
    looks = [look for e in examples if not is_none_of_these(e.label) and (look := look_of(e.description))]
    if not looks:
        return (own.owner >= 0).float().numpy()
    looks = looks[:CLOSEST_EXAMPLES]
    glow = (_distances(own, looks) - _usual_distance(looks)) / FULL_GLOW
    return torch.cat([glow.clamp(0, 1), torch.zeros(1)])[own.owner].numpy()  # -1, a patch with no region, takes the 0


def _distances(look: Look, others: Sequence[Look]) -> Tensor:
    """(regions,) one less the cosine with each region's best partner."""
    partners = torch.cat([other.regions for other in others])
    return 1 - (F.normalize(look.regions.float()) @ F.normalize(partners.float()).T).amax(1)


def _usual_distance(looks: Sequence[Look]) -> float:
    if len(looks) == 1:
        return 1 - LONE_USUAL_COSINE
    left_out = [_distances(look, [other for other in looks if other is not look] or [look]) for look in looks]
    return float(torch.cat(left_out).quantile(USUAL_SHARE))
