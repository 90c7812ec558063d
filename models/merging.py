"""Token merging (after Bolya et al., 2023): alike patches travel on as one token, which saves a transformer's time."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


class Tokens(NamedTuple):
    features: Tensor  # (n, prefix + regions, width) class and register tokens first
    size: Tensor  # (n, prefix + regions) how many patches each token stands for
    owner: Tensor  # (n, patches) the region that each patch belongs to

    @classmethod
    def unmerged(cls, features: Tensor, prefix: int) -> "Tokens":
        n, length, _ = features.shape
        owner = torch.arange(length - prefix, device=features.device).expand(n, -1)
        return cls(features, torch.ones(n, length, device=features.device), owner)


def merge_alike(tokens: Tokens, keys: Tensor, count: int, prefix: int) -> Tokens:
    """Keep `count` regions, at least half of them. The most redundant are averaged into their nearest by `keys`."""
    keys = F.normalize(keys[:, prefix:].float(), dim=-1)
    n, regions, _ = keys.shape
    alike = keys @ keys.mT + 2 * torch.eye(regions, device=keys.device)  # a region that stays is its own nearest
    # Only even regions may go, ranked by their nearest odd one, so that two twins never both go.
    going = 2 * alike[:, ::2, 1::2].amax(-1).topk(regions - count).indices
    staying = keys.new_zeros(n, regions).scatter(1, going, 1.0).argsort(dim=1, stable=True)[:, :count]
    target = alike.gather(2, staying[:, None].expand(-1, regions, -1)).argmax(-1)  # (n, regions)
    members = F.one_hot(target, count).mT * tokens.size[:, None, prefix:]  # (n, count, regions)
    size = members.sum(-1)
    features = (members / size[..., None]).to(tokens.features.dtype) @ tokens.features[:, prefix:]
    return Tokens(
        features=torch.cat([tokens.features[:, :prefix], features], 1),
        size=torch.cat([tokens.size[:, :prefix], size], 1),
        owner=target.gather(1, tokens.owner),
    )
