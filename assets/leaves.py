"""Fallen leaves on wood, linen, pebbles and slate, as (384, 384, 3) uint8 RGB pictures."""

import cv2
import numpy as np

from assets.blades import TREES, Blade, line, rotation
from assets.paint import INK, Canvas, mix, noise, palette, pick, rgb, to_bytes

SIDE = 384
PAINTED = 2 * SIDE
SHAPE = (PAINTED, PAINTED)
SEASONS = [
    palette(pair) for pair in ("3f8a35 8fbb3f", "e9b62a c9801f", "c8352a ee8a2c", "6fa334 e3c23a", "d9701f a8431f")
]


def wood(rng: np.random.Generator) -> np.ndarray:
    planks, hue = [], pick(rng, palette("6b4c38 cdb08a 7f8f94"))
    for _ in range(4):
        shape = (PAINTED // 4, PAINTED)
        grain = 0.035 * np.sin(9 * noise(rng, shape, (4, 2), octaves=2)) + 0.04 * noise(rng, shape, (50, 4))
        plank = hue * (rng.uniform(0.9, 1.08) + grain)
        plank[:5] *= 0.4
        planks.append(plank)
    return np.ascontiguousarray(np.rot90(np.roll(np.vstack(planks), rng.integers(PAINTED), axis=0), pick(rng, (0, 1))))


def linen(rng: np.random.Generator) -> np.ndarray:
    weave = noise(rng, SHAPE, (240, 14), octaves=1) + noise(rng, SHAPE, (14, 240), octaves=1)
    return pick(rng, palette("e9e0cf b9cbd4 dcd3d6")) * (1 + 0.022 * weave + 0.02 * noise(rng, SHAPE, (3, 3)))


def pebbles(rng: np.random.Generator) -> np.ndarray:
    canvas, hues = Canvas.blank(SIDE, SIDE), palette("a8a49c 8f9296 bdb5a6 9a9187")
    canvas.gradient(0, SIDE, rgb("57534e"), rgb("57534e"))
    for centre in rng.uniform(0, SIDE, (1100, 2)):
        radii, hue = rng.uniform(7, 15, 2), pick(rng, hues)
        canvas.ellipse(centre + 1.5, radii + 1, INK, opacity=0.3)
        for inward in np.linspace(0, 1, 4):
            canvas.ellipse(centre - 2.5 * inward, radii * (1 - 0.5 * inward), hue * (0.88 + 0.16 * inward))
    return cv2.GaussianBlur(np.asarray(canvas.image.resize(SHAPE), np.float32), (0, 0), 1.5)


def slate(rng: np.random.Generator) -> np.ndarray:
    layers = cv2.GaussianBlur(np.round(1.5 * noise(rng, SHAPE, (3, 5), octaves=6)), (0, 0), 1.5)
    return pick(rng, palette("414b56 35494a")) * (lighting(5 * layers) + 0.04 * noise(rng, SHAPE, (8, 8), octaves=6))


GROUNDS = (wood, linen, pebbles, slate)


def lighting(height: np.ndarray) -> np.ndarray:
    """The brightness (rows, columns, 1) of a relief that is lit from the upper left."""
    down, across = np.gradient(height)
    return 1 + 0.3 * np.tanh(down + across)[..., None]


def trace(paths: list[np.ndarray], thickest: float, thinnest: float) -> np.ndarray:
    """The coverage (rows, columns, 1) of tapering lines."""
    mask = np.zeros(SHAPE, np.uint8)
    for path in paths:
        for index, width in enumerate(np.linspace(thickest, thinnest, len(path) - 1)):
            cv2.polylines(
                mask, [(16 * path[index : index + 2]).astype(np.int32)], False, (255,), round(width), cv2.LINE_AA, 4
            )
    return mask[..., None] / np.float32(255)


def lay(picture: np.ndarray, colours: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Put something on the picture, over its own soft shadow."""
    shadow = cv2.GaussianBlur(cv2.warpAffine(cover, np.array([[1.0, 0, 7], [0, 1, 10]]), SHAPE), (0, 0), 7)
    return mix(picture * (1 - 0.5 * shadow[..., None]), colours, cover)


def lay_blade(picture: np.ndarray, blade: Blade, colours: np.ndarray) -> np.ndarray:
    """Paint a blade whose points are pixels. It bulges between its veins, and browns at its edge."""
    mask = np.zeros(SHAPE, np.uint8)
    cv2.fillPoly(mask, [(16 * blade.outline).astype(np.int32)], (255,), cv2.LINE_AA, 4)
    veins = np.maximum(trace(blade.ribs, 5, 1), 0.65 * trace(blade.veins, 2, 1))
    from_vein = cv2.distanceTransform((veins < 0.3).astype(np.uint8), cv2.DIST_L2, 5)
    from_edge = cv2.distanceTransform(mask, cv2.DIST_L2, 5)[..., None]
    colours = colours * lighting(cv2.GaussianBlur(9 * np.tanh(from_vein / 22), (0, 0), 2))
    colours = mix(colours, rgb("6e3d18"), 0.45 * np.exp(-from_edge / 4))
    colours = mix(colours, mix(colours, rgb("f6eaa0"), 0.6), veins)
    return lay(picture, colours, mask[..., None] / np.float32(255))


def lay_leaf(
    picture: np.ndarray, name: str, rng: np.random.Generator, *, season: int, centre: np.ndarray, size: float
) -> np.ndarray:
    """Add a leaf of any bend and direction. `centre` and `size` are shares of the picture's side."""
    blades, stalk = TREES[name](rng), line((0, -rng.uniform(0.2, 0.34)), (0, 0.02))
    bend, matrix = rng.uniform(-0.22, 0.22), np.diag([rng.uniform(0.9, 1.08), 1]) @ rotation(rng.uniform(0, 360))

    def posed(points: np.ndarray) -> np.ndarray:
        return (points + bend * (points[:, 1:] - 0.3) ** 2 * (1, 0)) @ matrix

    extent = posed(np.vstack([stalk, *(blade.outline for blade in blades)]))
    (x, y), radius = cv2.minEnclosingCircle(extent.astype(np.float32))

    def placed(points: np.ndarray) -> np.ndarray:
        return PAINTED * (centre + (posed(points) - (x, y)) * size / (2 * radius))

    first, second = SEASONS[season % len(SEASONS)]
    colours = mix(first, second, 0.5 + 0.5 * np.tanh(0.8 * noise(rng, SHAPE, (4, 4), octaves=5)))
    mottle = noise(rng, SHAPE, (45, 45))
    colours = mix(colours * (1 + 0.025 * mottle), rgb("6e3d18"), np.clip(mottle - 2.6, 0, 0.7))
    picture = lay(picture, mix(first, rgb("8a6a30"), 0.6), trace([placed(stalk)], 9, 6))
    for blade in blades:
        in_pixels = Blade(placed(blade.outline), [*map(placed, blade.ribs)], [*map(placed, blade.veins)])
        picture = lay_blade(picture, in_pixels, colours)
    return picture


def photograph(picture: np.ndarray) -> np.ndarray:
    """Darken the corners, and shrink to the size that is shown."""
    offset = np.linspace(-1, 1, SIDE) ** 2
    vignette = 1.03 - 0.09 * np.add.outer(offset, offset)[..., None]
    return to_bytes(cv2.resize(picture.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA) * vignette)


def render_leaf(name: str, seed: int) -> np.ndarray:
    """A leaf of one of TREES. Successive seeds go round GROUNDS and SEASONS."""
    rng = np.random.default_rng(seed)
    ground = GROUNDS[seed % len(GROUNDS)](rng)
    centre, size = rng.uniform(0.45, 0.55, 2), rng.uniform(0.72, 0.92)
    return photograph(lay_leaf(ground, name, rng, season=seed, centre=centre, size=size))


def render_hard_leaf(name: str, seed: int) -> np.ndarray:
    """A leaf that lies among smaller ones of the other trees, and partly under them."""
    rng = np.random.default_rng(seed)
    picture = lay_leaf(GROUNDS[seed % len(GROUNDS)](rng), name, rng, season=seed, centre=np.full(2, 0.5), size=0.92)
    others = [other for other in TREES if other != name]
    for index, other in enumerate(others):
        outward = np.array([0, 0.42 if index else 0.22]) @ rotation(45 + 90 * index + rng.uniform(-15, 15))
        picture = lay_leaf(picture, other, rng, season=seed + 1 + index, centre=0.5 + outward, size=0.46)
    return photograph(picture)
