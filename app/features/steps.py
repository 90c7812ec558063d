"""A recording as a sequence of steps, each described by a few cues. All that is found in it is arithmetic on these."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..media.source import Trim
from ..networks import BackboneOutput
from .pieces import PieceInputs
from .regions import HEADINGS, appearance

VERSION = 1  # part of every cache key: raise it with any change to what Steps would hold
GRID = 3
DEPTHS = (0.6, 1.0)  # the weights of the last block's regions and a shallower one's
NARROW_WIDTH = 128  # of a region, in the cues that keep one for each place or heading
LOG_SPEEDS = torch.linspace(-1, 5, 9)  # the centres of the bins of a step's pace
LOOKS = ("whole picture", "places", "what moves")  # the cues that an image has too


@dataclass(frozen=True, eq=False)
class Steps:
    edges: np.ndarray  # (steps + 1,) seconds
    opens_shot: np.ndarray  # (steps,) bool
    cues: dict[str, Tensor]  # each (steps, its own width), in half precision

    def __len__(self) -> int:
        return len(self.opens_shot)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([parts[0].edges[:1], *(part.edges[1:] for part in parts)]),
            np.concatenate([part.opens_shot for part in parts]),
            {name: torch.cat([part.cues[name] for part in parts]) for name in parts[0].cues},
        )

    @property
    def is_image(self) -> bool:
        return not self.edges[-1]

    @property
    def speeds(self) -> np.ndarray:
        """(steps,) how much moves, in no particular unit."""
        return self.cues["headings"].float().square().sum(1).numpy()

    def shifted(self, by: int) -> np.ndarray:
        """For each step, the one that is this many later, or else the nearest to that in its shot."""
        firsts, shot = np.flatnonzero(self.opens_shot), self.opens_shot.cumsum() - 1
        return (np.arange(len(self)) + by).clip(firsts[shot], np.append(firsts[1:], len(self))[shot] - 1)

    def within(self, trim: Trim) -> slice:
        """The steps whose middles lie in a stretch; for a briefer one, the step that holds it."""
        first, stop = np.searchsorted((self.edges[:-1] + self.edges[1:]) / 2, trim).tolist()
        holding = int(np.searchsorted(self.edges, sum(trim) / 2, side="right")) - 1
        return slice(first, stop) if stop > first else slice(holding, holding + 1)

    def to_tensors(self) -> dict[str, Tensor]:
        return {"edges": torch.from_numpy(self.edges), "opens_shot": torch.from_numpy(self.opens_shot), **self.cues}

    @classmethod
    def from_tensors(cls, flat: dict[str, Tensor]) -> Self:
        return cls(flat.pop("edges").numpy(), flat.pop("opens_shot").numpy(), flat)


def step_cues(piece: PieceInputs, view: BackboneOutput, movement: Tensor) -> dict[str, Tensor]:
    """From the backbone's view of its pictures, and Manta's (2, flows, width) sequence of it and its mirror image."""

    def by_step(flows: Tensor) -> Tensor:
        return torch.stack([some.mean(0) for some in flows.split(piece.flows_a_step)])

    regions = appearance(view, DEPTHS)  # (steps, rows, columns, width)
    narrow = regions @ _narrowing(regions.shape[-1])
    velocity = _on_grid(torch.from_numpy(piece.velocity), regions.shape[1])
    headings = by_step((velocity @ HEADINGS.T).clamp(min=0) ** 3 / (velocity.square().sum(-1, keepdim=True) + 1e-6))
    speed = headings.sum(-1).flatten(1)
    cues = {
        "whole picture": F.normalize(view.pooled),
        "places": _on_grid(narrow, GRID),
        "what moves": torch.einsum("sp,spw->sw", F.normalize(speed + 1e-3, p=1), regions.flatten(1, 2)),
        "headings": _on_grid(headings, GRID).sqrt(),
        "what goes which way": torch.einsum("srcw,srch->swh", narrow, headings.sqrt()),
        "movement": by_step(movement[0]),
        "movement, either way round": by_step(movement.sum(0)),
        "pace": (-((speed.amax(1, keepdim=True) + 0.3).log() - LOG_SPEEDS).square()).exp(),
    }
    return {name: cue.flatten(1).half().contiguous() for name, cue in cues.items()}


def _on_grid(values: Tensor, side: int) -> Tensor:
    """(n, rows, columns, width) to (n, side, side, width), by averaging."""
    return F.adaptive_avg_pool2d(values.permute(0, 3, 1, 2), side).permute(0, 2, 3, 1)


@functools.cache
def _narrowing(width: int) -> Tensor:
    """A fixed random projection, which keeps distances nearly as they are (Johnson and Lindenstrauss)."""
    return torch.from_numpy(np.random.RandomState(0).standard_normal((width, NARROW_WIDTH)) / NARROW_WIDTH**0.5).float()
