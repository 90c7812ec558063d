"""The default method's motion model: a small CNN reads each step's optical flow, Matryoshka Mamba the sequence."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .manta import MatryoshkaMamba, ScaleOutputs
from .pretrained import Pretrained

FLOW_SIDE = 24
STEP_LAYERS = ((3, 32, 2), (32, 64, 1), (64, 96, 2), (96, 128, 2))  # channels in, channels out, stride
SLOW_SPEED = 0.1  # in units of the clip's RMS speed: below it, the square root would blow noise up


def step_encoder(width: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    side = FLOW_SIDE
    for inputs, outputs, stride in STEP_LAYERS:
        layers += [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
        side //= stride
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(outputs * side**2, width), nn.LayerNorm(width))


class MotionManta(Pretrained):
    def __init__(self, width: int = 128, scales: Sequence[int] = (1, 2, 4)) -> None:
        super().__init__()
        self.width, self.scales = width, tuple(scales)
        self.step = step_encoder(width)
        self.matryoshka = MatryoshkaMamba(width, scales)

    def forward(self, flow: Tensor) -> ScaleOutputs:
        """flow: (n, steps, 2, 24, 24), x then y, in units of each clip's RMS speed."""
        speed = flow[:, :, :1].hypot(flow[:, :, 1:])
        compressed = torch.cat([flow / (speed + SLOW_SPEED).sqrt(), speed.log1p()], 2)
        steps = self.step(compressed.flatten(0, 1).contiguous(memory_format=torch.channels_last))
        return self.matryoshka(steps.unflatten(0, flow.shape[:2]))
