"""Each class's chance along a recording, as an outline that a template draws as SVG."""

import numpy as np

from ..temporal.timeline import Timeline

MAX_CURVES = 12
LEVELS = 10


def curves(timeline: Timeline) -> dict[str, str]:
    """Paths in a box of the recording's seconds by LEVELS. Of many classes, only those that are the most present."""
    chances = timeline.chances[:, 1:]
    shown = sorted(np.argsort(-chances.sum(0), kind="stable")[:MAX_CURVES].tolist())
    return {timeline.classes[index]: _outline(timeline.edges, chances[:, index]) for index in shown}


def _outline(edges: np.ndarray, values: np.ndarray) -> str:
    tops = (LEVELS * (1 - values)).round().astype(int)
    steps = "".join(f"H{edges[index]:.2f}V{tops[index]}" for index in np.flatnonzero(np.diff(tops, prepend=LEVELS)))
    return f"M0 {LEVELS}{steps}H{edges[-1]:.2f}V{LEVELS}Z"
