"""How alike files are by the default method, before any of them has a label."""

from collections.abc import Sequence
from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.features import Features, Regions
from ..networks import ridge
from .constants import CLIPS, STILLS, profile
from .cues import CUES, PICTURE_REGIONS, SUBJECT_REGIONS
from .similarities import Cue, Similarities

ALL_PAIRS_UP_TO = 150  # files: more are compared by their pooled vectors
SAMPLE = 50  # files, by which the cues are weighed


def likeness(files: Sequence[Features], quality: str, similarities: Similarities) -> Tensor:
    """(files, files) with the cues weighed as if each file were the one example of a class of its own."""
    moving = sum(file.motion is not None for file in files)
    chosen = profile(quality, CLIPS if 2 * moving > len(files) else STILLS)
    if len(files) < 2 * moving < 2 * len(files):
        chosen = chosen.with_cue(CUES.index(PICTURE_REGIONS), trusted_as=CUES.index(SUBJECT_REGIONS))
    cues = [CUES[cue] if len(files) <= ALL_PAIRS_UP_TO else _pooled(CUES[cue]) for cue in chosen.cues]
    table, own_classes = similarities.table(cues, files, files), torch.eye(min(SAMPLE, len(files)))
    blend = ridge.blend(table[:, :SAMPLE, :SAMPLE], 0 * own_classes, own_classes, chosen.recipe)
    return 1 - ridge.distances(table, blend.scales)


def _pooled(cue: Cue) -> Cue:
    """A mean is cruder than a large set's vocabulary, but costs nothing, and this is done again at every label."""
    return replace(cue, match=None, vector=_mean if cue in (PICTURE_REGIONS, SUBJECT_REGIONS) else cue.vector)


def _mean(regions: Regions) -> Tensor:
    return F.normalize(regions.attention @ regions.features.float(), dim=0)
