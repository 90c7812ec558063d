"""Made parts under a fixed camera: good ones, and ones with a chip, a scratch, a crack, a stain or a missing hole."""

from dataclasses import dataclass

import cv2
import numpy as np

from assets.paint import WHITE, Canvas, mix, noise, rgb, rounded, to_bytes

DEFECTS = ("chip", "scratch", "missing hole", "crack", "stain")
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True)
class Design:
    """A plate with holes. Lengths are in pixels, from its centre."""

    picture: tuple[int, int] = (512, 384)  # width, height
    half_size: tuple[int, int] = (190, 125)
    holes: tuple[tuple[int, int, int], ...] = (
        (-140, -78, 19),
        (140, -78, 19),
        (140, 78, 19),
        (-140, 78, 19),
        (0, 0, 44),
    )
    colour: str = "aab0b8"
    ground: str = "24453c"
    grain: tuple[int, int] = (120, 6)  # rows and columns of its texture: brushed, where they differ
    roughness: float = 0.025
    turn_degrees: float = 3.0  # either way
    variety: float = 0.0  # how much size, outline, colour and mottling differ from one good part to the next


def render_part(seed: int, defect: str | None = None, design: Design | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The (height, width, 3) picture, and the (height, width) mask of its defect."""
    design, rng = design or Design(), np.random.default_rng(seed)
    width, height = design.picture
    shape, centre = (height, width), np.array(design.picture) / 2
    half = design.half_size * (1 + design.variety * rng.uniform(-0.12, 0.12, 2))
    body, flaw = Canvas.blank(width, height), Canvas.blank(width, height)
    edge = np.concatenate(
        [np.linspace(a, b, 5, endpoint=False) for a, b in zip(CORNERS, np.roll(CORNERS, -1, 0), strict=True)]
    )
    body.polygon(centre + rounded(edge * half + design.variety * rng.normal(0, 3, edge.shape)), WHITE)
    missing = rng.integers(len(design.holes) - 1) if defect == "missing hole" else None
    for number, (x, y, radius) in enumerate(design.holes):
        canvas, colour = (flaw, WHITE) if number == missing else (body, 0 * WHITE)
        canvas.ellipse(centre + np.array([x, y]), (radius, radius), colour)
    _draw_flaw(flaw, defect, centre, np.minimum(half, centre), rng)
    solid, marked = (canvas.shown()[..., :1] / np.float32(255) for canvas in (body, flaw))
    marked *= solid
    if defect == "chip":
        solid -= marked

    texture = design.roughness * (
        noise(rng, shape, design.grain) + noise(rng, shape, (height // 4, width // 4), octaves=2)
    )
    mottling = design.variety * (0.05 * noise(rng, shape, (7, 7)) + rng.normal(0, 0.08) + rng.normal(0, 0.02, 3))
    bevel = np.gradient(cv2.GaussianBlur(solid, (0, 0), 2), axis=0)[..., None]
    shade = {"scratch": 0.45, "crack": -0.55, "stain": -0.35}.get(defect or "", 0.0)
    surface = rgb(design.colour) * (1 + texture + mottling + 1.6 * bevel + shade * marked)

    pose = np.array(cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(-1, 1) * design.turn_degrees, 1), float)
    pose[:, 2] += rng.uniform(-8, 8, 2)
    surface, solid, marked = (
        np.atleast_3d(cv2.warpAffine(layer, pose, design.picture, borderMode=cv2.BORDER_REFLECT))
        for layer in (surface, solid, marked)
    )
    shadow = np.roll(cv2.GaussianBlur(solid, (0, 0), 5), 6, axis=0)[..., None]
    ground = rgb(design.ground) * (1 + 0.04 * noise(rng, shape, (60, 80)) - 0.45 * shadow)
    light = rng.uniform(0.9, 1.1) + 0.035 * noise(rng, shape, (2, 2), octaves=1)
    return to_bytes(mix(ground, surface, solid) * light + rng.normal(0, 1.5, (*shape, 1))), marked[..., 0] > 0.25


def _draw_flaw(
    canvas: Canvas, defect: str | None, centre: np.ndarray, half: np.ndarray, rng: np.random.Generator
) -> None:
    side = rng.choice([-1, 1])
    on_face = centre + half * (side * rng.uniform(0.4, 0.55), rng.uniform(-0.3, 0.3))
    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    blob = np.stack([np.cos(angles), np.sin(angles)], 1) * rng.uniform(0.6, 1.3, (9, 1))
    if defect == "chip":
        canvas.polygon(centre + half * (rng.uniform(-0.5, 0.5), side) + blob * (26, 19), WHITE)
    elif defect == "stain":
        canvas.polygon(on_face + rounded(blob * 13), WHITE)
    elif defect == "scratch":
        bend = np.array([(-side * 18, -42), rng.normal(0, 5, 2), (side * 18, 42)])
        canvas.stroke(on_face + rounded(bend, closed=False), 1.2, WHITE)
    elif defect == "crack":
        canvas.stroke(
            on_face + np.cumsum(rng.normal((-side * 6, 0), (1, 3), (22, 2)), 0), np.linspace(1.3, 0.5, 22), WHITE
        )
