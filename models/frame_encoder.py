"""Manta's feature extractor (Eq. 2): any timm model, as one vector for each frame."""

import torch
from torch import Tensor, nn

from .backbone import Backbone

RESIZED_SHARE = 256 / 224  # the paper resizes frames to 256 px and crops 224


def resized_side(side: int) -> int:
    return round(side * RESIZED_SHARE)


def crop(frames: Tensor, side: int, top: int, left: int) -> Tensor:
    """frames: (..., height, width, 3)."""
    return frames[..., top : top + side, left : left + side, :]


def centre_crop(frames: Tensor, side: int) -> Tensor:
    margin = (frames.shape[-2] - side) // 2
    return crop(frames, side, margin, margin)


class FrameEncoder(nn.Module):
    """Frozen, in the device's own precision, until someone calls `float().requires_grad_()`."""

    mean: Tensor
    std: Tensor

    def __init__(self, name: str, side: int, device: torch.device) -> None:
        super().__init__()
        backbone = Backbone(name, device)
        self.side, self.network = side, backbone.network
        self.register_buffer("mean", backbone.mean, persistent=False)
        self.register_buffer("std", backbone.std, persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        """(..., height, width, 3) uint8 RGB -> (..., features), from the central square of `side`."""
        pixels = centre_crop(frames, self.side).flatten(0, -4).to(self.mean.device).permute(0, 3, 1, 2) / 255
        dtype = next(self.network.parameters()).dtype
        return self.network(((pixels - self.mean) / self.std).to(dtype)).float().unflatten(0, frames.shape[:-3])
