"""The backbone's view to SAML's regions: what each one holds, and which are attended to."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..networks import BackboneOutput
from .features import Regions
from .model_inputs import Frames

PICTURE_REGIONS = 112
SUBJECT_REGIONS = 96
# The weights of the last block's features and a shallower one's. Shape and texture tell fine classes of still
# pictures apart; among moving subjects, what kind of thing moves counts for more.
PICTURE_DEPTHS = (0.4, 1.0)
SUBJECT_DEPTHS = (1.0, 0.6)
HEADING_WEIGHT = 0.9  # of where a region is going, beside what it looks like
HEADINGS = torch.tensor([[np.cos(a), np.sin(a)] for a in np.arange(8) * np.pi / 4], dtype=torch.float32)


def picture_regions(view: BackboneOutput, frames: Frames) -> Regions:
    return _select(view, frames, appearance(view, PICTURE_DEPTHS), view.attention**0.75, PICTURE_REGIONS)


def subject_regions(view: BackboneOutput, frames: Frames, velocity: np.ndarray) -> Regions:
    """Regions that pair a look with a movement, so that a rising hand matches a rising hand."""
    _, rows, columns = view.attention.shape
    by_pixel = torch.from_numpy(velocity).flatten(0, 1).permute(0, 3, 1, 2)
    by_patch = F.adaptive_avg_pool2d(by_pixel, (rows, columns)).permute(0, 2, 3, 1).unflatten(0, (len(velocity), -1))
    speed = by_patch.norm(dim=-1)  # (frames, steps, rows, columns)
    by_patch[..., 0].abs_()  # left against right is for Manta to tell, so that a mirrored action still matches
    headings = ((by_patch @ HEADINGS.T).clamp(min=0) ** 4 / (speed[..., None] ** 3 + 1e-6)).mean(1)
    features = [appearance(view, SUBJECT_DEPTHS), HEADING_WEIGHT * F.normalize(headings.sqrt(), dim=-1)]
    quarter = speed.shape[1] // 4
    attention = view.attention * speed[:, quarter:-quarter].mean(1)  # the steps nearest to each frame
    return _select(view, frames, torch.cat(features, -1), attention, SUBJECT_REGIONS)


def unit_mean(vectors: Tensor) -> Tensor:
    return F.normalize(vectors.mean(0), dim=0)


def appearance(view: BackboneOutput, depths: tuple[float, float]) -> Tensor:
    # A few channels are far larger than the rest; the signed square root stops them from deciding every cosine.
    deep, shallow = (F.normalize(part.sign() * part.abs().sqrt(), dim=-1) for part in (view.regions, view.shallow))
    return F.normalize(depths[0] * deep + depths[1] * shallow, dim=-1)


def _select(view: BackboneOutput, frames: Frames, features: Tensor, attention: Tensor, count: int) -> Regions:
    top = (attention.flatten() + 1e-12).topk(min(count, attention.numel()))
    owner = torch.full((attention.numel(),), -1).scatter(0, top.indices, torch.arange(len(top.indices)))
    return Regions(
        features=F.normalize(features.flatten(0, 2)[top.indices], dim=-1).half(),
        attention=top.values / top.values.sum(),
        owner=owner.view(attention.shape),
        seconds=torch.from_numpy(frames.seconds),
        windows=torch.from_numpy(frames.windows),
        pooled=unit_mean(view.pooled),
    )
