"""The Mamba-2 block in plain PyTorch. Its state dict is that of `mamba_ssm.Mamba2`, so weights move freely."""

import math
from collections.abc import Callable
from functools import cache
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CONVOLUTION_TAPS = 4
CHUNK_STEPS = 32
# Below these sizes, launching and compiling the fused kernel costs more than it saves.
FUSED_FROM_STEPS = 32
FUSED_FROM_TOKENS = 16_384


def scan_chunk(x: Tensor, log_decay: Tensor, b: Tensor, c: Tensor) -> Tensor:
    """The recurrence from an empty state, as one masked matrix product; quadratic in the steps.

    x: (..., heads, steps, head width), already times the step size; log_decay: (..., heads, steps), summed from the
    first step; b, c: (..., 1, steps, state).
    """
    if x.shape[-2] == 1:
        return x * (b * c).sum(-1, keepdim=True)
    decay = (log_decay[..., None] - log_decay[..., None, :]).tril().exp()
    return (decay * (c @ b.mT).tril()) @ x


def carried_over(x: Tensor, log_decay: Tensor, b: Tensor, c: Tensor) -> Tensor:
    """What earlier chunks add to each chunk's output. Shapes as in `scan_chunk`, with chunks first."""
    added = (b * (log_decay[..., -1:] - log_decay).exp()[..., None]).mT @ x  # (chunks, n, heads, state, head width)
    kept = log_decay[..., -1, None, None].exp()
    states = [torch.zeros_like(added[0])]
    for chunk_added, chunk_kept in zip(added[:-1], kept[:-1], strict=True):
        states.append(chunk_kept * states[-1] + chunk_added)
    return log_decay.exp()[..., None] * (c @ torch.stack(states))


def scan(x: Tensor, dt: Tensor, a: Tensor, b: Tensor, c: Tensor, chunk_steps: int) -> Tensor:
    """Manta's Eq. 3, discretised: h[t] = exp(a dt[t]) h[t-1] + dt[t] b[t] x[t], and y[t] = c[t] h[t].

    x and the result: (n, steps, heads, head width); dt: (n, steps, heads); a: (heads,); b, c: (n, steps, 1, state).
    """
    steps = x.shape[1]
    size = min(steps, chunk_steps)

    def chunks(part: Tensor) -> Tensor:  # -> (chunks, n, heads, size, last)
        padded = F.pad(part, (0, 0, 0, 0, 0, -steps % size)) if steps % size else part
        return padded.unflatten(1, (-1, size)).permute(1, 0, 3, 2, 4)

    parts = chunks(x * dt[..., None]), chunks((a * dt)[..., None])[..., 0].cumsum(-1), chunks(b), chunks(c)
    y = scan_chunk(*parts) + carried_over(*parts) if steps > size else scan_chunk(*parts)
    return y.permute(1, 0, 3, 2, 4).flatten(1, 2)[:, :steps]


@cache
def fused_scan() -> Callable[..., Tensor] | None:
    """mamba-ssm's CUDA kernel, which takes the arguments of `scan`; None where the extra is not installed."""
    try:
        from mamba_ssm.ops.triton.ssd_combined import mamba_chunk_scan_combined
    except ImportError:
        return None
    return mamba_chunk_scan_combined


def scan_for(x: Tensor) -> Callable[..., Tensor]:
    count, steps = x.shape[:2]
    is_large = steps >= FUSED_FROM_STEPS and count * steps >= FUSED_FROM_TOKENS
    return (x.is_cuda and is_large and fused_scan()) or scan


class Mamba2(nn.Module):
    """(n, steps, width) -> the same shape; each step sees only itself and earlier ones."""

    def __init__(self, width: int, *, state: int = 16, head_width: int = 32) -> None:
        super().__init__()
        inner = 2 * width
        if inner % head_width:
            raise ValueError(f"the width must be a multiple of {head_width // 2}, not {width}")
        heads, mixed = inner // head_width, inner + 2 * state
        self.projected_sizes, self.mixed_sizes = [inner, mixed, heads], [inner, state, state]
        self.in_proj = nn.Linear(width, sum(self.projected_sizes), bias=False)
        self.conv1d = nn.Conv1d(mixed, mixed, CONVOLUTION_TAPS, groups=mixed, padding=CONVOLUTION_TAPS - 1)
        first_dt = torch.empty(heads).uniform_(math.log(0.01), math.log(0.3)).exp()
        self.dt_bias = nn.Parameter(first_dt.expm1().log())  # softplus, inverted
        self.A_log = nn.Parameter(torch.empty(heads).uniform_(1, 4).log())
        self.D = nn.Parameter(torch.ones(heads))
        self.norm = nn.RMSNorm(inner, eps=1e-5)
        self.out_proj = nn.Linear(inner, width, bias=False)

    def convolve(self, x: Tensor) -> Tensor:
        """The causal depthwise convolution as shifted sums, which on short fragments is far quicker than `conv1d`."""
        taps = self.conv1d.weight[:, 0].T.flip(0).contiguous()  # (lag, channels)
        mixed = x * taps[0] + cast(Tensor, self.conv1d.bias)
        for lag in range(1, min(CONVOLUTION_TAPS, x.shape[1])):
            mixed = mixed.addcmul(F.pad(x[:, :-lag], (0, 0, lag, 0)), taps[lag])
        return mixed

    def forward(self, sequence: Tensor) -> Tensor:
        gate, mixed, dt = self.in_proj(sequence).float().split(self.projected_sizes, -1)
        x, b, c = F.silu(self.convolve(mixed)).split(self.mixed_sizes, -1)
        x = x.unflatten(-1, (len(self.D), -1))
        y = scan_for(x)(x, F.softplus(dt + self.dt_bias), -self.A_log.exp(), b[:, :, None], c[:, :, None], CHUNK_STEPS)
        y = (y + self.D[:, None] * x).flatten(2)
        return self.out_proj(self.norm(y * F.silu(gate)))
