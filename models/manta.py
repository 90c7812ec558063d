"""Manta's Matryoshka Mamba and cross distance (Huang et al., AAAI 2025). Equation numbers are the paper's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .mamba2 import Mamba2

GATE_CHANNELS = 4
# Eq. 9's reciprocal is infinite for a still clip against itself. 1 is the least floor under its distance at which
# d + 1 / d never falls as d grows, so such a clip is nearest to itself; larger distances are left as published.
RECIPROCAL_FLOOR = 1.0


class ScaleOutputs(NamedTuple):
    sequences: Tensor  # (n, scales, steps, width); their sum over scales is the fused sequence
    gates: Tensor  # (n, scales, steps): Eq. 5, averaged over channels


@dataclass(frozen=True)
class Parts:
    """The switches of the paper's ablations. The defaults are the full model."""

    inner: bool = True
    outer: bool = True
    learned_gate: bool = True
    share_inner: bool = False
    share_outer: bool = True


FULL = Parts()


class TwoWayMamba(nn.Module):
    """Figures 4 and 5: a forward and a backward scan, added, then a linear layer."""

    def __init__(self, width: int, *, shared: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.ahead = Mamba2(width)
        self.back = None if shared else Mamba2(width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(x)
        return self.out(self.ahead(x) + (self.back or self.ahead)(x.flip(1)).flip(1))


def conv2d_block() -> nn.Sequential:
    """Figure 3's Conv2D Block, which reads a sequence as a one-channel picture of steps by features."""
    return nn.Sequential(
        nn.Conv2d(1, GATE_CHANNELS, 3, padding=1),
        nn.ReLU(),
        nn.Conv2d(GATE_CHANNELS, GATE_CHANNELS, 3, padding=1),
        nn.ReLU(),
        nn.Conv2d(GATE_CHANNELS, 1, 3, padding=1),
        nn.BatchNorm2d(1),
    )


class Scale(nn.Module):
    """Inner Modules over fragments of `fragment_steps`, nested in an Outer Module over the whole sequence."""

    def __init__(self, width: int, fragment_steps: int, parts: Parts) -> None:
        super().__init__()
        self.fragment_steps = fragment_steps
        self.inner = TwoWayMamba(width, shared=parts.share_inner) if parts.inner else None
        self.outer = TwoWayMamba(width, shared=parts.share_outer) if parts.outer else nn.Identity()
        self.gate = conv2d_block() if parts.learned_gate else None

    def enhance(self, x: Tensor) -> Tensor:
        """Eq. 4. A last fragment that falls short of the scale is scanned as it is."""
        if self.inner is None:
            return x
        count, steps, width = x.shape
        whole = steps - steps % self.fragment_steps
        pieces = [self.inner(x[:, :whole].reshape(-1, self.fragment_steps, width))] if whole else []
        if whole < steps:
            pieces.append(self.inner(x[:, whole:]))
        return x + torch.cat([piece.reshape(count, -1, width) for piece in pieces], 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """(n, steps, width) -> this scale's sequence (Eq. 6) and its gate (Eq. 5), both of that shape."""
        local = self.enhance(x)
        gate = torch.ones_like(x) if self.gate is None else torch.sigmoid(self.gate(local[:, None])[:, 0] + x)
        return gate * self.outer(local), gate


class MatryoshkaMamba(nn.ModuleList):
    def __init__(self, width: int, scales: Sequence[int], parts: Parts = FULL) -> None:
        super().__init__(Scale(width, fragment_steps, parts) for fragment_steps in scales)

    def forward(self, x: Tensor) -> ScaleOutputs:
        """x: (n, steps, width). The sum over scales is Eq. 7 before its division by their number."""
        sequences, gates = zip(*(scale(x) for scale in self), strict=True)
        return ScaleOutputs(torch.stack(sequences, 1).float(), torch.stack(gates, 1).float().mean(-1))


def cross_distance_parts(queries: Tensor, prototypes: Tensor) -> Tensor:
    """(2, queries, prototypes) from (..., steps, width) sequences: the two parts add up to Eq. 10's distance.

    Reversing both sequences changes nothing, so D1 = D2 and D3 = D4 in Eq. 9, and each pair is one part here.
    """
    in_step, crossed = (
        torch.cdist(sequences.flatten(1), prototypes.flatten(1), compute_mode="donot_use_mm_for_euclid_dist")
        for sequences in (queries, queries.flip(1))
    )
    return torch.stack([in_step, 1 / crossed.clamp(min=RECIPROCAL_FLOOR)]) / 2
