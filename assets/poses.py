"""Each action as joint angles over one cycle. Angles are in degrees, lengths in body heights."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from assets.paint import mix

STRIDE = 0.76  # ground covered by one cycle of GAIT, so that the standing foot does not slide
GAIT = {  # at each tenth of a cycle, from heel strike
    "hip": (24, 22, 13, 2, -9, -18, -14, 5, 21, 27),
    "knee": (3, 15, 15, 9, 6, 10, 34, 58, 50, 18),
    "toe": (18, 3, 0, 0, -2, -16, -48, -44, -15, 10),
}


def both(*angles: float) -> np.ndarray:
    return np.array([angles, angles], float)


@dataclass
class Pose:
    """A limb has a swing (forward) and a spread (outward) for each of its two bones, measured from straight down."""

    arms: np.ndarray = field(default_factory=lambda: both(-2, 10, 12, 6))  # (side, 4)
    legs: np.ndarray = field(default_factory=lambda: both(0, 3, 0, 2))  # (side, 4)
    toes: np.ndarray = field(default_factory=lambda: np.zeros(2))  # (side,), upward
    lean: float = 0.0  # forward
    sway: float = 0.0  # sideways
    hop: float = 0.0
    turn: float = 0.0  # 0 faces the viewer, 90 the right of the picture
    pace: float = 0.0  # rightward travel in one cycle

    def toward(self, other: "Pose", share: float) -> "Pose":
        blended: dict[str, Any] = {name: mix(own, getattr(other, name), share) for name, own in vars(self).items()}
        return Pose(**blended)


def swell(phase: float) -> float:
    """Rises from 0 to 1 and falls back once a cycle."""
    return 0.5 - 0.5 * np.cos(2 * np.pi * phase)


def gait(joint: str, phase: float) -> float:
    """Fourier interpolation of a row of GAIT."""
    terms = np.fft.rfft(GAIT[joint])[:5] / 10
    return float((2 * terms @ np.exp(2j * np.pi * phase * np.arange(5)) - terms[0]).real)


def idle(phase: float, turn: float) -> Pose:
    return Pose(sway=0.6 * np.sin(np.pi * phase), turn=turn)


def walk(phase: float, direction: int) -> Pose:
    pose = Pose(lean=3, turn=76 * direction, pace=STRIDE * direction)
    for side in (0, 1):
        own = phase + side / 2
        hip, reach = gait("hip", own), 2 * swell(own) - 1
        pose.legs[side] = hip, 0, hip - gait("knee", own), 0
        pose.toes[side] = gait("toe", own)
        pose.arms[side] = 24 * reach - 4, 6, 34 * reach + 20, 2
    return pose


def jumping_jacks(phase: float, turn: float) -> Pose:
    opened, airborne = swell(phase), np.sin(2 * np.pi * phase) ** 2
    feet = 2 + 20 * np.clip(1.3 * opened - 0.15, 0, 1)
    give = 13 * (1 - airborne) ** 2  # the knees absorb each landing
    return Pose(
        arms=both(0, 12 + 140 * opened, 0, 10 + 175 * swell(phase - 0.03)),
        legs=both(give, feet + give / 4, -give, feet - give / 4),
        toes=np.full(2, -22 * airborne),
        hop=0.04 * airborne,
        turn=turn / 2,
    )


def wave(phase: float, turn: float, *, sides: tuple[int, ...] = (0,), reach: float = 1.0) -> Pose:
    pose = Pose(sway=2.5 + np.sin(2 * np.pi * phase) if len(sides) == 1 else 0, turn=turn / 2)
    for side in sides:
        upper, lower = reach * np.sin(2 * np.pi * (phase - np.array([0, 0.08])))
        pose.arms[side] = 0, 112 + 11 * upper, 0, 158 + 33 * lower
    return pose


def squat(phase: float, turn: float) -> Pose:
    depth = swell(phase)
    return Pose(
        arms=mix(both(8, 10, 25, 4), both(70, 10, 95, -8), depth),
        legs=mix(both(2, 7, -2, 5), both(82, 22, -30, -6), depth),
        lean=34 * depth,
        turn=np.copysign(35, turn) + turn,
    )


def kick(phase: float, turn: float) -> Pose:
    lift, snap = swell(phase) ** 1.5, swell(phase) ** 5
    pose = Pose(arms=both(20 - 25 * lift, 16, 125, 0), lean=-16 * lift, turn=np.copysign(62, turn))
    pose.legs[0] = 88 * lift, 4, 100 * snap - 20 * lift, 4
    pose.toes[0] = 110 * snap - 50 * lift
    return pose


@dataclass(frozen=True)
class Action:
    pose: Callable[[float, float], Pose]  # from a phase in cycles, and the turn that the person prefers
    cycle_seconds: float


ACTIONS = {
    "walk left": Action(lambda phase, _: walk(phase, -1), 1.2),
    "walk right": Action(lambda phase, _: walk(phase, 1), 1.2),
    "jumping jacks": Action(jumping_jacks, 1.05),
    "wave": Action(wave, 0.75),
    "squat": Action(squat, 1.7),
}
IDLE = Action(idle, 2.0)
KICK = Action(kick, 1.3)
TWO_ARMED_WAVE = Action(lambda phase, turn: wave(phase, turn, sides=(0, 1), reach=1.3), 0.9)
