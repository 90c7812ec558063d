"""A picture's colours, which the backbone largely overlooks."""

import cv2
import torch
import torch.nn.functional as F
from torch import Tensor

from .model_inputs import Frames

SIDE = 56
# For L, a and b in OpenCV's 8-bit Lab: the bins' centres, and their width. Lightness is coarse, since light varies.
BINS = ((torch.linspace(30, 230, 4), 35), (torch.linspace(88, 200, 12), 6), (torch.linspace(80, 210, 12), 6))
SHARES = [  # (256, bins) of each level
    (-((torch.arange(256)[:, None] - centres) / width).square() / 2).clamp(min=-20).softmax(1)
    for centres, width in BINS
]


def colour_histogram(picture: Frames, attention: Tensor) -> Tensor:
    """The square root of a soft histogram, weighted by (rows, columns) attention: a unit vector."""
    small = cv2.resize(picture.pixels[0], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    channels = torch.from_numpy(cv2.cvtColor(small, cv2.COLOR_RGB2LAB)).view(-1, 3).T.long()
    light, green_red, blue_yellow = map(F.embedding, channels, SHARES)
    weights = F.interpolate(attention[None, None], (SIDE, SIDE)).view(-1, 1, 1)
    histogram = (weights * light[:, :, None] * green_red[:, None]).flatten(1).T @ blue_yellow
    return F.normalize(histogram.flatten().sqrt(), dim=0)
