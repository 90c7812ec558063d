"""The default method's work on overlapping windows: each flow step, and each view of the backbone, is made once."""

from collections import OrderedDict
from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import torch

from app.features.description import Description
from app.features.extractor import DefaultExtractor, assemble
from app.features.flow import Flow, brightening, dense_flow, flow_size, to_grey
from app.features.glimpses import SUBJECT_FRAMES, SUBJECT_SIDE, Frames, Glimpses, brighten, find_movement, glimpse
from app.features.scenes import main_scene, steps_within
from app.features.subject import cut
from app.features.windows import Moment, Window
from app.media.source import Rectangle
from models.backbone import View

T = TypeVar("T")

# A frame that the backbone has seen stands in for others this near: in seconds, or as a share of the window.
SUBJECT_REACH = (0.3, 1 / 6)
PICTURE_REACH = (0.6, 1 / 3)
VIEWS_KEPT = 48


class SharedGlimpses:
    """`glimpse` for windows. What is kept of a moment goes when the last window that holds it does."""

    def __init__(self) -> None:
        self._greys: WeakKeyDictionary[Moment, np.ndarray] = WeakKeyDictionary()
        self._flows: WeakKeyDictionary[Moment, dict[float, Flow]] = WeakKeyDictionary()  # by the later frame's second
        self._subjects: WeakKeyDictionary[Moment, tuple[np.ndarray, Rectangle]] = WeakKeyDictionary()
        self._pictures: WeakKeyDictionary[Moment, np.ndarray] = WeakKeyDictionary()

    def __call__(self, window: Window) -> Glimpses:
        footage = window.footage
        if len(window.moments) == 1:
            return glimpse(footage)
        greys = dict(enumerate(map(self._grey, window.moments)))
        scene = main_scene(greys).indices
        steps, gain = steps_within(scene), brightening([greys[index] for index in scene])
        moments = [window.moments[index] for index in scene]
        flows = [self._flow(window.moments[earlier], window.moments[later], gain) for earlier, later in steps]
        movement = find_movement(
            Flow(np.concatenate([flow.subject for flow in flows]), np.concatenate([flow.camera for flow in flows])),
            footage.times[steps].mean(1),
            partial(self._subject, moments, window.trim[0], gain),
        )
        middle = _nearest(moments, 0.5, self._pictures, PICTURE_REACH)
        if middle not in self._pictures:
            self._pictures[middle] = brighten(middle.picture, gain) if movement else middle.picture
        seconds = middle.start_seconds - window.trim[0]
        return Glimpses.of(self._pictures[middle], seconds, footage.duration_seconds, movement)

    def _grey(self, moment: Moment) -> np.ndarray:
        if moment not in self._greys:
            height, width = moment.picture.shape[:2]
            self._greys[moment] = to_grey(moment.picture, flow_size(width, height))
        return self._greys[moment]

    def _flow(self, earlier: Moment, later: Moment, gain: float) -> Flow:
        known = self._flows.setdefault(earlier, {})
        if later.start_seconds not in known:
            gap = np.array([later.start_seconds - earlier.start_seconds])
            known[later.start_seconds] = dense_flow([(self._grey(earlier), self._grey(later))], gap, gain)
        return known[later.start_seconds]

    def _subject(self, moments: Sequence[Moment], start: float, gain: float, wanted: Sequence[Rectangle]) -> Frames:
        """The first window to look at a moment decides which part of it is seen."""
        seen = []
        for number, part in enumerate(wanted):
            moment = _nearest(moments, (number + 0.5) / SUBJECT_FRAMES, self._subjects, SUBJECT_REACH)
            if moment not in self._subjects:
                self._subjects[moment] = cut(brighten(moment.picture, gain), part, SUBJECT_SIDE), part
            seen.append((*self._subjects[moment], moment.start_seconds - start))
        pixels, windows, seconds = map(np.array, zip(*seen, strict=True))
        return Frames(pixels, seconds, windows)


def _nearest(moments: Sequence[Moment], share: float, seen: Container[Moment], reach: tuple[float, float]) -> Moment:
    """The moment at this share of a window, or the nearest one within reach that has been seen already."""
    wanted = moments[int(share * len(moments))]
    limit = max(reach[0], reach[1] * (moments[-1].end_seconds - moments[0].start_seconds))

    def distance(moment: Moment) -> float:
        return abs(moment.start_seconds - wanted.start_seconds)

    return min(
        (moment for moment in moments if moment in seen and distance(moment) <= limit), key=distance, default=wanted
    )


class SharedViews:
    """`DefaultExtractor.encode` for one file at a time, without a second look at pixels that were seen lately."""

    def __init__(self, extractor: DefaultExtractor) -> None:
        self.extractor = extractor
        self._recent: OrderedDict[tuple[str, bytes], Any] = OrderedDict()

    def encode(self, batch: Sequence[Glimpses]) -> list[Description]:
        return [self._describe(file) for file in batch]

    def _describe(self, file: Glimpses) -> Description:
        extractor, movement = self.extractor, file.movement
        meaning = self._once("meaning", file.second_look, lambda: extractor.meanings([file])[0])
        moving = (self._see(movement.subject), extractor.motions([movement])[0]) if movement else None
        return assemble(file, self._see(file.picture), meaning, moving)

    def _see(self, frames: Frames) -> View:
        backbone = self.extractor.backbone()
        views = [
            self._once("view", square, partial(backbone, torch.from_numpy(square[None]))) for square in frames.pixels
        ]
        return View(*(torch.cat(parts) for parts in zip(*views, strict=True)))

    def _once(self, kind: str, pixels: np.ndarray, make: Callable[[], T]) -> T:
        key = kind, pixels.tobytes()
        self._recent[key] = made = self._recent.pop(key) if key in self._recent else make()
        if len(self._recent) > VIEWS_KEPT:
            self._recent.popitem(last=False)
        return made
