"""Footage to the networks' inputs for its steps, a few seconds at a time. No step or piece crosses a cut."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ..media.converter import grey_of
from ..media.footage import Footage
from .flow import FLOW_SIDE, at_flow_size, brightening, dense_flow
from .model_inputs import PICTURE_SIDE, brighten
from .shots import ShotFrame, frames_by_shot
from .subject import WHOLE, cut, flow_window, follow, speed_of

STEP_SECONDS = 0.4
MIN_GAP_SECONDS = 0.075  # between the two frames of a flow
PIECE_STEPS = 8  # about as long as the clips that the motion model was trained on
VELOCITY_SIDE = 14
LEVEL_FLOWS = 6  # either side, over which a speed is taken
SLOWEST_UNIT = 0.3  # flow pixels a second: what is stiller is not scaled up, or its noise would look like movement


@dataclass(frozen=True)
class Step:
    start_seconds: float
    end_seconds: float
    opens_shot: bool
    picture: np.ndarray  # (side, side, 3) its middle frame
    greys: list[np.ndarray]  # for the flow, from the last one of the step before
    gaps_seconds: np.ndarray  # between those


@dataclass(frozen=True)
class PieceInputs:
    pictures: np.ndarray  # (steps, side, side, 3)
    velocity: np.ndarray  # (flows, side, side, 2) over the whole picture
    flow: np.ndarray  # (flows, 2, CROP, CROP) around the subject, in units of the RMS speed of that moment
    flows_a_step: list[int]


def pieces_of(footage: Footage) -> Iterator[list[Step]]:
    """From one pass, in constant memory. An image is one step, in which nothing moves."""
    for _, shot in groupby(frames_by_shot(footage), key=lambda frame: frame.shot):
        held: list[Step] = []
        for step in _steps(shot):
            held.append(step)
            if len(held) >= 1.5 * PIECE_STEPS:  # so that no piece is only a remnant
                yield held[:PIECE_STEPS]
                del held[:PIECE_STEPS]
        yield held


def _steps(shot: Iterable[ShotFrame]) -> Iterator[Step]:
    greys: dict[float, np.ndarray] = {}  # by their second
    for number, frames in enumerate(_by_step(shot)):
        for frame in frames:
            if not greys or frame.start_seconds - max(greys) >= MIN_GAP_SECONDS:
                greys[frame.start_seconds] = at_flow_size(grey_of(frame.frame, FLOW_SIDE))
        last = max(greys)
        seconds = list(greys) if len(greys) > 1 else [last, last]
        picture = cut(frames[len(frames) // 2].frame.rgb(PICTURE_SIDE), WHOLE, PICTURE_SIDE)
        gaps = np.diff(seconds).clip(MIN_GAP_SECONDS)
        yield Step(
            frames[0].start_seconds, frames[-1].end_seconds, not number, picture, [greys[at] for at in seconds], gaps
        )
        greys = {last: greys[last]}


def _by_step(shot: Iterable[ShotFrame]) -> Iterator[list[ShotFrame]]:
    """A shot's last step takes in what is left, if that is under half a step."""
    held: list[ShotFrame] = []
    for frame in shot:
        held.append(frame)
        if frame.start_seconds - held[0].start_seconds >= 1.5 * STEP_SECONDS:
            end = held[0].start_seconds + STEP_SECONDS
            count = max(1, sum(early.start_seconds + early.end_seconds < 2 * end for early in held[:-1]))
            yield held[:count]
            del held[:count]
    yield held


def piece_inputs(steps: list[Step]) -> PieceInputs:
    gain = brightening([step.greys[-1] for step in steps])
    pairs = [pair for step in steps for pair in pairwise(step.greys)]
    velocity = dense_flow(pairs, np.concatenate([step.gaps_seconds for step in steps]), gain).subject
    around = flow_window(velocity, follow(speed_of(_levelled(velocity))))
    return PieceInputs(
        np.stack([brighten(step.picture, gain) for step in steps]),
        np.stack([cut(one, WHOLE, VELOCITY_SIDE) for one in velocity]),
        _levelled(around),
        [len(step.gaps_seconds) for step in steps],
    )


def _levelled(flows: np.ndarray) -> np.ndarray:
    """In units of the RMS speed nearby, so that a brisk action does not drown a gentle one in the same piece."""
    power, places = np.square(flows).mean((1, 2, 3)), np.arange(len(flows))
    nearby = np.abs(places[:, None] - places) <= LEVEL_FLOWS
    level = np.sqrt(nearby @ power / nearby.sum(1)).clip(SLOWEST_UNIT)
    return flows / level.astype(np.float32)[:, None, None, None]
