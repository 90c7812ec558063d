"""Whether a run of pictures is a clip: its neighbours are alike, and more alike than pictures that lie far apart."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import combinations
from statistics import mean, median

import numpy as np

from ..errors import InputError
from ..media.geometry import Size, resized
from ..media.pictures import open_image, render
from ..media.source import Source

MIN_FRAMES = 8  # a shorter run says too little to be judged alone
PAIRS = 12  # of neighbours, compared along a run
SKETCH_SIDE = 32
# Parts that were photographed in one jig are alike too, but in no order, so their ratio is near 1. One run must fall
# short of that by the margin. Chance evens out over many, so the median of several need show less.
MARGIN, LEAST_MARGIN = 0.4, 0.15


class Continuity:
    def __init__(self, frames: Sequence[Source]) -> None:
        self.frames = frames

    @cached_property
    def ratio(self) -> float:
        """How much neighbours differ, as a share of what distant pictures do; infinite if they are not even alike."""
        sketch = cache(lambda index: _sketch(self.frames[index]))

        def change(first: int, second: int) -> float:
            (size, pixels), (other_size, other) = sketch(first), sketch(second)
            return float(np.abs(pixels - other).mean()) if size and size == other_size else np.inf

        starts = np.unique(np.linspace(0, len(self.frames) - 2, PAIRS).round().astype(int)).tolist()
        steps: list[float] = []
        for done, start in enumerate(starts, 1):
            pixels = sketch(start)[1]
            # Unrelated pictures differ by more than their own contrast.
            if (step := change(start, start + 1)) <= 1 + np.abs(pixels - pixels.mean((0, 1))).mean():
                steps.append(step)
            elif done - len(steps) > len(starts) // 4:  # a few may be cuts
                return np.inf
        apart = (change(a, b) for a, b in combinations(starts, 2) if b - a >= len(self.frames) / 4)
        distant = [step for step in apart if 0 < step < np.inf]
        return mean(steps) / median(distant) if distant else 1.0


def are_clips(peers: Sequence[Continuity]) -> list[bool]:
    """For runs that lie side by side. Among clips, a run that is short, sparse or still is one too."""
    ratios = [run.ratio for run in peers if len(run.frames) >= MIN_FRAMES]
    if ratios and median(ratios) <= 1 - max(MARGIN / len(ratios) ** 0.5, LEAST_MARGIN):
        return [run.ratio < np.inf for run in peers]
    return [len(run.frames) >= MIN_FRAMES and run.ratio <= 1 - MARGIN for run in peers]


def _sketch(source: Source) -> tuple[Size | None, np.ndarray]:
    """The picture's size, or None where it is unreadable or animated; and (side, side, 3) levels."""
    with suppress(InputError), open_image(source) as image:
        if image and (image.format in ("MPO", "HEIF") or not getattr(image, "is_animated", False)):
            return image.size, resized(render(image, source, 2 * SKETCH_SIDE), (SKETCH_SIDE,) * 2).astype(np.float32)
    return None, np.zeros((SKETCH_SIDE, SKETCH_SIDE, 3))
