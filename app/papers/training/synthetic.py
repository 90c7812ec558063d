"""Performances of jointed figures, rendered straight to the noisy flow windows that the motion model reads."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ...features.flow import STEPS
from ...networks import FLOW_SIDE
from .episodes import Batch, Pool, Shape
from .figures import PARTS, Figures, Limbs, coin, draw_figures, perform, uniform

GRID, REACH = 32, 1.3  # flow is drawn on GRID x GRID pixels, out to REACH from the figure's root
EDGE_SHARPNESS = 30
NOISE = 1.8
HELD_OUT_CLASSES, HELD_OUT_CLIPS = 32, 6


def _square(side: int) -> Tensor:
    """(side, side, 2) x and y, from -1 to 1."""
    line = torch.linspace(-1, 1, side)
    return torch.stack(torch.meshgrid(line, line, indexing="xy"), -1)


def _unit_speed(flow: Tensor) -> Tensor:
    return flow / (flow.square().mean((1, 2, 3, 4), keepdim=True).sqrt() + 1e-6)


def render(limbs: Limbs, radius: Tensor, shown: Tensor) -> Tensor:
    """(n, STEPS, 2, GRID, GRID) flow, in a view that follows the root. Later parts cover earlier ones."""
    pixels = REACH * torch.view_as_complex(_square(GRID)).flatten() + limbs.start[:, :, 0, :1]
    flow = torch.zeros_like(pixels)
    for part in range(PARTS):
        (start, next_start), (axis, next_axis) = (z[..., part, None].unbind(2) for z in limbs)
        local = (pixels - start) * (1 / axis)  # along the part in its real component, across it in the other
        velocity = next_start - start + local * (next_axis - axis)
        distance = ((local.real - local.real.clamp(0, 1)).square() + local.imag.square()).sqrt() * axis.abs()
        cover = (EDGE_SHARPNESS * (radius[:, part, None, None] - distance)).sigmoid() * shown[:, part, None, None]
        flow = flow + cover * (velocity - flow)
    return torch.stack([flow.real, flow.imag], 2).unflatten(-1, (GRID, GRID))


def spoil(flow: Tensor) -> Tensor:
    """Add what a camera and a flow estimator do."""
    n = len(flow)

    def strength(most: float, probability: float) -> Tensor:
        return NOISE * uniform(0, most, n, 1, 1, 1, 1) * coin(probability, n, 1, 1, 1, 1)

    def blotches(channels: int, steps: int, side: int) -> Tensor:
        coarse = torch.randn(n, channels, steps, side, side)
        return F.interpolate(coarse, (STEPS, GRID, GRID), mode="trilinear").transpose(1, 2)

    holes = (1 + strength(0.9, 0.9) * blotches(1, STEPS, 7)).clamp(min=0)
    flow = _unit_speed(flow) * holes
    misjudged = strength(0.5, 0.9) * blotches(2, STEPS, 8) * flow[:, :, :1].hypot(flow[:, :, 1:]).clamp(max=4)
    speckle = strength(0.5, 0.7) * blotches(2, STEPS, 10)
    shake = strength(0.6, 0.3) * blotches(2, 12, 2)
    bystanders = strength(3, 0.3) * blotches(2, 8, 4) * (blotches(1, 2, 6) - 0.7).clamp(min=0)
    uneven_pace = (strength(0.5, 0.6) * torch.randn(n, STEPS, 1, 1, 1)).exp()
    not_repeated = torch.rand(n, STEPS, 1, 1, 1) > strength(0.25, 0.2)
    return (flow + misjudged + speckle + shake + bystanders) * uneven_pace * not_repeated


def _track(flow: Tensor) -> tuple[Tensor, Tensor]:
    """The motion's smoothed centre (n, STEPS, 2) and its spread (n,): a batched likeness of the app's tracker."""
    energy = flow.square().sum(2).flatten(2)
    floor = 0.05 * energy.flatten(1).quantile(0.99, dim=1)
    energy = (energy - floor[:, None, None]).clamp(min=0).sqrt() + 1e-9
    places, mass, steps = _square(GRID).flatten(0, 1), energy.sum(2), torch.arange(STEPS)
    nearby = (-0.5 * ((steps[:, None] - steps) / 2.5).square()).exp() + 1e-3
    centre = nearby @ energy @ places / (nearby @ mass[..., None])
    scatter = (energy * torch.cdist(centre, places[None]).square()).sum((1, 2))
    return centre, (scatter / mass.sum(1)).sqrt()


def window(flow: Tensor) -> Tensor:
    """(n, STEPS, 2, FLOW_SIDE, FLOW_SIDE) around the motion, a little off in size and place."""
    n = len(flow)
    centre, spread = _track(flow)
    half = ((2 * spread).clamp(0.3, 1.3) * uniform(-0.25, 0.45, n).exp())[:, None, None]
    centre = centre + 0.1 * half * torch.randn(n, 1, 2)
    grid = _square(FLOW_SIDE) * half[..., None, None] + centre[:, :, None, None]
    crops = F.grid_sample(flow.flatten(0, 1), grid.flatten(0, 1), align_corners=True)
    return _unit_speed(crops.unflatten(0, (n, STEPS)))


def film(figures: Figures) -> Tensor:
    """One clip of each figure."""
    n = len(figures.rest)
    radius = figures.radius * uniform(0.8, 1.25, n, PARTS) + uniform(0.02, 0.12, n, 1)  # flow bleeds past edges
    shown = figures.shown * F.pad(coin(0.95, n, PARTS - 1), (1, 0), value=1)  # a limb may be hidden, the torso not
    return window(spoil(render(perform(figures), radius, shown)))


def synthetic_batch(shape: Shape) -> Batch:
    """An episode of new classes, drawn from torch's generator and on its default device."""
    figures, clips = draw_figures(shape.way), shape.shots + shape.queries
    inputs = torch.cat([film(figures) for _ in range(clips)])
    return Batch(inputs, torch.arange(shape.way).repeat(clips), shape.way * shape.shots)


def synthetic_pool(seed: int) -> Pool:
    """Classes to validate or test on. Training draws its seeds from 63 bits, so it never meets them."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        inputs, labels, _ = synthetic_batch(Shape(HELD_OUT_CLASSES, 1, HELD_OUT_CLIPS - 1))
    return Pool(labels.tolist(), range(len(labels)), lambda indices: inputs[list(indices)])
