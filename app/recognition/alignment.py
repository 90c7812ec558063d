"""The similarity of two clips' motion, and its exact split by scale, fragment and pass."""

from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.features import Motion
from ..networks import time_warp
from .evidence import Alignment, Match, MotionEvidence

FRAGMENTS = 8
EITHER_WAY = 0.5  # the share for the mirror image at which left and right count as the same
_FUSED: WeakKeyDictionary[Motion, Tensor] = WeakKeyDictionary()


def _passes(mirror_share: float, *, pooled: bool = False) -> list[tuple[int, int, float]]:
    """The query's pass, the example's, and their weight. Either clip may be the mirrored one."""
    mirrored = [(0, 1), (1, 0), *[(1, 1)] * pooled] if mirror_share else []
    return [(0, 0, 1 - len(mirrored) * mirror_share / 2), *((a, b, mirror_share / 2) for a, b in mirrored)]


def _pieces(sequences: Tensor) -> Tensor:
    """(..., steps, width) to (..., FRAGMENTS + 1, width): each fragment's mean, then the whole clip's."""
    fragments = sequences.unflatten(-2, (FRAGMENTS, -1)).mean(-2)
    return torch.cat([fragments, fragments.mean(-2, keepdim=True)], -2)


def _fused_pieces(motion: Motion) -> Tensor:
    """(passes, FRAGMENTS + 1, width) unit vectors, kept for as long as the clip's features are."""
    if motion not in _FUSED:
        _FUSED[motion] = F.normalize(_pieces(motion.sequences.float()).sum(1), dim=-1)
    return _FUSED[motion]


def _scored(cosines: Tensor) -> Tensor:
    """The weight of each of (..., FRAGMENTS + 1, FRAGMENTS + 1) cosines: best partners both ways, and the means."""
    between = cosines[..., :-1, :-1]
    chosen = F.one_hot(between.argmax(-1), FRAGMENTS) + F.one_hot(between.argmax(-2), FRAGMENTS).mT
    weights = F.pad(chosen / (2 * FRAGMENTS), (0, 1, 0, 1))
    weights[..., -1, -1] = 1
    return weights / 2


def _scored_whole(cosines: Tensor) -> Tensor:
    """The same for `pool_motion`, where only the means count."""
    return F.pad(torch.ones(1, 1), (FRAGMENTS, 0, FRAGMENTS, 0))


def compare_motion(motion: Motion, others: list[Motion], *, mirror_share: float) -> Tensor:
    passes = _passes(mirror_share)
    own = _fused_pieces(motion)
    theirs = torch.stack([_fused_pieces(other) for other in others])
    cosines = torch.stack([own[a] @ theirs[:, b].mT for a, b, _ in passes], 1)
    return (_scored(cosines) * cosines).sum((2, 3)) @ torch.tensor([weight for *_, weight in passes])


def pool_motion(motion: Motion, *, mirror_share: float) -> Tensor:
    """The whole clip's vector, mixed with its mirror image's."""
    plain, mirrored = _fused_pieces(motion)[:, -1]
    return plain.lerp(mirrored, mirror_share)


def motion_evidence(query: Motion, example: Motion, *, mirror_share: float, pooled: bool = False) -> MotionEvidence:
    """The comparison of one pair. The fused sequence is a sum over scales, so each cosine splits by scale."""
    own, theirs = _pieces(query.sequences.float()), _pieces(example.sequences.float())
    own, theirs = (pieces / pieces.sum(1, keepdim=True).norm(dim=-1, keepdim=True) for pieces in (own, theirs))
    by_pass, weigh = [], _scored_whole if pooled else _scored
    for a, b, weight in _passes(mirror_share, pooled=pooled):
        shares = (own[a] @ theirs[b].sum(0).T + own[a].sum(0) @ theirs[b].mT) / 2  # (scales, pieces, pieces)
        by_pass.append(weight * weigh(shares.sum(0)) * shares)
    plain, values = by_pass[0], torch.stack(by_pass).sum((0, 2, 3))
    scored = plain.sum(0)[:-1, :-1].nonzero().tolist()
    query_at, example_at = (motion.seconds.view(FRAGMENTS, -1).mean(1).tolist() for motion in (query, example))

    def matches(shares: Tensor) -> list[Match]:
        return [Match(query_at[row], example_at[column], float(shares[row, column])) for row, column in scored]

    return MotionEvidence(
        query_seconds=query.seconds.numpy(),
        example_seconds=example.seconds.numpy(),
        scales=[align(query, example, index, matches(plain[index]), float(v)) for index, v in enumerate(values)],
        fused=align(query, example, None, matches(plain.sum(0)), float(values.sum())),
        parts={
            "matched moments": float(plain[:, :-1, :-1].sum()),
            "whole clips": float(plain[:, -1, -1].sum()),
            "mirror image": float(values.sum() - plain.sum()),
        },
    )


def align(query: Motion, example: Motion, scale_index: int | None, matches: list[Match], value: float) -> Alignment:
    """One scale's plot or, for None, the fusion's, around the matches that were scored."""
    chosen = slice(None) if scale_index is None else slice(scale_index, scale_index + 1)
    own, theirs = (F.normalize(motion.sequences[0, chosen].float().sum(0), dim=-1) for motion in (query, example))
    cosines = (own @ theirs.T).numpy()
    scale = None if scale_index is None else int(query.scales[scale_index])
    gates = (motion.gates[chosen].mean(0).numpy() for motion in (query, example))
    return Alignment(scale, cosines, matches, value, *time_warp(cosines), *gates)
