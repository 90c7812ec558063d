"""Frames to optical flow, with the camera's own motion set apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..media.footage import Footage

STEPS = 32
FLOW_SIDE = 128  # flow is computed on about FLOW_SIDE squared pixels
GAP_SECONDS = (0.03, 0.11)  # a step's two frames are this far apart: longer, and fast limbs outrun the flow
CHANGE_LEVELS = (0.3, 1.2)  # grey levels: below the first a change is rounding, above the second it is real
CHANGE_NOISES = (2.0, 3.0)  # the same bounds in a noisy clip, as multiples of its noise
FAINT_SHARE = 0.015  # of the largest change: in the dark, motion is hardly above the noise, and is kept all the same
EXPOSURE_CHANGE = 0.05  # more than this between two frames is a fade or the camera adjusting


@dataclass(frozen=True)
class Flow:
    """Velocities are in flow pixels a second."""

    subject: np.ndarray  # (steps, height, width, 2) what moves against the background
    camera: np.ndarray  # (steps, 2) how the whole picture moves


def step_frames(footage: Footage) -> np.ndarray:
    """(STEPS, 2) the earlier and the later frame of each step, evenly spread in time. Needs two frames or more."""
    gap = np.clip(footage.duration_seconds / STEPS, *GAP_SECONDS)
    last = len(footage.times) - 1
    half_frame = np.median(np.diff(footage.times)) / 2  # so that each moment takes its nearest frame
    starts = np.linspace(0, max(footage.times[-1] - gap, 0), STEPS)
    earlier = footage.indices_at(starts + half_frame).clip(0, last - 1)
    later = footage.indices_at(footage.times[earlier] + gap + half_frame).clip(earlier + 1, last)
    return np.stack([earlier, later], 1)


def steps_within(scene: np.ndarray) -> np.ndarray:
    """(STEPS, 2) pairs of neighbours in a scene, without those that straddle a long interruption."""
    pairs = np.stack([scene[:-1], scene[1:]], 1)
    gaps = np.diff(scene)
    pairs = pairs[gaps <= max(3, np.percentile(gaps, 25))]
    return pairs[np.linspace(0, len(pairs) - 1, STEPS).round().astype(int)]


def flow_size(width: int, height: int) -> tuple[int, int]:
    scale = FLOW_SIDE / np.sqrt(width * height)
    shortest, longest = FLOW_SIDE // 4, FLOW_SIDE * 4  # DIS needs room for its pyramid
    return int(np.clip(round(width * scale), shortest, longest)), int(np.clip(round(height * scale), shortest, longest))


def at_flow_size(grey: np.ndarray) -> np.ndarray:
    size = flow_size(*grey.shape[::-1])
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if grey.shape[1] > 1.5 * size[0] else cv2.INTER_LINEAR)


def brightening(greys: Sequence[np.ndarray]) -> float:
    """The gain that brings a dark clip to a usual level. It goes by the whole clip, so a fade-in does not set it."""
    highlights = np.percentile(np.stack([grey[::4, ::4] for grey in greys]), 99, axis=(1, 2))
    return float(np.clip(200 / max(np.percentile(highlights, 75), 1), 1, 8))


def dense_flow(pairs: Sequence[tuple[np.ndarray, np.ndarray]], gaps_seconds: np.ndarray, gain: float) -> Flow:
    """The flow within each pair of grey frames."""
    dis = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_FAST)
    dis.setFinestScale(1)
    dis.setGradientDescentIterations(8)  # these two take half of the preset's time, at no cost in accuracy
    dis.setVariationalRefinementIterations(2)
    steps = [_step(dis, *(cv2.convertScaleAbs(grey, alpha=gain) for grey in pair)) for pair in pairs]
    subject, camera = (np.stack(part) for part in zip(*steps, strict=True))
    rate = (1 / gaps_seconds).astype(np.float32)
    return Flow(subject * rate[:, None, None, None], camera * rate[:, None])


def _step(dis: cv2.DISOpticalFlow, earlier: np.ndarray, later: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # DIS spreads an object's flow over a plain background. Keeping flow only where the frames differ stops that,
    # and so stops the median from taking a lone object for the camera.
    exposure = _median((earlier[::8, ::8] + 1.0) / (later[::8, ::8] + 1.0))
    if abs(exposure - 1) > EXPOSURE_CHANGE:
        later = cv2.convertScaleAbs(later, alpha=exposure)
    flow = dis.calc(earlier, later, None)  # type: ignore[call-overload]
    followed = cv2.remap(later, flow, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)
    unexplained = _median(_difference(earlier, followed)[::4, ::4])
    changed = _changed(earlier, later, unexplained)
    camera = np.array([_median(flow[::4, ::4, axis] * changed[::4, ::4]) for axis in (0, 1)], np.float32)
    if np.abs(camera).max() > 0.1:
        shift = np.array([[1, 0, camera[0]], [0, 1, camera[1]]], np.float32)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        steadied = cv2.warpAffine(later, shift, later.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        changed = _changed(earlier, steadied, unexplained)
    return cv2.merge([(flow[..., axis] - camera[axis]) * changed for axis in (0, 1)]), camera


def _changed(earlier: np.ndarray, later: np.ndarray, unexplained: float) -> np.ndarray:
    """(height, width) from 0 to 1: whether the frames differ, by more than noise, at or near each pixel."""
    nearby = cv2.dilate(_difference(earlier, later), np.ones((9, 9), np.uint8))
    noise = min(unexplained, FAINT_SHARE * float(nearby.max()))
    low, high = (max(level, times * noise) for level, times in zip(CHANGE_LEVELS, CHANGE_NOISES, strict=True))
    return ((nearby - low) / (high - low)).clip(0, 1)


def _difference(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    return cv2.boxFilter(cv2.absdiff(earlier, later), cv2.CV_32F, (5, 5))


def _median(values: np.ndarray) -> float:
    """A few times quicker than NumPy's on small arrays, of which every step has several."""
    return float(np.partition(values, values.size // 2, axis=None)[values.size // 2])
