"""Endless classes of motion: random jointed figures, and performances of them. A point is a complex number."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from ...features.flow import STEPS

PARTS, KEYS = 10, 6
VARIETY = 0.25  # how far two performances of one class differ
INSTANT = 0.01  # the share of a performance over which a velocity is taken
# A rough person: torso, head, two arms and two legs of two parts each.
PERSON = {
    "parent": [0, 0, 0, 2, 0, 4, 0, 6, 0, 8],
    "joint": [0, 1, 0.9, 1, 0.9, 1, 0, 1, 0, 1],
    "rest": [-math.pi / 2, 0, 2.8, 0, -2.8, 0, 3.0, 0, -3.0, 0],
    "length": [0.5, 0.15, 0.28, 0.3, 0.28, 0.3, 0.4, 0.42, 0.4, 0.42],
    "radius": [0.14, 0.09, 0.06, 0.05, 0.06, 0.05, 0.08, 0.06, 0.08, 0.06],
    "shown": [1] * PARTS,
}


class Figures(NamedTuple):
    """n classes: each a body, and how it moves."""

    parent: Tensor  # (n, PARTS) the part that each hangs from
    joint: Tensor  # (n, PARTS) where along that part, from 0 to 1
    rest: Tensor  # (n, PARTS) its angle to that part
    length: Tensor  # (n, PARTS)
    radius: Tensor  # (n, PARTS)
    shown: Tensor  # (n, PARTS) 0 or 1
    keys: Tensor  # (n, 2 PARTS + 3, KEYS) key poses: angles, log foreshortenings, the root's x and y, and log zoom
    drift: Tensor  # (n, 2) the root's travel over a performance
    repeats: Tensor  # (n, 1) 1 for a cyclic action, 0 for one that happens once
    cycles: Tensor  # (n, 1) passes through the key poses


class Limbs(NamedTuple):
    """Each is (n, STEPS, 2, PARTS) complex: at each step, and an INSTANT later."""

    start: Tensor
    axis: Tensor  # from the start to the end


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def coin(probability: float | Tensor, *shape: int) -> Tensor:
    return (torch.rand(shape) < probability).float()


def _bodies(n: int) -> dict[str, Tensor]:
    """People, and creatures of a random build."""
    creature = {
        "parent": (torch.rand(n, PARTS) * torch.arange(PARTS)).floor(),
        "joint": uniform(0.5, 1, n, PARTS),
        "rest": uniform(-2, 2, n, PARTS),
        "length": uniform(0.1, 0.5, n, PARTS),
        "radius": uniform(0.04, 0.2, n, PARTS),
        "shown": (torch.arange(PARTS) < torch.randint(1, PARTS, (n, 1))).float(),
    }
    is_person = coin(0.6, n, 1).bool()
    bodies = {name: torch.where(is_person, torch.tensor(PERSON[name]), values) for name, values in creature.items()}
    posture = 0.8 * torch.randn(n, PARTS) * coin(0.3, n, PARTS)
    return bodies | {"parent": bodies["parent"].long(), "rest": bodies["rest"] + posture}


def _key_poses(n: int) -> Tensor:
    active = coin(uniform(0.2, 0.9, n, 1, 1), n, PARTS, 1)
    active[:, 0] *= 0.4  # a torso swings less than a limb
    angles = uniform(0.1, 0.9, n, PARTS, 1) * active
    foreshortenings = 0.2 * active * coin(0.4, n, PARTS, 1)
    root = uniform(0.02, 0.4, n, 2, 1) * coin(0.55, n, 2, 1)
    zoom = 0.15 * coin(0.2, n, 1, 1)
    amplitudes = torch.cat([angles, foreshortenings, root, zoom], 1)
    keys = amplitudes * torch.randn(n, amplitudes.shape[1], KEYS)
    return keys + uniform(0, 0.5, n, 1, 1) * (keys.roll(1, -1) + keys.roll(-1, -1))


def draw_figures(count: int) -> Figures:
    """The second half are hard twins of the first: the same body, moving the opposite way or partly otherwise."""
    n = (count + 1) // 2
    repeats = coin(0.4, n, 1)
    first = Figures(
        **_bodies(n),
        keys=_key_poses(n),
        drift=torch.randn(n, 2) * torch.tensor([3.0, 0.6]) * coin(0.25, n, 1),
        repeats=repeats,
        cycles=uniform(0.2, 1, n, 1).lerp(uniform(1.2, 4, n, 1), repeats),
    )
    opposite = coin(0.3, n, 1)
    altered = first.keys.lerp(_key_poses(n), coin(0.5, n, first.keys.shape[1], 1))
    twins = first._replace(keys=altered.lerp(-first.keys, opposite[..., None]), drift=first.drift * (1 - 2 * opposite))
    return Figures(*(torch.cat(pair)[:count] for pair in zip(first, twins, strict=True)))


def _poses(figures: Figures, time: Tensor) -> Tensor:
    """(n, moments, 2 PARTS + 3): the key poses, varied a little, and blended at this performance's own pace."""
    n, keys = len(time), figures.keys
    start, end = uniform(-0.1, 0.3, n, 1), uniform(0.7, 1.1, n, 1)
    once = ((time - start) / (end - start)).clamp(0, 1) * figures.cycles
    cyclic = time * figures.cycles * uniform(0.65, 1.5, n, 1) + torch.rand(n, 1)
    phase = once.lerp(cyclic, figures.repeats)
    blend = (4 * torch.cos(math.tau * (phase[..., None] - torch.arange(KEYS) / KEYS))).softmax(-1)
    keys = keys * (1 + VARIETY * torch.randn(*keys.shape[:2], 1))
    keys = keys + VARIETY * torch.randn_like(keys) * (0.6 * keys.std(-1, keepdim=True) + 0.03)
    return blend @ keys.mT


def perform(figures: Figures) -> Limbs:
    """One performance of each figure."""
    n = len(figures.rest)
    moments = (torch.linspace(0, 1, STEPS)[:, None] + torch.tensor([0, INSTANT])).flatten()
    time = moments ** uniform(0.75, 1.33, n, 1)
    bend, foreshortening, sway, zoom = _poses(figures, time).split([PARTS, PARTS, 2, 1], -1)
    angle = bend + (figures.rest + 0.6 * VARIETY * torch.randn(n, PARTS))[:, None]
    length = (figures.length * uniform(0.8, 1.2, n, PARTS))[:, None] * (foreshortening + zoom).exp()
    root = torch.view_as_complex(sway + time[..., None] * (figures.drift * uniform(0.6, 1.4, n, 1))[:, None])
    start, axis = root[..., None].repeat(1, 1, PARTS), torch.polar(length, angle)
    for part in range(1, PARTS):  # a parent always comes before its child
        parent = torch.arange(n), slice(None), figures.parent[:, part]
        start[..., part] = start[parent] + figures.joint[:, part, None] * axis[parent]
        axis[..., part] *= axis[parent].sgn()
    narrowing = uniform(1 - 1.6 * VARIETY, 1.1, n, 1, 1)  # as if seen from one side
    return Limbs(*(torch.complex(z.real * narrowing, z.imag).unflatten(1, (STEPS, 2)) for z in (start, axis)))
