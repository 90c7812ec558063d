"""A jointed cartoon person: a 3D skeleton, seen from the front and painted back to front."""

from dataclasses import dataclass

import numpy as np

from assets.paint import INK, WHITE, Canvas, mix, palette, pick, rgb, rounded
from assets.poses import STRIDE, Pose

SKINS = palette("f6cfb0 eab68f d59a6b b0734a 875436")
HAIRS = palette("2b2226 4a2f22 7b4524 c58b3c a8421f 33303f")
SHIRTS = palette("e5484d f28c28 f6c633 1fa67a 2688d9 7c5cd6 ee6fa5 f4f1ea 12a5b5")
TROUSERS = palette("2d4470 3e6aa3 33363f 7a5c43 4b5d3c 6b2f45 5d6673")
OUTLINE = 0.004
# Cross-sections of the shirt, in body heights: height over the hips, half width, half depth.
TORSO = np.array([(0.015, 0.086, 0.062), (0.12, 0.076, 0.056), (0.22, 0.09, 0.064), (0.285, 0.094, 0.05)])


@dataclass(frozen=True)
class Person:
    skin: np.ndarray  # (3,), like the other colours
    hair: np.ndarray
    shirt: np.ndarray
    trousers: np.ndarray
    shoes: np.ndarray
    hairstyle: str
    striped: bool
    sleeve: float  # bones that the cloth covers, from 0 to 2
    trouser_leg: float
    build: float

    @classmethod
    def random(cls, rng: np.random.Generator, outfit: int) -> "Person":
        """Successive outfits go round the shirts and trousers, so that no class has a uniform by chance."""
        shirt, trousers = SHIRTS[outfit % len(SHIRTS)], TROUSERS[outfit % len(TROUSERS)]
        skin, hair, shoes = (pick(rng, colours) for colours in (SKINS, HAIRS, SHIRTS))
        style, striped = pick(rng, ("short", "short", "bob", "bun", "curls")), rng.random() < 0.4
        sleeve, leg = pick(rng, (0.6, 0.6, 1.85)), pick(rng, (0.85, 1.9, 1.9))
        return cls(skin, hair, shirt, trousers, shoes, style, striped, sleeve, leg, rng.uniform(0.95, 1.15))


def chain(root: np.ndarray, angles: np.ndarray, lengths: tuple[float, float], outward: int) -> np.ndarray:
    """A limb's three joints (3, 3), as (sideways, up, forward)."""
    swing, spread = np.radians(angles.reshape(2, 2)).T
    bones = np.stack([outward * np.sin(spread), -np.cos(spread) * np.cos(swing), np.cos(spread) * np.sin(swing)], 1)
    return np.vstack([root, root + np.cumsum(bones * np.array(lengths)[:, None], axis=0)])


def shoe(ankle: np.ndarray, toe_degrees: float, outward: int) -> np.ndarray:
    """The centres of the heel and the toe, (2, 3)."""
    sin, cos = np.sin(np.radians(toe_degrees)), np.cos(np.radians(toe_degrees))
    along, down = np.array([0.25 * outward, sin, cos]), np.array([0, -cos, sin])
    return ankle + np.array([-0.008 * along + 0.014 * down, 0.062 * along + 0.02 * down])


class Figure:
    """One person in one pose, standing at the pixel `feet`."""

    def __init__(self, person: Person, pose: Pose, feet: tuple[float, float], height_pixels: float) -> None:
        self.person, self.pose, self.feet, self.scale = person, pose, np.array(feet), height_pixels
        self.sin, self.cos = np.sin(np.radians(pose.turn)), np.cos(np.radians(pose.turn))
        lean, sway = np.radians([pose.lean, pose.sway])
        self.spine = np.array([np.sin(sway), np.cos(lean), np.sin(lean)])
        self.arms, self.legs, self.shoes = [], [], []
        for side, outward in enumerate((-1, 1)):
            across = np.array([outward * person.build, 0, 0])
            self.arms.append(chain(0.262 * self.spine + 0.086 * across, pose.arms[side], (0.15, 0.135), outward))
            self.legs.append(chain(0.041 * across, pose.legs[side], (0.22, 0.215), outward))
            self.shoes.append(shoe(self.legs[side][2], pose.toes[side], outward))
        # The lowest sole touches the ground; and unless the person walks, the hips move while the feet stay.
        lowest = min(points[:, 1].min() for points in self.shoes) - 0.02
        planted = min(leg[2, 2] for leg in self.legs) * (1 - abs(pose.pace) / STRIDE)
        self.hips = np.array([0, pose.hop - lowest, -planted])

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) from the hips -> (..., 2) pixels."""
        return self.feet + self.scale * (points + self.hips) @ np.array([[self.cos, 0], [0, -1], [self.sin, 0]])

    def draw(self, canvas: Canvas) -> None:
        for spread in (1.0, 0.8, 0.6):
            canvas.ellipse(self.feet, np.array([0.26, 0.035]) * spread * self.scale, INK, opacity=0.09)
        far, near = (1, 0) if self.sin > 0 else (0, 1)
        far_light = 1 - 0.16 * self.sin**2
        self._arm(canvas, far, far_light)
        self._leg(canvas, far, far_light)
        self._leg(canvas, near, 1)
        self._torso(canvas)
        self._head(canvas)
        self._arm(canvas, near, 1)

    def _solid(self, canvas: Canvas, points: np.ndarray, radii: np.ndarray, colour: np.ndarray) -> None:
        """An outlined, rounded form, lit from the upper left."""
        centres, size = self.project(points), radii * self.scale
        canvas.stroke(centres, size + OUTLINE * self.scale, mix(colour, INK, 0.55))
        canvas.stroke(centres, size, colour * 0.87)
        canvas.stroke(centres - size[:, None] * (0.2, 0.1), size * 0.76, colour)

    def _cloth(self, canvas: Canvas, limb: np.ndarray, radii: np.ndarray, bones: float, colour: np.ndarray) -> None:
        stops = [*range(int(bones) + 1), bones - 0.08]
        covered = np.stack([np.interp(stops, range(3), column) for column in (*limb.T, radii)], axis=1)
        self._solid(canvas, covered[:, :3], covered[:, 3] + 0.005, colour)

    def _arm(self, canvas: Canvas, side: int, light: float) -> None:
        arm, person = self.arms[side], self.person
        radii = np.array([0.027, 0.022, 0.016]) * person.build
        hand = mix(arm[1], arm[2], np.array([[1.17], [1.32]]))
        self._solid(canvas, np.vstack([arm, hand]), np.append(radii, (0.023, 0.019)), person.skin * light)
        self._cloth(canvas, arm, radii, person.sleeve, person.shirt * light)

    def _leg(self, canvas: Canvas, side: int, light: float) -> None:
        leg, person = self.legs[side], self.person
        radii = np.array([0.042, 0.031, 0.019]) * person.build
        self._solid(canvas, leg, radii, person.skin * light)
        self._solid(canvas, self.shoes[side] - (0, 0.007, 0), np.array([0.023, 0.018]), WHITE * 0.96 * light)
        self._solid(canvas, self.shoes[side] + np.array([0, 0.003, 0]), np.array([0.021, 0.015]), person.shoes * light)
        self._cloth(canvas, leg, radii, person.trouser_leg, person.trousers * light)

    def _band(self, heights: np.ndarray, *, left: float = -1, grow: float = 0) -> np.ndarray:
        """The shirt's outline between the first and last of `heights`, from `left` (-1 is its edge) to the right."""
        width, depth = (np.interp(heights, TORSO[:, 0], column) for column in TORSO.T[1:])
        half = np.hypot(width * self.cos, depth * self.sin) * self.person.build + grow
        centres = self.project(heights[:, None] * self.spine)
        up = self.project(self.spine) - self.project(np.zeros(3))
        across = half[:, None] * self.scale * np.array([-up[1], up[0]]) / np.linalg.norm(up)
        return np.vstack([centres + left * across, (centres + across)[::-1]])

    def _torso(self, canvas: Canvas) -> None:
        shirt, heights = self.person.shirt, np.array([0, 0.02, 0.12, 0.22, 0.3])
        edge = heights + OUTLINE * np.array([-1, 0, 0, 0, 1])
        canvas.polygon(rounded(self._band(edge, grow=OUTLINE)), mix(shirt, INK, 0.55))
        canvas.polygon(rounded(self._band(heights)), shirt)
        if self.person.striped:
            for low in np.arange(0.05, 0.24, 0.045):
                canvas.polygon(self._band(np.array([low, low + 0.018])), WHITE if shirt.min() < 200 else TROUSERS[0])
        canvas.polygon(rounded(self._band(heights[:-1] * 1.2, left=0.5)), INK, opacity=0.12)
        self._solid(canvas, self.spine * np.array([[0.297], [0.34]]), np.array([0.024, 0.021]), self.person.skin * 0.93)

    def _head(self, canvas: Canvas) -> None:
        person, sin = self.person, self.sin
        centre, size = self.project(0.33 * self.spine + (0, 0.068, 0.008)), 0.076 * self.scale

        def blob(x: float, y: float, width: float, height: float, colour: np.ndarray) -> None:
            canvas.ellipse(centre + size * np.array([x, y]), (size * width, size * height), colour)

        def curve(points: list[tuple[float, float]], *, closed: bool = True) -> np.ndarray:
            return centre + size * rounded(points, closed=closed)

        for x, y, width, height in _hair_masses(person.hairstyle, sin):
            blob(x, y, width, height, person.hair)
        for colour, grow in ((mix(person.skin, INK, 0.45), 0.05), (person.skin, 0)):
            blob(0.16 * sin, 0.08, 0.86 - 0.08 * abs(sin) + grow, 0.94 + grow, colour)
            blob(0.9 * sin, 0.24, 0.15 + grow, 0.13 + grow, colour)
        part = 0.3 + 0.4 * sin
        fringe = [(-1.0, 0.25 * sin), (-1.05, -0.7), (0, -1.3), (1.05, -0.7), (1.0, -0.25 * sin), (0.72, -0.3)]
        canvas.polygon(curve([*fringe, (part, -0.62), (part - 0.3, -0.36), (-0.7, -0.3)]), person.hair)
        for outward in (-1, 1):
            if outward * sin < 0.2:
                blob(0.88 * outward * self.cos + 0.12 * outward * sin**2, 0.16, 0.16, 0.21, person.skin * 0.92)
            if outward * sin < 0.88:
                eye = 0.34 * outward * self.cos + 0.64 * sin
                blob(eye * 1.25 - 0.3 * sin, 0.38, 0.15, 0.1, mix(person.skin, rgb("e8605a"), 0.3))
                blob(eye, 0.04, 0.09, 0.125, INK)
        half = 0.14 + 0.16 * self.cos
        smile = [(0.58 * sin - half, 0.5), (0.58 * sin, 0.74), (0.58 * sin + half, 0.5)]
        canvas.stroke(curve(smile, closed=False)[::3], 0.05 * size, rgb("7a2c2c"))


def _hair_masses(style: str, sin: float) -> list[tuple[float, float, float, float]]:
    """Ellipses behind the face, as (x, y, half width, half height) in head radii."""
    curls = [(np.cos(a) - 0.2 * sin, -0.3 - 0.85 * np.sin(a), 0.36, 0.36) for a in np.linspace(-0.3, np.pi + 0.3, 9)]
    extras = {"short": [], "bob": [(-0.3 * sin, 0.15, 1.1 - 0.2 * abs(sin), 1.05)], "curls": curls}
    extras["bun"] = [(-0.85 * sin, -1.25 + 0.35 * abs(sin), 0.45, 0.42)]
    return [(-0.1 * sin, -0.2, 1.0, 0.95), *extras[style]]
