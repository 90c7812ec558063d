"""People acting in scenes, as lists of (240, 320, 3) uint8 RGB frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from assets.figures import Figure, Person
from assets.paint import Canvas
from assets.poses import ACTIONS, IDLE, KICK, TWO_ARMED_WAVE, Action
from assets.scenes import WIDTH, backdrop

FRAMES_PER_SECOND = 25
EASE_SECONDS = 0.35


@dataclass(frozen=True)
class Segment:
    start_seconds: float
    end_seconds: float
    label: str


UNTAUGHT = "kick"
CLOSING_SECONDS = 1.2
ROUTINE = (
    Segment(1.5, 4.5, "wave"),
    Segment(6.0, 8.6, "walk right"),
    Segment(10.0, 14.2, "jumping jacks"),
    Segment(15.7, 18.3, UNTAUGHT),
    Segment(20.0, 22.6, "walk left"),
    Segment(24.0, 28.8, "squat"),
)


def perform(
    action: Action,
    rng: np.random.Generator,
    count: int,
    *,
    outfit: int,
    middle: tuple[float, float],
    height_pixels: float,
) -> list[Figure]:
    """A random person, at their own tempo, whose feet are at `middle` halfway through `count` frames."""
    person, turn, start = Person.random(rng, outfit), rng.uniform(-28, 28), rng.random()
    cycle_frames = action.cycle_seconds * rng.uniform(0.9, 1.15) * FRAMES_PER_SECOND
    figures = []
    for cycles in (np.arange(count) - count / 2) / cycle_frames:
        pose = action.pose(start + cycles, turn)
        x = middle[0] + pose.pace * cycles * height_pixels
        figures.append(Figure(person, pose, (x, middle[1]), height_pixels))
    return figures


def film(scene: Image.Image, *figures: Figure) -> np.ndarray:
    canvas = Canvas(scene.copy())
    for figure in figures:
        figure.draw(canvas)
    return canvas.shown()


def render_action(name: str, seed: int) -> list[np.ndarray]:
    """A clip of one of ACTIONS. The seed alone sets the scene, person, size, place, tempo and length."""
    rng = np.random.default_rng(seed)
    scene, count = backdrop(seed, rng), int(rng.uniform(2.1, 2.9) * FRAMES_PER_SECOND)
    middle = (WIDTH / 2 + rng.uniform(-35, 35), rng.uniform(212, 228))
    figures = perform(ACTIONS[name], rng, count, outfit=seed, middle=middle, height_pixels=rng.uniform(125, 172))
    return [film(scene, figure) for figure in figures]


def render_hard_action(seed: int) -> list[np.ndarray]:
    """A small figure waves both arms, as in jumping jacks, while someone walks by behind."""
    rng = np.random.default_rng(seed)
    scene, count = backdrop(seed, rng), 3 * FRAMES_PER_SECOND
    waving = perform(TWO_ARMED_WAVE, rng, count, outfit=seed, middle=(105, 222), height_pixels=112)
    passing = perform(ACTIONS["walk left"], rng, count, outfit=seed + 3, middle=(225, 192), height_pixels=72)
    return [film(scene, *figures) for figures in zip(passing, waving, strict=True)]


def render_recording(seed: int, routine: Sequence[Segment] = ROUTINE) -> Iterator[np.ndarray]:
    """One person goes through a routine, and stands idle in its gaps."""
    rng = np.random.default_rng(seed)
    scene, person, actions = backdrop(seed, rng), Person.random(rng, seed), ACTIONS | {UNTAUGHT: KICK}
    x, height_pixels = 68.0, 135
    for seconds in (
        np.arange(round((routine[-1].end_seconds + CLOSING_SECONDS) * FRAMES_PER_SECOND)) / FRAMES_PER_SECOND
    ):
        turn = 20 if x < WIDTH / 2 else -20
        pose = IDLE.pose(seconds / IDLE.cycle_seconds, turn)
        for segment in routine:
            inside = min(seconds - segment.start_seconds, segment.end_seconds - seconds)
            if inside > 0:
                action, ramp = actions[segment.label], min(inside / EASE_SECONDS, 1)
                phase = (seconds - segment.start_seconds) / action.cycle_seconds
                pose = pose.toward(action.pose(phase, turn), ramp**2 * (3 - 2 * ramp))
                x += pose.pace * height_pixels / (action.cycle_seconds * FRAMES_PER_SECOND)
        yield film(scene, Figure(person, pose, (x, 220), height_pixels))
