"""DINOv2 with registers (Oquab et al., 2023; Darcet et al., 2024), on timm's weights and with timm's names.

Importing timm takes as long as importing PyTorch, which is a third of a small command's time. So the default backbone
is built here, and a test holds it equal to timm's.
"""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .transformer import NORM_EPSILON, blocks

PATCH, REGISTERS = 14, 4


def resampled(positions: Tensor, rows: int, columns: int) -> Tensor:
    """(1, a square of patches, width) position vectors, for another grid."""
    side = math.isqrt(positions.shape[1])
    square = positions.float().mT.unflatten(2, (side, side))
    return F.interpolate(square, (rows, columns), mode="bicubic", antialias=True).flatten(2).mT.to(positions.dtype)


class PatchEmbedding(nn.Module):
    patch_size = (PATCH, PATCH)

    def __init__(self, width: int) -> None:
        super().__init__()
        self.proj = nn.Conv2d(3, width, PATCH, PATCH)

    def forward(self, pixels: Tensor) -> Tensor:
        """(n, 3, height, width) -> (n, rows, columns, width)"""
        padded = F.pad(pixels, (0, -pixels.shape[3] % PATCH, 0, -pixels.shape[2] % PATCH))
        return self.proj(padded).permute(0, 2, 3, 1)


class Dinov2(nn.Module):
    num_prefix_tokens = 1 + REGISTERS

    def __init__(self, weights: dict[str, Tensor], side: int) -> None:
        """Its position vectors are kept for pictures of `side` pixels; other sizes work too."""
        super().__init__()
        width, grid = weights["cls_token"].shape[-1], side // PATCH
        with torch.device("meta"):
            self.cls_token, self.reg_token, self.pos_embed = (
                nn.Parameter(torch.empty(1, count, width)) for count in (1, REGISTERS, grid**2)
            )
            self.patch_embed = PatchEmbedding(width)
            self.blocks = blocks(width, "none", layer_scale=True)
            self.norm = nn.LayerNorm(width, NORM_EPSILON)
        positions = resampled(weights["pos_embed"], grid, grid).contiguous()
        self.load_state_dict(weights | {"pos_embed": positions}, assign=True)

    def tokens_after(self, pixels: Tensor, depths: Sequence[int]) -> list[Tensor]:
        """(n, tokens, width) after each of these rising numbers of blocks."""
        patches = self.patch_embed(pixels)
        count, rows, columns, _ = patches.shape
        prefix = torch.cat([self.cls_token, self.reg_token], 1).expand(count, -1, -1)
        tokens, kept = torch.cat([prefix, patches.flatten(1, 2) + resampled(self.pos_embed, rows, columns)], 1), []
        for depth, block in enumerate(self.blocks[: depths[-1]], 1):
            tokens = block(tokens)
            if depth in depths:
                kept.append(tokens)
        return kept

    def forward(self, pixels: Tensor) -> Tensor:
        """(n, width) the class token."""
        return self.norm(self.tokens_after(pixels, [len(self.blocks)])[0][:, 0])
