"""The part of describing that needs no network: decode the frames that matter, and find the motion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from ..media.converter import grey_of
from ..media.footage import Footage
from ..media.source import Rectangle
from .flow import FLOW_SIDE, STEPS, Flow, at_flow_size, brightening, dense_flow, step_frames, steps_within
from .shots import main_scene
from .subject import WHOLE, cut, flow_window, follow, speed_of

PICTURE_SIDE = 196
SUBJECT_SIDE = 154
SIGLIP_SIDE = 224  # as SigLIP 2 takes it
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
class ModelInputs:
    """The networks' input for one file."""

    duration_seconds: float
    picture: Frames
    siglip: np.ndarray  # (SIGLIP_SIDE, SIGLIP_SIDE, 3) the same picture, for SigLIP 2
    movement: Movement | None  # None for an image, and for a clip in which nothing moves
    unbroken: bool = False  # as Features have it

    @classmethod
    def of(
        cls, picture: np.ndarray, seconds: float, duration_seconds: float, movement: Movement | None
    ) -> "ModelInputs":
        whole = Frames(cut(picture, WHOLE, PICTURE_SIDE)[None], np.array([seconds]), np.array([WHOLE]))
        return cls(duration_seconds, whole, cut(picture, WHOLE, SIGLIP_SIDE), movement)

    @property
    def blank(self) -> bool:
        return self.movement is None and bool(cv2.meanStdDev(self.picture.pixels[0])[1].max() < BLANK_LEVELS)


class DecodedClip:
    """One pass over the footage reads all that a clip of one scene needs."""

    def __init__(self, footage: Footage) -> None:
        self.footage, self.greys, self._colours = footage, dict[int, np.ndarray](), dict[int, np.ndarray]()
        self._steps = step_frames(footage)
        self._shown = [*footage.spread(SUBJECT_FRAMES).tolist(), int(footage.spread(1)[0])]  # the middle is last
        self._read(grey={*self._steps.ravel().tolist(), *self._shown}, colour=set(self._shown))

    def keep_to(self, scene: np.ndarray) -> np.ndarray:
        """From now on, give only frames of this scene. Returns (STEPS, 2) the earlier and later frame of each step."""
        if len(scene) < len(self.greys):
            self._steps, apart = steps_within(scene), STEPS // SUBJECT_FRAMES
            self._shown = [*self._steps[apart // 2 :: apart, 0], self._steps[STEPS // 2, 0]]
            self._read(grey=set(), colour=set(self._shown) - set(self._colours))
        return self._steps

    def flow(self, pairs: np.ndarray, gain: float) -> Flow:
        greys = [(self.greys[earlier], self.greys[later]) for earlier, later in pairs]
        return dense_flow(greys, np.diff(self.footage.times[pairs])[:, 0], gain)

    def subject(self, gain: float, windows: Sequence[Rectangle]) -> Frames:
        """A frame from each of SUBJECT_FRAMES equal stretches, cut to its window."""
        shown = self._shown[:-1]
        pixels = [
            cut(brighten(self._colours[i], gain), window, SUBJECT_SIDE)
            for i, window in zip(shown, windows, strict=True)
        ]
        return Frames(np.stack(pixels), self.footage.times[shown], np.array(windows))

    def middle(self, gain: float) -> tuple[np.ndarray, float]:
        return brighten(self._colours[self._shown[-1]], gain), self.footage.times[self._shown[-1]]

    def _read(self, *, grey: set[int], colour: set[int]) -> None:
        indices = sorted(grey | colour)
        for index, frame in zip(indices, self.footage.frames(indices), strict=True):
            if index in grey:
                self.greys[index] = at_flow_size(grey_of(frame, FLOW_SIDE))
            if index in colour:
                self._colours[index] = frame.rgb(READ_SIDE)


def model_inputs(footage: Footage) -> ModelInputs:
    if len(footage.times) > 1:
        return clip_inputs(DecodedClip(footage))
    (frame,) = footage.frames([0])
    return ModelInputs.of(frame.rgb(READ_SIDE), 0.0, 0.0, None)


def clip_inputs(clip: DecodedClip) -> ModelInputs:
    scene, unbroken = main_scene(clip.greys)
    steps, gain = clip.keep_to(scene), brightening([clip.greys[index] for index in scene])
    distinct, repeat = np.unique(steps, axis=0, return_inverse=True)  # a short clip has fewer steps than STEPS
    flow = clip.flow(distinct, gain)
    movement = find_movement(
        Flow(flow.subject[repeat.ravel()], flow.camera[repeat.ravel()]),
        clip.footage.times[steps].mean(1),
        partial(clip.subject, gain),
    )
    inputs = ModelInputs.of(*clip.middle(gain if movement else 1.0), clip.footage.duration_seconds, movement)
    return replace(inputs, unbroken=unbroken)


def brighten(picture: np.ndarray, gain: float) -> np.ndarray:
    return cv2.convertScaleAbs(picture, alpha=gain) if gain > 1.3 else picture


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
