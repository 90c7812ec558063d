"""The default method's cues: the ways in which it compares two files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.features import Features
from .alignment import EITHER_WAY, compare_motion, pool_motion
from .margin import APPEARANCE, MOTION
from .regions import compare_regions
from .similarities import Cue
from .vocabulary import Vocabulary

FREQUENCIES = torch.randn(64, 3, generator=torch.Generator().manual_seed(0))


def closeness(pace: Tensor, others: list[Tensor]) -> Tensor:
    return (-(torch.stack(others) - pace).square().sum(1) / 2).exp()


def waves(pace: Tensor) -> Tensor:
    """A vector whose products are about the `closeness` (Rahimi and Recht, 2007)."""
    phases = FREQUENCIES @ pace
    return F.normalize(torch.cat([phases.cos(), phases.sin()]), dim=0)


def _movement(name: str, mirror_share: float) -> Cue:
    pool, compare = (partial(way, mirror_share=mirror_share) for way in (pool_motion, compare_motion))
    return Cue(name, MOTION, lambda d: d.motion, pool, compare)


PICTURE_REGIONS = Cue("picture regions", APPEARANCE, lambda d: d.picture, match=compare_regions)
WHOLE_PICTURE = Cue("whole picture", APPEARANCE, lambda d: d.picture and d.picture.pooled)
COLOUR = Cue("colour", APPEARANCE, lambda d: d.colour)
SUBJECT_REGIONS = Cue("moving regions", APPEARANCE, lambda d: d.subject, match=compare_regions)
ALL_FRAMES = Cue("all frames", APPEARANCE, lambda d: d.pooled)
# Two cues, so that the examples decide whether left differs from right.
MOVEMENT = _movement("movement", 0.0)
MIRRORED = _movement("movement, either way round", EITHER_WAY)
PACE = Cue("pace", MOTION, lambda d: d.pace, waves, closeness)
SIGLIP = Cue("SigLIP 2", APPEARANCE, lambda d: d.siglip)

CUES = [PICTURE_REGIONS, WHOLE_PICTURE, COLOUR, SUBJECT_REGIONS, ALL_FRAMES, MOVEMENT, MIRRORED, PACE, SIGLIP]


class Pooling:
    """The cues as a large set uses them: each by one vector for a file, with no matching of pairs."""

    def __init__(self, files: Sequence[Features]) -> None:
        regions = {cue: _parts(cue, files) for cue in (PICTURE_REGIONS, SUBJECT_REGIONS)}
        self.vocabularies = {cue: Vocabulary.of(parts) for cue, parts in regions.items() if parts}

    def cue(self, cue: Cue, files: Sequence[Features]) -> Cue:
        """Ready for these files."""
        if not (vocabulary := self.vocabularies.get(cue)):
            return replace(cue, match=None)
        vocabulary.prepare(_parts(cue, files))
        return replace(cue, match=None, vector=vocabulary.histogram)


def _parts(cue: Cue, files: Sequence[Features]) -> list[Any]:
    return [part for file in files if (part := cue.part(file))]
