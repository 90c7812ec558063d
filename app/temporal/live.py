"""A camera's last seconds, as footage of the length that the examples have."""

from collections import deque

import numpy as np

from ..media.footage import ArrayFootage, Footage
from ..recognition.method import Classifier
from .watching import clip_seconds

WINDOW_RANGE_SECONDS = (0.7, 6.0)  # a longer one would answer for what happened a while ago
MAX_FRAMES = 120
MIN_FILLED_SHARE = 0.5


def live_window_seconds(classifier: Classifier) -> float:
    """0 where the examples are images."""
    seconds = clip_seconds(classifier.examples)
    return float(np.clip(np.median(seconds), *WINDOW_RANGE_SECONDS)) if seconds else 0.0


class RecentFrames:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, np.ndarray]] = deque(maxlen=MAX_FRAMES)

    def add(self, seconds: float, picture: np.ndarray) -> None:
        """A clock that goes back, or a new shape, means that another camera has started."""
        if self._frames and (seconds <= self._frames[-1][0] or picture.shape != self._frames[-1][1].shape):
            self._frames.clear()
        self._frames.append((seconds, picture))

    def footage(self, window_seconds: float) -> Footage | None:
        """The newest picture alone for a window of 0. None until there is enough to judge."""
        if not self._frames:
            return None
        now, newest = self._frames[-1]
        while self._frames[0][0] < now - window_seconds:
            self._frames.popleft()
        if not window_seconds:
            return ArrayFootage.still(newest)
        times = np.array([seconds for seconds, _ in self._frames]) - self._frames[0][0]
        if times[-1] < MIN_FILLED_SHARE * window_seconds:
            return None
        return ArrayFootage([picture for _, picture in self._frames], times, times[-1] * len(times) / (len(times) - 1))
