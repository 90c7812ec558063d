"""A recording's timeline as a lane for each class. A template draws the lanes as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..temporal.segments import Segment, clock
from ..temporal.timeline import Timeline

MAX_POINTS = 600
MAX_LANES = 12
MAX_MARKS = 6
MARK_STEPS_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


@dataclass(frozen=True)
class Span:
    index: int  # among the segments
    segment: Segment
    left: float  # in % of the recording
    width: float


@dataclass(frozen=True)
class Lane:
    label: str
    outline: str  # an SVG path around the class's presence, in a box of 100 by 100
    spans: list[Span]


def lanes(timeline: Timeline, segments: Sequence[Segment]) -> list[Lane]:
    """In the order of the classes; of many classes, only those that are the most present."""
    presence = timeline.presence
    shown = sorted(np.argsort(-presence.max(0), kind="stable")[:MAX_LANES].tolist())
    starts = np.linspace(0, timeline.ticks, min(timeline.ticks, MAX_POINTS), endpoint=False).astype(int)
    peaks = np.maximum.reduceat(presence, starts)  # so that a brief action in a long recording still shows
    scale = 100 / timeline.duration_seconds
    spans = [Span(i, s, s.trim[0] * scale, (s.trim[1] - s.trim[0]) * scale) for i, s in enumerate(segments)]
    return [
        Lane(
            label, _outline(100 * starts / timeline.ticks, peaks[:, i]), [s for s in spans if s.segment.label == label]
        )
        for i, label in ((index, timeline.classes[index]) for index in shown)
    ]


def _outline(lefts: np.ndarray, values: np.ndarray) -> str:
    tops = (100 * (1 - values)).round().astype(int)
    changes = np.flatnonzero(np.diff(tops, prepend=100))
    return "M0 100" + "".join(f"H{lefts[index]:.2f}V{tops[index]}" for index in changes) + "H100V100Z"


def time_marks(duration_seconds: float) -> dict[str, float]:
    """Round times, each with its place in % of the recording."""
    step = next((s for s in MARK_STEPS_SECONDS if duration_seconds / s <= MAX_MARKS), MARK_STEPS_SECONDS[-1])
    seconds = np.arange(0, 0.95 * duration_seconds, step).tolist()
    return {clock(at).removesuffix(".0"): 100 * at / duration_seconds for at in seconds}
