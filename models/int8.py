"""A transformer's linear layers in 8-bit integers, on the oneDNN kernels that PyTorch ships for x86.

The network stays the PyTorch module that it was: only those layers are swapped. Plain int8 ruins it, because a few
channels and a few tokens are far larger than the rest. So each channel gives half of its range to the weights
(SmoothQuant; Xiao et al., 2023), and each token has a scale of its own, which also keeps pictures from affecting
each other in a batch.
"""

import functools
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from .device import choose_dtype, uses_int8

RANGES = Path(__file__).with_name("ranges")  # as `python -m benchmarks.int8 --write` takes them from drawn pictures
TOP, ZERO = 127, 128  # inputs are unsigned bytes, from ZERO - TOP to ZERO + TOP
# Of a layer's median range. A quiet channel may wake on other pictures, and a huge one would drown the other weights.
RANGE_BOUNDS = (1, 8)
# Every patch of a flat background is rounded alike, and the later blocks magnify this layer's error into a texture.
KEPT_IN_FLOAT = "0.mlp.fc2"
TINY = 1e-12
SCRATCH_BYTES = 16 << 20


class IntegerProduct:
    """Unsigned bytes, less ZERO, times (outputs, inputs) int8 weights that have a scale for each output."""

    def __init__(self, weights: Tensor, scales: Tensor) -> None:
        packed = torch.ops.onednn.qlinear_prepack(weights, None)
        no_offsets = torch.zeros(len(weights), dtype=torch.long)
        self._weights = (packed, scales, no_offsets)

    def __call__(self, levels: Tensor) -> Tensor:
        plain_floats: tuple[object, ...] = (None, 1.0, 0, torch.float32, "none", [], "")  # no bias, scale or function
        return torch.ops.onednn.qlinear_pointwise.default(levels, 1.0, ZERO, *self._weights, *plain_floats)


@functools.cache
def top_weight() -> int:
    """127, or 63 on a CPU without VNNI, which adds products in pairs in 16 bits. Found by trying the largest."""
    size = 64
    product = IntegerProduct(torch.full((size, size), TOP, dtype=torch.int8), torch.ones(size))
    sums = product(torch.full((size, size), ZERO + TOP, dtype=torch.uint8))
    return TOP if (sums == size * TOP**2).all() else TOP // 2


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, input_range: Tensor) -> None:
        """`input_range` is (inputs,) the largest size that each channel was seen to reach."""
        super().__init__()
        low, high = (bound * input_range.median() for bound in RANGE_BOUNDS)
        self.smoothing = (layer.weight.square().sum(0).sqrt().clamp(min=TINY) / input_range.clamp(low, high)).sqrt()
        weights = layer.weight / self.smoothing
        scales = _largest(weights) / top_weight()
        self.product = IntegerProduct(weights.div_(scales).round_().to(torch.int8), scales[:, 0])
        self.bias = layer.bias.clone()

    def forward(self, tokens: Tensor) -> Tensor:
        smooth = tokens * self.smoothing
        scales = _largest(smooth).div_(TOP)
        levels = smooth.mul_(scales.reciprocal()).add_(ZERO + 0.5).to(torch.int16)  # the cast rounds down
        sums = self.product(levels.to(torch.uint8))  # straight from floats, this cast is three times as slow
        return torch.addcmul(self.bias, sums, scales, out=sums)


def _largest(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(-1, keepdim=True), rows.amin(-1, keepdim=True).neg_()).clamp_(min=TINY)


def ranges_file(name: str) -> Path:
    return RANGES / f"{name}.safetensors"


def quantise(blocks: nn.Module, name: str) -> None:
    """Turn frozen float32 blocks on the CPU to int8, by the ranges that are shipped under this name."""
    for path, input_range in load_file(ranges_file(name)).items():
        layer = blocks.get_submodule(path)
        assert isinstance(layer, nn.Linear)
        if path != KEPT_IN_FLOAT:
            blocks.set_submodule(path, Int8Linear(layer, input_range.float()))
    for layer in blocks.modules():
        if isinstance(layer, nn.GELU):
            layer.approximate = "none"  # five times as quick as "tanh", and nearer to it than int8 can tell


def place(network: nn.Module, device: torch.device, name: str | None) -> torch.dtype:
    """Freeze a network, in the device's quickest form. Returns the type of its input.

    `name` is that of its blocks' ranges; without one it stays in floats.
    """
    network.eval().requires_grad_(False)
    # glibc hands freed memory back beyond twice the largest block that it has freed (mallopt(3), M_MMAP_THRESHOLD).
    # Until it has freed one like this, every layer's output is faulted in anew, which takes a third of the time.
    torch.empty(SCRATCH_BYTES, dtype=torch.uint8)
    if name and uses_int8(device):
        quantise(network.get_submodule("blocks"), name)
        return torch.float32
    network.to(device, dtype := choose_dtype(device))
    return dtype


def input_ranges(blocks: nn.Module, run: Callable[[], object]) -> dict[str, Tensor]:
    """What `quantise` reads: the range of each linear layer's input while `run` uses the blocks."""
    paths = {layer: path for path, layer in blocks.named_modules() if isinstance(layer, nn.Linear)}
    ranges: dict[str, Tensor] = {}

    def note(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        reached = inputs[0].abs().amax((0, 1)).half()
        ranges[paths[layer]] = ranges.get(paths[layer], reached).maximum(reached)

    hooks = [layer.register_forward_pre_hook(note) for layer in paths]
    run()
    for hook in hooks:
        hook.remove()
    return ranges
