"""SAML's collect and select: compare two sets of vectors through each one's best partner."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .device import has_onednn

RELATIONS_AT_ONCE = 1 << 19  # entries of the relation matrices held at a time: they stay in the CPU's cache


class Matches(NamedTuple):
    partner: Tensor  # (..., rows) the column most like each row
    contribution: Tensor  # (..., rows) that cosine times the row's attention


def best_partners(relation: Tensor, attention: Tensor) -> Matches:
    """Pair each row of a relation matrix (..., rows, columns) with the column most like it."""
    similarity, partner = relation.max(dim=-1)
    return Matches(partner=partner, contribution=attention * similarity)


def best_match(a: Tensor, a_attention: Tensor, b: Tensor, b_attention: Tensor) -> Tensor:
    """(n, m) the summed contributions of `best_partners`, averaged both ways round, for all pairs of sets.

    `a` is (n, rows, width) and `b` (m, columns, width), in unit vectors; each set's attention adds up to 1.
    """
    pairs = max(1, RELATIONS_AT_ONCE // (a.shape[1] * b.shape[1]))
    across = min(len(b), pairs)
    down = max(1, pairs // across)
    return torch.cat(
        [
            torch.cat([_block(x, u, y, v) for y, v in zip(b.split(across), b_attention.split(across), strict=True)], 1)
            for x, u in zip(a.split(down), a_attention.split(down), strict=True)
        ]
    )


def products(a: Tensor, b: Tensor) -> Tensor:
    """a @ b.T. PyTorch leaves that to MKL, which on AMD's CPUs takes twice as long as its other library, oneDNN."""
    if not (a.is_cpu and has_onednn()) or a.requires_grad or b.requires_grad:
        return a @ b.T
    return F.linear(a.to_mkldnn(), b).to_dense()


def _block(a: Tensor, a_attention: Tensor, b: Tensor, b_attention: Tensor) -> Tensor:
    relation = products(a.flatten(0, 1), b.flatten(0, 1)).view(*a.shape[:2], *b.shape[:2])  # (n, rows, m, columns)
    forward = (relation.amax(3) * a_attention[:, :, None]).sum(1)
    backward = (relation.amax(1) * b_attention).sum(2)
    return (forward + backward) / 2
