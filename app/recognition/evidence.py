"""How a query was compared with one example, in the form that the plots draw."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..features.features import Regions


@dataclass(frozen=True)
class RegionMap:
    """One file's side of a comparison of regions."""

    seconds: np.ndarray  # (frames,) draw on the frames that `Footage.indices_at` gives for these
    windows: np.ndarray  # (frames, 4) the part of each frame that the maps cover: x, y, width, height as fractions
    attention: np.ndarray  # (frames, rows, columns) adds up to 1
    contribution: np.ndarray  # (frames, rows, columns) the two sides' together add up to the similarity


@dataclass(frozen=True)
class Place:
    frame: int  # an index into the RegionMap's frames
    x: float  # fractions of the whole frame
    y: float


@dataclass(frozen=True)
class RegionPair:
    query: Place
    example: Place
    cosine: float


@dataclass(frozen=True)
class RegionEvidence:
    query: RegionMap
    example: RegionMap
    relation: np.ndarray  # (query regions, example regions) SAML's relation matrix
    pairs: list[RegionPair]  # the strongest first
    similarity: float


@dataclass(frozen=True)
class Match:
    """Two moments whose likeness was scored."""

    query_seconds: float
    example_seconds: float
    value: float  # its part of the similarity; in one scale's alignment, that scale's share of it


@dataclass(frozen=True)
class Alignment:
    """Query time against example time, at one scale or for their fusion."""

    scale: int | None  # steps in a fragment; None for the fusion
    cosines: np.ndarray  # (query steps, example steps)
    matches: list[Match]
    value: float  # the scales' values add up to the fusion's, which is the similarity that was scored
    dtw_path: np.ndarray  # (length, 2) query step and example step: the paper's diagnostic, which is not scored
    dtw_score: float  # the mean cosine distance along that path; lower is better aligned
    query_gate: np.ndarray  # (query steps,) Manta's gate, from 0 to 1; for the fusion, the mean over scales
    example_gate: np.ndarray  # (example steps,)


@dataclass(frozen=True)
class MotionEvidence:
    query_seconds: np.ndarray  # (query steps,)
    example_seconds: np.ndarray  # (example steps,)
    scales: list[Alignment]
    fused: Alignment
    parts: dict[str, float]  # the similarity by what was compared; they add up to `fused.value`


@dataclass(frozen=True)
class Evidence:
    regions: RegionEvidence | None
    motion: MotionEvidence | None
    why_missing: str = ""  # a plain sentence, where either is None


def paint(regions: Regions, values: Tensor) -> np.ndarray:
    """(frames, rows, columns) each region's value, shared out among its patches; 0 where no region was kept."""
    owner = regions.owner + 1
    sizes = torch.bincount(owner.flatten(), minlength=len(values) + 1).clamp(min=1)
    return (torch.cat([values.new_zeros(1), values]) / sizes)[owner].numpy()


def region_map(regions: Regions, contribution: Tensor) -> RegionMap:
    return RegionMap(
        regions.seconds.numpy(),
        regions.windows.numpy(),
        paint(regions, regions.attention),
        paint(regions, contribution),
    )


def place_of(regions: Regions, region: int) -> Place:
    """The centre of the region's most central patch."""
    patches = (regions.owner == region).nonzero()
    frame, row, column = patches[(patches - patches.float().mean(0)).norm(dim=1).argmin()].tolist()
    x, y, width, height = regions.windows[frame].tolist()
    _, rows, columns = regions.owner.shape
    return Place(frame, x + width * (column + 0.5) / columns, y + height * (row + 0.5) / rows)
