"""Manta as published: Matryoshka Mamba over a backbone's features of each frame."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .frame_encoder import FrameEncoder
from .manta import MatryoshkaMamba, Parts, ScaleOutputs, cross_distance_parts
from .pretrained import Pretrained


class FrameManta(Pretrained):
    """`channels` is the length of the backbone's vectors. A fine-tuned model holds the backbone and reads pixels."""

    def __init__(
        self,
        *,
        channels: int,
        backbone: str = "resnet-50",
        side: int = 224,
        frames: int = 8,
        finetuned: bool = False,
        width: int = 128,
        scales: Sequence[int] = (1, 2, 4),
        inner: bool = True,
        outer: bool = True,
        learned_gate: bool = True,
        share_inner: bool = False,
        share_outer: bool = True,
    ) -> None:
        super().__init__()
        self.backbone, self.side, self.frames, self.finetuned = backbone, side, frames, finetuned
        self.scales = tuple(scales)
        self.encoder: nn.Module = nn.Identity()
        if finetuned:
            self.encoder = FrameEncoder(backbone, side, torch.device("cpu")).float().requires_grad_()
        self.projection = nn.Linear(channels, width)
        nn.init.orthogonal_(self.projection.weight)  # keeps the features' distances as well as a random map can
        self.matryoshka = MatryoshkaMamba(width, scales, Parts(inner, outer, learned_gate, share_inner, share_outer))

    def project(self, features: Tensor) -> Tensor:
        """(n, frames, channels), as `encoder` gives them -> (n, frames, width)."""
        return self.projection(F.layer_norm(features.float(), features.shape[-1:])).float()

    def align(self, projected: Tensor) -> ScaleOutputs:
        """Eqs. 4 to 7. Each scale's sequence is divided by their number, so that the sum is their mean."""
        sequences, gates = self.matryoshka(projected)
        return ScaleOutputs(sequences / len(self.scales), gates)

    def forward(self, inputs: Tensor) -> ScaleOutputs:
        """inputs: (n, frames, channels) features or, when fine-tuned, (n, frames, height, width, 3) pixels."""
        return self.align(self.project(self.encoder(inputs)))

    def compare(self, queries: Tensor, prototypes: Tensor) -> Tensor:
        """(queries, prototypes) logits, from (..., scales, frames, width) sequences: minus the cross distance."""
        return -cross_distance_parts(queries.sum(1), prototypes.sum(1)).sum(0)
