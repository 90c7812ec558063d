"""Backdrops for the clips. The ground is clear below HORIZON, where people stand."""

import numpy as np
from PIL import Image

from assets.paint import INK, WHITE, Canvas, mix, noise, palette, pick, rgb, rounded, to_bytes

WIDTH, HEIGHT, HORIZON = 320, 240, 180
SKIES = [palette(pair) for pair in ("6db6ee dff1fa", "86a9e0 ffe0c2", "5fb9dd f3f7e4")]
PASTELS = palette("e8b196 f0d9a4 a9c8c0 d9a0a0 b5bfdc e6dccb")
ACCENTS = palette("d9594c 3c8d8a e9a93a 4a6fa5")


def sky(canvas: Canvas, rng: np.random.Generator) -> None:
    upper, lower = pick(rng, SKIES)
    canvas.gradient(0, HORIZON, upper, lower)
    sun = rng.uniform((30, 20), (290, 50))
    for radius in range(40, 10, -3):
        canvas.ellipse(sun, radius, rgb("fff8dc"), opacity=0.06 if radius > 13 else 1)
    for x in np.arange(20, WIDTH, 110) + rng.uniform(0, 60, 3):
        y, size = rng.uniform(22, 70), rng.uniform(7, 12)
        canvas.stroke([(x - 2.2 * size, y), (x + 2.2 * size, y)], size / 2, WHITE * 0.97)
        for along, puff in ((-1.2, 0.75), (-0.1, 1.15), (1.1, 0.85)):
            canvas.ellipse((x + along * size, y + size * (0.4 - puff)), puff * size, WHITE)


def hills(canvas: Canvas, rng: np.random.Generator, top: float, bottom: float, colour: np.ndarray) -> None:
    crest = np.stack([np.linspace(-40, WIDTH + 40, 8), rng.uniform(top, bottom, 8)], axis=1)
    canvas.polygon(np.vstack([rounded(crest, closed=False), (WIDTH, HEIGHT), (0, HEIGHT)]), colour)


def speckle(canvas: Canvas, rng: np.random.Generator, top: float, colours: list[np.ndarray], count: int) -> None:
    for x, y in rng.uniform((0, top), (WIDTH, HEIGHT), (count, 2)):
        canvas.ellipse((x, y), np.array([1.3, 0.8]) * rng.uniform(0.5, 1.3), pick(rng, colours))


def foliage(
    canvas: Canvas, rng: np.random.Generator, centre: tuple[float, float], size: float, hue: np.ndarray
) -> None:
    for layer, light in enumerate((0.78, 0.92, 1.05, 1.18)):
        for offset in rng.uniform(-1, 1, (16, 2)) * size * (0.7 - 0.06 * layer):
            radius = size * rng.uniform(0.3, 0.45) / (1 + 0.55 * layer)
            canvas.ellipse(centre + offset * (1, 0.8) - layer * size * 0.05, radius, hue * light)


def park(canvas: Canvas, rng: np.random.Generator) -> None:
    sky(canvas, rng)
    hills(canvas, rng, 105, 150, rgb("a9cdb4"))
    hills(canvas, rng, 140, 168, rgb("8dbf7c"))
    canvas.gradient(170, HEIGHT, rgb("93c563"), rgb("5c9e48"))
    for x in range(0, WIDTH, 9):
        canvas.stroke([(x, 158), (x, 173)], 1.4, rgb("f3eee0"))
    canvas.box(0, 162, WIDTH, 1.6, rgb("f3eee0"))
    for x in np.array([10, 130, 260]) + rng.uniform(0, 55, 3):
        size, hue = rng.uniform(26, 42), pick(rng, palette("4f9a52 6aa84a 3f8a5c d99a3d"))
        canvas.ellipse((x, 181), (size * 0.8, 4), INK, opacity=0.14)
        canvas.stroke([(x, 177), (x + 1, 175 - 2 * size)], (4.5, 2.5), rgb("7a573c"))
        foliage(canvas, rng, (x, 170 - 2 * size), size, hue)
        foliage(canvas, rng, (x + rng.uniform(25, 60), 170), 12, rgb("4c9450"))
    for x, y in rng.uniform((0, 182), (WIDTH, HEIGHT), (420, 2)):
        canvas.stroke([(x, y), (x + rng.uniform(-2, 2), y - 4)], (0.6, 0.2), rgb("62a546") * rng.uniform(0.8, 1.25))
    speckle(canvas, rng, 184, palette("ffffff ffe066 f7a8c4"), 50)


def beach(canvas: Canvas, rng: np.random.Generator) -> None:
    sky(canvas, rng)
    canvas.gradient(118, HORIZON, rgb("2b86b8"), rgb("74d6d0"))
    for x, y in rng.uniform((0, 121), (WIDTH, 170), (90, 2)):
        canvas.ellipse((x, y), (rng.uniform(3, 11), 0.5), WHITE, opacity=0.4)
    x = rng.uniform(50, 270)
    canvas.polygon([(x, 121), (x, 96), (x + 14, 121)], WHITE)
    canvas.polygon([(x - 2, 121), (x - 2, 102), (x - 11, 121)], ACCENTS[0])
    canvas.polygon([(x - 13, 123), (x + 16, 123), (x + 11, 128), (x - 9, 128)], rgb("34456b"))
    for top, colour in ((160, "f4fbf8"), (169, "d9c08f"), (176, "f0dcab")):
        hills(canvas, rng, top, top + 9, rgb(colour))
    speckle(canvas, rng, 184, palette("d8bd88 fff3d6 c9a878"), 320)
    x, bend = pick(rng, ((22, 1), (298, -1)))
    crown = np.array([x + 20 * bend, rng.uniform(55, 75)])
    trunk = rounded(np.array([(x, 190), (x - 2 * bend, 120), crown]), closed=False)
    canvas.stroke(trunk, np.linspace(5.5, 3, len(trunk)), rgb("9a7249"))
    for angle in np.linspace(-0.25, np.pi + 0.25, 8):
        reach = np.array([np.cos(angle), -np.sin(angle)]) * rng.uniform(38, 50)
        frond = rounded([crown, crown + 0.7 * reach - (0, 10), crown + reach * (1.15, 0.7) + (0, 14)], closed=False)
        radii = 0.4 + 4.5 * np.sin(np.linspace(0, np.pi, len(frond)))
        canvas.stroke(frond, radii, rgb("3c9458") * rng.uniform(0.8, 1.15))


def window(canvas: Canvas, left: float, top: float, width: float, height: float) -> None:
    canvas.box(left - 2, top - 2, width + 4, height + 4, rgb("faf6ec"))
    canvas.box(left, top, width, height, rgb("8dbbd6"))
    canvas.polygon([(left, top), (left + width, top), (left, top + height)], WHITE, opacity=0.22)
    canvas.box(left + width / 2 - 0.6, top, 1.2, height, rgb("faf6ec"))
    canvas.box(left, top + height * 0.4, width, 1.2, rgb("faf6ec"))
    canvas.box(left - 3, top + height + 2, width + 6, 1.5, rgb("a09486"))


def street(canvas: Canvas, rng: np.random.Generator) -> None:
    sky(canvas, rng)
    left = rng.uniform(-40, 0)
    for index in rng.permutation(len(PASTELS)):
        width, top, accent = rng.uniform(72, 92), pick(rng, (22, 56, 56)) + rng.uniform(-8, 4), pick(rng, ACCENTS)
        canvas.box(left, top, width, HORIZON - top, PASTELS[index])
        canvas.box(left - 2, top - 4, width + 4, 5, PASTELS[index] * 0.7)
        for y in np.arange(98, top + 6, -34):
            for column in (0.2, 0.5, 0.8):
                window(canvas, left + column * width - 6, y, 12, 19)
        window(canvas, left + 9, 142, width - 42, 27)
        canvas.box(left + width - 24, 141, 16, 39, accent * 0.75)
        for stripe, x in enumerate(np.arange(left + 8, left + width - 6, 7)):
            canvas.stroke([(x, 132), (x, 139)], 3.5, WHITE if stripe % 2 else accent)
        left += width
    canvas.gradient(HORIZON, HEIGHT, rgb("b5b0ab"), rgb("d3cdc4"))
    for x in range(-200, WIDTH + 200, 26):
        canvas.stroke([(x, HORIZON), (160 + (x - 160) * 1.7, HEIGHT)], 0.35, rgb("a09a94"))
    for y in (180, 189, 201, 216, 235):
        canvas.box(0, y, WIDTH, 0.5, rgb("a09a94"))


def room(canvas: Canvas, rng: np.random.Generator) -> None:
    wall, accent = mix(pick(rng, PASTELS), WHITE, 0.35), pick(rng, ACCENTS)
    canvas.gradient(0, HORIZON, wall, wall * 0.92)
    for stripe in range(0, WIDTH, 16):
        canvas.polygon([(stripe, 0), (stripe + 7, 0), (stripe + 7, HORIZON), (stripe, HORIZON)], WHITE, opacity=0.13)
    for y in range(HORIZON, HEIGHT, 8):
        for start in np.arange(rng.uniform(-70, 0), WIDTH, 70):
            canvas.box(start, y, 70, 8, rgb("8f6642"))
            canvas.box(start + 0.7, y + 0.7, 70, 8, rgb("c99a66") * rng.uniform(0.92, 1.06))
    canvas.box(0, HORIZON - 7, WIDTH, 7, rgb("faf6ec"))
    x, shelf = rng.permutation([rng.uniform(25, 45), rng.uniform(205, 230)])
    window(canvas, x, 38, 70, 80)
    for fold, offset in enumerate((-10, -5, 0, 70, 75, 80)):
        canvas.stroke([(x + offset, 33), (x + offset, 132)], 3.4, mix(accent, WHITE, 0.25 + 0.15 * (fold % 2)))
    canvas.stroke([(x - 17, 30), (x + 87, 30)], 1.3, rgb("6b4c35"))
    canvas.polygon([(x + 24, 166), (x + 46, 166), (x + 42, 186), (x + 28, 186)], rgb("c4714b"))
    foliage(canvas, rng, (x + 35, 151), 17, rgb("4c9460"))
    canvas.box(shelf, 68, 68, 116, rgb("9a7048"))
    for y in range(72, 180, 28):
        canvas.box(shelf + 4, y, 60, 24, rgb("5f432d"))
        for book in range(rng.integers(6, 11)):
            tall = rng.uniform(14, 22)
            canvas.box(shelf + 5 + 5.7 * book, y + 24 - tall, 5, tall, pick(rng, ACCENTS + PASTELS))
    canvas.ellipse((160, 44), 15, accent * 0.8)
    canvas.ellipse((160, 44), 12.5, WHITE)
    canvas.stroke([(160, 35), (160, 44), (166, 47)], 0.7, INK)


def mountains(canvas: Canvas, rng: np.random.Generator) -> None:
    sky(canvas, rng)
    for x in rng.permutation(np.arange(0, WIDTH + 1, 80)) + rng.uniform(-20, 20, 5):
        peak = np.array([x, rng.uniform(50, 100)])
        canvas.polygon(np.add(peak, [(0, 0), (125, 130), (-125, 130)]), rgb("93a3c4") * rng.uniform(0.94, 1.05))
        canvas.polygon(np.add(peak, [(0, 0), (25, 26), (13, 22), (6, 32), (-4, 22), (-13, 29), (-23, 24)]), WHITE)
        canvas.polygon(np.add(peak, [(0, 0), (125, 130), (25, 130), (2, 55), (8, 30)]), rgb("34456b"), opacity=0.2)
    hills(canvas, rng, 150, 172, rgb("7fa383"))
    canvas.gradient(174, HEIGHT, rgb("b3c277"), rgb("8ea653"))
    for x in rng.uniform(0, WIDTH, 16):
        size, hue = rng.uniform(6, 12), rgb("35705a") * rng.uniform(0.85, 1.25)
        canvas.box(x - 1, 170, 2, 10, rgb("6b4c35"))
        for tier in range(4):
            y, half = 175 - tier * size * 0.85, size * (1 - 0.2 * tier)
            canvas.polygon([(x - half, y), (x + half, y), (x, y - 1.6 * size)], hue * (1 + 0.05 * tier))
    speckle(canvas, rng, 182, palette("7c9648 7c9648 c8d28a ffffff b79ad9"), 380)


SCENES = (park, beach, street, room, mountains)


def backdrop(index: int, rng: np.random.Generator) -> Image.Image:
    """A supersampled scene, with the grain of gouache on paper. Successive indices go round SCENES."""
    canvas = Canvas.blank(WIDTH, HEIGHT)
    SCENES[index % len(SCENES)](canvas, rng)
    levels = np.asarray(canvas.image, np.float32)
    return Image.fromarray(to_bytes(levels * (1 + 0.014 * noise(rng, levels.shape, (45, 60)))))
