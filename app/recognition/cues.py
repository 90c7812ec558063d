"""The default method's cues: what each compares, and how far it is trusted before the examples have their say."""

from dataclasses import dataclass

import torch
from torch import Tensor

from app.recognition.alignment import compare_motion
from app.recognition.explanation import APPEARANCE, MOTION
from app.recognition.regions import compare_regions
from app.recognition.similarities import Cue


@dataclass(frozen=True)
class WeightedCue(Cue):
    kind: str
    for_stills: float
    for_clips: float


def cosine(vector: Tensor, others: list[Tensor]) -> Tensor:
    return torch.stack(others) @ vector


def closeness(vector: Tensor, others: list[Tensor]) -> Tensor:
    return (-(torch.stack(others) - vector).square().sum(1) / 2).exp()


CUES = [
    WeightedCue("picture regions", lambda d: d.picture, compare_regions, APPEARANCE, 1.0, 0.1),
    WeightedCue("whole picture", lambda d: d.picture and d.picture.pooled, cosine, APPEARANCE, 0.4, 0.2),
    WeightedCue("colour", lambda d: d.colour, cosine, APPEARANCE, 0.2, 0.02),
    WeightedCue("subject regions", lambda d: d.subject, compare_regions, APPEARANCE, 0.0, 1.0),
    WeightedCue("movement", lambda d: d.motion, compare_motion, MOTION, 0.0, 0.6),
    WeightedCue("pace", lambda d: d.pace, closeness, MOTION, 0.0, 0.1),
]
