"""SAML as published (Hao et al., ICCV 2019). Equation numbers are the paper's."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .pretrained import Pretrained

CHANNELS = 64
HIDDEN = 256
METRICS = ("cosine", "gaussian")
SMALLEST_SIDE = 32


def convolution(inputs: int, outputs: int, *, size: int = 3, padding: int = 0, halve: bool = False) -> nn.Sequential:
    # Pooling before the ReLU gives the same values as after it, from a quarter of the work.
    pool = nn.MaxPool2d(2) if halve else nn.Identity()
    convolve = nn.Conv2d(inputs, outputs, size, padding=padding, bias=False)
    return nn.Sequential(convolve, nn.BatchNorm2d(outputs), pool, nn.ReLU())


def conv4() -> nn.Sequential:
    """Figure 4's embedding network: 224 px gives a map of 50 x 50, and 64 px one of 10 x 10."""
    return nn.Sequential(*(convolution(CHANNELS if layer else 3, CHANNELS, halve=layer < 2) for layer in range(4)))


class Inception(nn.Module):
    """Section 5.2's operator for objects of different sizes. Its four branches' channels are set side by side."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        pool = nn.Sequential(nn.ReplicationPad2d((0, 1, 0, 1)), nn.MaxPool2d(2, stride=1))
        convolutions = (convolution(channels, CHANNELS, size=size, padding=size // 2) for size in (3, 5, 7))
        self.branches = nn.ModuleList([pool, *convolutions])

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([branch(maps) for branch in self.branches], 1)


def norm_attention(regions: Tensor) -> Tensor:
    """Eq. 3.3, (..., channels) -> (...), over the root of the channel count so that any backbone suits the MLP."""
    return regions.norm(dim=-1) / regions.shape[-1] ** 0.5


def relation_matrices(queries: Tensor, classes: Tensor, *, metric: str, attention: bool) -> Tensor:
    """Collect (Eq. 3.2) and select (Eq. 3.4): (queries, classes, query regions, class regions).

    The Gaussian metric (Eq. 3.10) is taken between unit vectors, since on raw features it overflows.
    """
    relation = torch.einsum("qic,mjc->qmij", F.normalize(queries, dim=-1), F.normalize(classes, dim=-1))  # Eq. 3.8
    if metric == "gaussian":
        relation = relation.exp()
    if attention:
        relation = relation * norm_attention(queries)[:, None, :, None] * norm_attention(classes)[:, None]
    return relation


class Saml(Pretrained):
    """`backbone` names a frozen timm model, whose maps have `channels`; without one, Conv-4 reads the pixels."""

    def __init__(
        self,
        *,
        side: int = 224,
        grid: int = 10,
        metric: str = "cosine",
        attention: bool = True,
        by_index: bool = False,
        inception: bool = False,
        backbone: str | None = None,
        channels: int = CHANNELS,
    ) -> None:
        super().__init__()
        if metric not in METRICS:
            raise ValueError(f"the metric must be one of {METRICS}, not {metric!r}")
        self.side, self.grid, self.backbone = side, grid, backbone
        self.metric, self.attention, self.by_index = metric, attention, by_index
        self.embedding = nn.Identity() if backbone else conv4()
        self.inception = Inception(channels) if inception else nn.Identity()
        sizes = (grid**2 if by_index else grid**4, HIDDEN, HIDDEN, HIDDEN)
        hidden = (layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU()))
        self.mlp = nn.Sequential(*hidden, nn.Linear(HIDDEN, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        """(n, height, width, 3) uint8 pixels, or a backbone's maps in that layout -> (n, regions, channels)."""
        maps = inputs.permute(0, 3, 1, 2).float()
        maps = self.inception(self.embedding(maps if self.backbone else maps / 127.5 - 1))
        return F.adaptive_avg_pool2d(maps.float(), self.grid).flatten(2).mT

    def relations(self, queries: Tensor, classes: Tensor) -> Tensor:
        return relation_matrices(queries, classes, metric=self.metric, attention=self.attention)

    def score(self, relations: Tensor) -> Tensor:
        """Eq. 3.5: (..., regions, regions) -> (...). Compared by index, a region meets only its counterpart."""
        pairs = relations.diagonal(dim1=-2, dim2=-1) if self.by_index else relations.flatten(-2)
        return self.mlp(pairs)[..., 0].float()

    def compare(self, queries: Tensor, classes: Tensor) -> Tensor:
        """(queries, classes) logits, from regions and their class means. Their softmax is Eq. 3.6."""
        return self.score(self.relations(queries, classes))
