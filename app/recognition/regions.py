"""SAML's similarity of two files' regions, and the evidence for it."""

import torch
from torch import Tensor

from ..features.features import Regions
from ..networks import best_match, best_partners
from .evidence import RegionEvidence, RegionPair, place_of, region_map
from .vocabulary import Vocabulary

FILES_AT_ONCE = 32
PAIRS_SHOWN = 8


def compare_regions(regions: Regions, others: list[Regions]) -> Tensor:
    features, attention = regions.features.float()[None], regions.attention[None]
    chunks = (others[start : start + FILES_AT_ONCE] for start in range(0, len(others), FILES_AT_ONCE))
    return torch.cat([best_match(features, attention, *_stack(chunk))[0] for chunk in chunks])


def _stack(region_sets: list[Regions]) -> tuple[Tensor, Tensor]:
    return torch.stack([regions.features for regions in region_sets]).float(), torch.stack(
        [regions.attention for regions in region_sets]
    )


def region_evidence(query: Regions, example: Regions, vocabulary: Vocabulary | None = None) -> RegionEvidence:
    """The comparison of one pair, region by region: each side supplies half of the similarity."""
    relation = query.features.float() @ example.features.float().T
    forward, backward = best_partners(relation, query.attention), best_partners(relation.T, example.attention)
    ours, theirs = forward.contribution, backward.contribution
    if vocabulary:
        ours, theirs = vocabulary.contributions(query, example), vocabulary.contributions(example, query)
    strongest: dict[int, int] = {}  # by the example's region, so that no two lines end in one place
    for region in ours.argsort(descending=True).tolist():
        strongest.setdefault(int(forward.partner[region]), region)
    return RegionEvidence(
        query=region_map(query, ours / 2),
        example=region_map(example, theirs / 2),
        relation=relation.numpy(),
        pairs=[
            RegionPair(place_of(query, region), place_of(example, partner), float(relation[region, partner]))
            for partner, region in list(strongest.items())[:PAIRS_SHOWN]
        ],
        similarity=float(ours.sum() + theirs.sum()) / 2,
    )
