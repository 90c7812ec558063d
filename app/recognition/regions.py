"""SAML's similarity of two files' regions, and the evidence for it."""

import torch
from torch import Tensor

from app.features.description import Look
from app.recognition.evidence import RegionEvidence, RegionPair, place_of, region_map
from models.matching import best_match, best_partners

LOOKS_AT_ONCE = 32
PAIRS_SHOWN = 8


def compare_regions(look: Look, others: list[Look]) -> Tensor:
    regions, attention = look.regions.float()[None], look.attention[None]
    chunks = (others[start : start + LOOKS_AT_ONCE] for start in range(0, len(others), LOOKS_AT_ONCE))
    return torch.cat([best_match(regions, attention, *_stack(chunk))[0] for chunk in chunks])


def _stack(looks: list[Look]) -> tuple[Tensor, Tensor]:
    return torch.stack([look.regions for look in looks]).float(), torch.stack([look.attention for look in looks])


def region_evidence(query: Look, example: Look) -> RegionEvidence:
    """`compare_regions` for one pair, region by region: each side supplies half of the similarity."""
    relation = query.regions.float() @ example.regions.float().T
    forward, backward = best_partners(relation, query.attention), best_partners(relation.T, example.attention)
    strongest: dict[int, int] = {}  # by the example's region, so that no two lines end in one place
    for region in forward.contribution.argsort(descending=True).tolist():
        strongest.setdefault(int(forward.partner[region]), region)
    return RegionEvidence(
        query=region_map(query, forward.contribution / 2),
        example=region_map(example, backward.contribution / 2),
        relation=relation.numpy(),
        pairs=[
            RegionPair(place_of(query, region), place_of(example, partner), float(relation[region, partner]))
            for partner, region in list(strongest.items())[:PAIRS_SHOWN]
        ],
        similarity=float(forward.contribution.sum() + backward.contribution.sum()) / 2,
    )
