"""The transformer block that DINOv2 and both of SigLIP 2's towers are built from, with timm's names."""

from collections import OrderedDict
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

HEAD_WIDTH, DEPTH = 64, 12
NORM_EPSILON = 1e-6

Gelu = Literal["none", "tanh"]  # its approximation, as PyTorch names them


def mlp(width: int, gelu: Gelu) -> nn.Sequential:
    return nn.Sequential(
        OrderedDict(fc1=nn.Linear(width, 4 * width), act=nn.GELU(gelu), fc2=nn.Linear(4 * width, width))
    )


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.num_heads, self.scale = width // HEAD_WIDTH, HEAD_WIDTH**-0.5
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.q_norm = self.k_norm = nn.Identity()

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.qkv(tokens).unflatten(2, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        return self.proj(F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, width: int, gelu: Gelu, *, layer_scale: bool) -> None:
        super().__init__()
        self.norm1, self.norm2 = (nn.LayerNorm(width, NORM_EPSILON) for _ in range(2))
        self.ls1, self.ls2 = (nn.ParameterDict({"gamma": torch.empty(width)} if layer_scale else {}) for _ in range(2))
        self.attn, self.mlp = Attention(width), mlp(width, gelu)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = _add(tokens, self.attn(self.norm1(tokens)), self.ls1)
        return _add(tokens, self.mlp(self.norm2(tokens)), self.ls2)


def blocks(width: int, gelu: Gelu, *, layer_scale: bool) -> nn.Sequential:
    return nn.Sequential(*(Block(width, gelu, layer_scale=layer_scale) for _ in range(DEPTH)))


def _add(tokens: Tensor, change: Tensor, scale: nn.ParameterDict) -> Tensor:
    return tokens.addcmul(change, scale["gamma"]) if scale else tokens + change
