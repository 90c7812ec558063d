"""The frames of overlapping windows, in which each flow step and each square for the backbone is made once."""

from collections.abc import Container, Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ..features.flow import Flow, at_flow_size, dense_flow, steps_within
from ..features.model_inputs import (
    SUBJECT_FRAMES,
    ClipFrames,
    Frames,
    ModelInputs,
    brighten,
    clip_inputs,
    model_inputs,
    subject_square,
)
from ..media.source import Rectangle
from .windows import Moment, Window

# A frame that the backbone has seen stands in for others this near: in seconds, or as a share of the window.
SUBJECT_REACH = (0.3, 1 / 6)
PICTURE_REACH = (0.6, 1 / 3)


class MomentMemory:
    """What has been made of each moment. It goes when the last window that holds the moment does."""

    def __init__(self) -> None:
        self.greys: WeakKeyDictionary[Moment, np.ndarray] = WeakKeyDictionary()
        self.flows: WeakKeyDictionary[Moment, dict[float, Flow]] = WeakKeyDictionary()  # by the later frame's second
        self.subjects: WeakKeyDictionary[Moment, tuple[np.ndarray, Rectangle]] = WeakKeyDictionary()
        self.pictures: WeakKeyDictionary[Moment, np.ndarray] = WeakKeyDictionary()

    def inputs_of(self, window: Window) -> ModelInputs:
        return clip_inputs(WindowFrames(window, self)) if len(window.moments) > 1 else model_inputs(window.footage)


class WindowFrames(ClipFrames):
    def __init__(self, window: Window, memory: MomentMemory) -> None:
        self.footage, self._start, self._memory = window.footage, window.trim[0], memory
        self._moments = self._scene = window.moments
        for moment in window.moments:
            if moment not in memory.greys:
                memory.greys[moment] = at_flow_size(cv2.cvtColor(moment.picture, cv2.COLOR_RGB2GRAY))
        self.greys = {index: memory.greys[moment] for index, moment in enumerate(window.moments)}

    def keep_to(self, scene: np.ndarray) -> np.ndarray:
        self._scene = [self._moments[index] for index in scene]
        return steps_within(scene)

    def flow(self, pairs: np.ndarray, gain: float) -> Flow:
        flows = []
        for earlier, later in pairs:
            known, second = (
                self._memory.flows.setdefault(self._moments[earlier], {}),
                self._moments[later].start_seconds,
            )
            if second not in known:
                gap = np.array([second - self._moments[earlier].start_seconds])
                known[second] = dense_flow([(self.greys[earlier], self.greys[later])], gap, gain)
            flows.append(known[second])
        return Flow(np.concatenate([flow.subject for flow in flows]), np.concatenate([flow.camera for flow in flows]))

    def subject(self, gain: float, windows: Sequence[Rectangle]) -> Frames:
        """The first window to look at a moment decides which part of it is seen."""
        known, seen = self._memory.subjects, []
        for number, part in enumerate(windows):
            moment = self._nearest((number + 0.5) / SUBJECT_FRAMES, known, SUBJECT_REACH)
            if moment not in known:
                known[moment] = subject_square(moment.picture, part, gain), part
            seen.append((*known[moment], moment.start_seconds - self._start))
        pixels, parts, seconds = map(np.array, zip(*seen, strict=True))
        return Frames(pixels, seconds, parts)

    def middle(self, gain: float) -> tuple[np.ndarray, float]:
        known = self._memory.pictures
        moment = self._nearest(0.5, known, PICTURE_REACH)
        if moment not in known:
            known[moment] = brighten(moment.picture, gain)
        return known[moment], moment.start_seconds - self._start

    def _nearest(self, share: float, seen: Container[Moment], reach: tuple[float, float]) -> Moment:
        """The moment at this share of the scene, or the nearest one within reach that has been seen already."""
        moments = self._scene
        wanted = moments[int(share * len(moments))]
        limit = max(reach[0], reach[1] * (moments[-1].end_seconds - moments[0].start_seconds))

        def distance(moment: Moment) -> float:
            return abs(moment.start_seconds - wanted.start_seconds)

        return min((m for m in moments if m in seen and distance(m) <= limit), key=distance, default=wanted)
