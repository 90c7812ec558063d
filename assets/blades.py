"""The outline and veins of five trees' leaves. A blade starts at (0, 0) and reaches about (0, 1)."""

from dataclasses import dataclass

import numpy as np

from assets.paint import rounded


@dataclass(frozen=True)
class Blade:
    outline: np.ndarray  # (points, 2)
    ribs: list[np.ndarray]  # each (points, 2), from thick to thin
    veins: list[np.ndarray]  # finer than ribs

    def turned(self, degrees: float, scale: float) -> "Blade":
        matrix = scale * rotation(degrees)
        return Blade(self.outline @ matrix, [r @ matrix for r in self.ribs], [v @ matrix for v in self.veins])


def rotation(degrees: float) -> np.ndarray:
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def polar(degrees: np.ndarray | float, radius: np.ndarray | float) -> np.ndarray:
    """Points (..., 2), at angles from the midrib."""
    return np.stack([radius * np.sin(np.radians(degrees)), radius * np.cos(np.radians(degrees))], axis=-1)


def line(start: np.ndarray | tuple[float, float], end: np.ndarray | tuple[float, float]) -> np.ndarray:
    return np.linspace(start, end, 16)


def symmetric(half: np.ndarray) -> np.ndarray:
    return np.vstack([half, half[::-1] * (-1, 1)])


def pinnate(profile: list[tuple[float, float]], *, pairs: int, teeth: int, depth: float) -> Blade:
    """A blade with one midrib and a saw-toothed margin, from the control points of its right side."""
    edge = rounded(profile, closed=False)
    along = np.linspace(0, 1, 500)
    width = np.interp(along, edge[:, 1], edge[:, 0])
    tooth = depth * (along * teeth % 1) * np.minimum(width * 10, 1)
    rises = np.linspace(0.2, 0.9, pairs)
    tips = np.stack([np.interp(rises, along, width), rises], axis=1)
    veins = [line((0, max(y - 0.75 * x, 0)), (side * x, y)) for x, y in tips for side in (-1, 1)]
    return Blade(symmetric(np.stack([width + tooth, along + tooth], axis=1)), [line((0, 0), (0, 0.98))], veins)


def birch(rng: np.random.Generator) -> list[Blade]:
    width = rng.uniform(0.38, 0.46)
    profile = [(0, 0), (0.75 * width, 0.06), (width, 0.3), (0.6 * width, 0.6), (0.07, 0.82), (0, 1)]
    return [pinnate(profile, pairs=7, teeth=int(rng.integers(19, 25)), depth=0.028)]


def horse_chestnut(rng: np.random.Generator) -> list[Blade]:
    width, fan = rng.uniform(0.17, 0.2), rng.uniform(36, 41)
    profile = [(0, 0), (0.03, 0.15), (0.7 * width, 0.5), (1.15 * width, 0.78), (0.03, 0.93), (0, 1)]
    leaflet = pinnate(profile, pairs=11, teeth=34, depth=0.009)
    return [leaflet.turned(fan * k + rng.uniform(-4, 4), 0.85 - 0.04 * k**2) for k in (-3, 3, -2, 2, -1, 1, 0)]


def oak(rng: np.random.Generator) -> list[Blade]:
    sides, veins, lobes = [], [], rng.integers(4, 6)
    for side in (1, -1):
        edge, step = [(0.0, 0.0)], 0.72 / lobes
        for y in 0.08 + step * np.arange(lobes) + rng.uniform(-0.025, 0.025):
            reach = side * np.interp(y, (0, 0.5, 0.8), (0.11, 0.34, 0.17)) * rng.uniform(0.9, 1.1)
            rise = 0.45 * abs(reach)
            edge += [(0.3 * reach, y - 0.02), (reach, y + rise - 0.03), (reach, y + rise + 0.55 * step)]
            edge += [(0.45 * reach, y + 0.75 * step)]
            veins.append(line((0, y - 0.06), (0.92 * reach, y + rise + 0.02)))
        sides.append([*edge, (0.09 * side, 0.93), (0.04 * side, 1.02)])
    return [Blade(rounded(sides[0] + sides[1][::-1]), [line((0, 0), (0, 0.98))], veins)]


def maple(rng: np.random.Generator) -> list[Blade]:
    notch, fan = rng.uniform(0.38, 0.46), rng.uniform(0.95, 1.08)
    # Angle, radius, and whether the margin comes to a point there.
    margin = [(0, 0.95, 1), (6, 0.72, 0), (15, 0.77, 1), (15, 0.6, 0), (25, notch - 0.06, 0), (32, 0.6, 0)]
    margin += [(34, 0.76, 1), (41, 0.67, 0), (49, 0.86, 1), (56, 0.63, 0), (66, 0.68, 1), (67, 0.5, 0)]
    margin += [(79, notch - 0.1, 0), (90, 0.43, 0), (102, 0.56, 1), (109, 0.36, 0), (128, 0.35, 1), (135, 0.16, 0)]
    angle, radius, pointed = np.array([*margin, (160, 0.01, 1)]).T
    half = np.repeat(polar(fan * angle, radius), 1 + 2 * pointed.astype(int), axis=0)
    tips = [polar(side * fan * a, r) for a, r in ((49, 0.84), (102, 0.54)) for side in (-1, 1)] + [polar(0, 0.93)]
    veins = [
        line(share * tip, share * tip + 0.4 * tip @ rotation(turn))
        for tip in tips
        for share in (0.3, 0.48, 0.66)
        for turn in (-36, 36)
    ]
    return [Blade(rounded(symmetric(half)), [line((0, 0), tip) for tip in tips], veins)]


def ginkgo(rng: np.random.Generator) -> list[Blade]:
    fan, cleft = rng.uniform(58, 74), rng.uniform(0.2, 0.36)
    angles = np.linspace(-fan, fan, 61)
    ripple = 0.014 * np.sin(angles / 2.6 + rng.uniform(0, 6)) + rng.normal(0, 0.006, 61)
    rim = polar(angles, 0.72 + ripple - cleft * np.exp(-np.abs(angles) / 3.5)) + np.array([0, 0.16])
    waist = np.array([0.035, 0.2])
    veins = [rounded([(0, 0), (0, 0.18), point], closed=False) for point in rim[1::2]]
    return [Blade(rounded(np.vstack([(-0.01, -0.03), waist * (-1, 1), rim, waist, (0.01, -0.03)])), [], veins)]


TREES = {"birch": birch, "ginkgo": ginkgo, "horse chestnut": horse_chestnut, "maple": maple, "oak": oak}
