"""The part of describing that needs no network: decode the frames that matter, and find the motion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from app.features.flow import FLOW_SIDE, STEPS, Flow, brightening, dense_flow, flow_size, step_frames, to_grey
from app.features.scenes import main_scene, steps_within
from app.features.subject import WHOLE, cut, flow_window, follow, speed_of
from app.media.footage import Footage
from app.media.source import Rectangle

PICTURE_SIDE = 196
SUBJECT_SIDE = 154
MEANING_SIDE = 224  # as SigLIP 2 takes it
SUBJECT_FRAMES = 4
VELOCITY_SIDE = 22
READ_SIDE = 360  # the smallest subject window still has about SUBJECT_SIDE pixels at this size
BLANK_LEVELS = 2.0  # a picture whose every channel varies less than this is one flat colour
STILL_SPEED = 1.5  # flow pixels a second
CARRIED_SHARE = 0.3  # a subject this slow against the picture's own drift is moving with it, as on a conveyor
DRIFT_SPEED = 10.0  # flow pixels a second: a slower camera counts as steady


@dataclass(frozen=True)
class Frames:
    """Squares cut from a file's frames."""

    pixels: np.ndarray  # (frames, side, side, 3) uint8
    seconds: np.ndarray  # (frames,)
    windows: np.ndarray  # (frames, 4) x, y, width and height, as fractions of the frame


@dataclass(frozen=True)
class Movement:
    subject: Frames
    velocity: np.ndarray  # (frames, steps, side, side, 2) inside each of those windows, at the steps around its frame
    flow: np.ndarray  # (STEPS, 2, CROP, CROP) around the subject, in units of its own RMS speed
    seconds: np.ndarray  # (STEPS,)
    pace: np.ndarray  # (3,) what those units erase: the speed, and the camera's drift


@dataclass(frozen=True)
class Glimpses:
    """The networks' input for one file."""

    duration_seconds: float
    picture: Frames
    second_look: np.ndarray  # (MEANING_SIDE, MEANING_SIDE, 3) the same picture, for SigLIP 2
    movement: Movement | None  # None for an image, and for a clip in which nothing moves
    unbroken: bool = False  # as a Description has it

    @classmethod
    def of(cls, picture: np.ndarray, seconds: float, duration_seconds: float, movement: Movement | None) -> "Glimpses":
        whole = Frames(cut(picture, WHOLE, PICTURE_SIDE)[None], np.array([seconds]), np.array([WHOLE]))
        return cls(duration_seconds, whole, cut(picture, WHOLE, MEANING_SIDE), movement)

    @property
    def blank(self) -> bool:
        return self.movement is None and bool(cv2.meanStdDev(self.picture.pixels[0])[1].max() < BLANK_LEVELS)


def glimpse(footage: Footage) -> Glimpses:
    if len(footage.times) == 1:
        (frame,) = footage.frames([0])
        return Glimpses.of(frame.rgb(READ_SIDE), 0.0, 0.0, None)
    steps = step_frames(footage)
    *looks, middle = shown = [*footage.spread(SUBJECT_FRAMES).tolist(), int(footage.spread(1)[0])]
    greys, colours = _read(footage, {*steps.ravel().tolist(), *shown}, set(shown))
    scene, unbroken = main_scene(greys)
    if len(scene) < len(greys):
        steps = steps_within(scene)
        *looks, middle = shown = [
            *steps[STEPS // SUBJECT_FRAMES // 2 :: STEPS // SUBJECT_FRAMES, 0],
            steps[STEPS // 2, 0],
        ]
        colours |= _read(footage, set(), set(shown) - set(colours))[1]
    gain = brightening([greys[index] for index in scene])
    distinct, repeat = np.unique(steps, axis=0, return_inverse=True)  # a short clip has fewer steps than STEPS
    flow = dense_flow([(greys[a], greys[b]) for a, b in distinct], np.diff(footage.times[distinct])[:, 0], gain)
    movement = find_movement(
        Flow(flow.subject[repeat.ravel()], flow.camera[repeat.ravel()]),
        footage.times[steps].mean(1),
        partial(_cut_out, [brighten(colours[index], gain) for index in looks], footage.times[looks]),
    )
    picture = brighten(colours[middle], gain) if movement else colours[middle]
    return replace(Glimpses.of(picture, footage.times[middle], footage.duration_seconds, movement), unbroken=unbroken)


def _read(footage: Footage, grey: set[int], colour: set[int]) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """Small grey frames for the flow and larger colour ones for the backbone, in one pass."""
    greys, colours, size = {}, {}, None
    indices = sorted(grey | colour)
    for index, frame in zip(indices, footage.frames(indices), strict=True):
        if index in grey:
            small = frame.rgb(FLOW_SIDE)
            size = size or flow_size(small.shape[1], small.shape[0])
            greys[index] = to_grey(small, size)
        if index in colour:
            colours[index] = frame.rgb(READ_SIDE)
    return greys, colours


def brighten(picture: np.ndarray, gain: float) -> np.ndarray:
    return cv2.convertScaleAbs(picture, alpha=gain) if gain > 1.3 else picture


def _cut_out(pictures: Sequence[np.ndarray], seconds: np.ndarray, windows: Sequence[Rectangle]) -> Frames:
    pixels = [cut(picture, window, SUBJECT_SIDE) for picture, window in zip(pictures, windows, strict=True)]
    return Frames(np.stack(pixels), seconds, np.array(windows))


def find_movement(flow: Flow, step_seconds: np.ndarray, look: Callable[[list[Rectangle]], Frames]) -> Movement | None:
    """Follow the subject through STEPS steps of flow. `look` gives a frame of each equal stretch, near its window."""
    velocity, speed, drift = flow.subject, speed_of(flow.subject), flow.camera.mean(0)
    if _peak(speed) < CARRIED_SHARE * np.hypot(*drift):
        velocity = velocity + flow.camera[:, None, None]
        speed = speed_of(velocity)
    if _peak(speed) < STILL_SPEED:
        return None
    track = follow(speed)
    stretches = np.split(np.arange(STEPS), SUBJECT_FRAMES)
    subject = look([track.window(steps[len(steps) // 2]) for steps in stretches])
    inside = [
        [cut(velocity[step], window, VELOCITY_SIDE) for step in steps]
        for steps, window in zip(stretches, subject.windows.tolist(), strict=True)
    ]
    crop = flow_window(velocity, track)
    rms = np.sqrt(np.square(crop).mean()) + 1e-4
    return Movement(
        subject=subject,
        velocity=np.array(inside),
        flow=crop / rms,
        seconds=step_seconds,
        pace=np.array([np.log(rms), *np.arcsinh(drift / DRIFT_SPEED)]),
    )


def _peak(speed: np.ndarray) -> float:
    return float(np.percentile(speed[:, ::3, ::3], 99.9))
