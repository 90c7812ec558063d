"""The default method's cues: the ways in which it compares two files."""

from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from .alignment import EITHER_WAY, compare_motion
from .margin import APPEARANCE, MOTION
from .regions import compare_regions
from .similarities import Cue


@dataclass(frozen=True)
class KindOfCue(Cue):
    kind: str  # as an Margin has it


def cosine(vector: Tensor, others: list[Tensor]) -> Tensor:
    return torch.stack(others) @ vector


def closeness(vector: Tensor, others: list[Tensor]) -> Tensor:
    return (-(torch.stack(others) - vector).square().sum(1) / 2).exp()


PICTURE_REGIONS = KindOfCue("picture regions", lambda d: d.picture, compare_regions, APPEARANCE)
WHOLE_PICTURE = KindOfCue("whole picture", lambda d: d.picture and d.picture.pooled, cosine, APPEARANCE)
COLOUR = KindOfCue("colour", lambda d: d.colour, cosine, APPEARANCE)
SUBJECT_REGIONS = KindOfCue("moving regions", lambda d: d.subject, compare_regions, APPEARANCE)
ALL_FRAMES = KindOfCue("all frames", lambda d: d.pooled, cosine, APPEARANCE)
# Two cues, so that the examples decide whether left differs from right.
MOVEMENT = KindOfCue("movement", lambda d: d.motion, partial(compare_motion, mirror_share=0.0), MOTION)
MIRRORED = KindOfCue(
    "movement, either way round", lambda d: d.motion, partial(compare_motion, mirror_share=EITHER_WAY), MOTION
)
PACE = KindOfCue("pace", lambda d: d.pace, closeness, MOTION)
SIGLIP = KindOfCue("SigLIP 2", lambda d: d.siglip, cosine, APPEARANCE)

CUES = [PICTURE_REGIONS, WHOLE_PICTURE, COLOUR, SUBJECT_REGIONS, ALL_FRAMES, MOVEMENT, MIRRORED, PACE, SIGLIP]
