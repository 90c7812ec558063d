"""Plain class prototypes on the backbone's pooled vector: what the answers are set beside."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F

from ..features.features import Features
from ..media.names import is_none_of_these
from .method import Example


def prototype_labels(examples: Sequence[Example], queries: Sequence[Features]) -> list[str]:
    """For each query, the class whose mean vector has the highest cosine with it."""
    members: dict[str, list[torch.Tensor]] = {}
    for example in examples:
        if not is_none_of_these(example.label):
            members.setdefault(example.label, []).append(example.features.pooled)
    prototypes = F.normalize(torch.stack([torch.stack(vectors).mean(0) for vectors in members.values()]))
    labels = list(members)
    return [labels[int((prototypes @ query.pooled).argmax())] for query in queries]
