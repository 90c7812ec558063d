"""What inspecting a picture found: a score against a limit, and the places that make the score."""

import math
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from ..media.source import Rectangle
from .differences import score_of
from .method import DEFAULT_SENSITIVITY

STEEPNESS = 4  # the odds of familiarity fall with this power of the score
BOX_STEPS = 8  # to a patch: how finely a box is placed
BOX_KEYS = ("x", "y", "width", "height")


@dataclass(frozen=True)
class Inspection:
    score: float  # the mean heat of the worst patches
    heat: np.ndarray = field(compare=False, repr=False)  # (rows, columns) how much each patch differs
    set_limit: float  # as the examples or the settings give it; the sensitivity moves it
    sensitivity: float = DEFAULT_SENSITIVITY

    @property
    def familiarity(self) -> float:
        """One half where the score is at the set limit."""
        return 1 / (1 + (self.score / self.set_limit) ** STEEPNESS)

    @property
    def limit(self) -> float:
        """The score above which the familiarity is below the sensitivity."""
        return self.set_limit * (1 / self.sensitivity - 1) ** (1 / STEEPNESS) if self.sensitivity else math.inf

    @property
    def differs(self) -> bool:
        return self.familiarity < self.sensitivity

    @property
    def words(self) -> str:
        return "differs here" if self.differs else "looks like the examples"

    @property
    def boxes(self) -> list[Rectangle]:
        """Around each part of the mask, the largest first, as fractions of the picture."""
        size = BOX_STEPS * np.array(self.heat.shape[::-1])
        parts = cv2.connectedComponentsWithStats(self.mask(*size).astype(np.uint8))[2][1:]
        return [tuple((part[:4] / np.tile(size, 2)).tolist()) for part in sorted(parts, key=lambda part: -part[4])]

    def mask(self, width: int, height: int) -> np.ndarray:
        """(height, width) the hottest place, and any other that would fail the picture alone. Empty if it passes."""
        if not self.differs:
            return np.zeros((height, width), bool)
        count, places = cv2.connectedComponents((self.heat > self.limit).astype(np.uint8))
        specks = [p for p in range(1, count) if score_of(self.heat * np.isin(places, (0, p))) <= self.limit]
        is_speck = np.isin(places, specks) & (places != places.flat[self.heat.argmax()])
        heat = cv2.resize(self.heat * ~is_speck, (width, height))
        return heat >= min(self.limit, heat.max())

    def to_json(self) -> dict[str, Any]:
        boxes = [{key: round(value, 4) for key, value in zip(BOX_KEYS, box, strict=True)} for box in self.boxes]
        limit = {"limit": self.limit} if math.isfinite(self.limit) else {}
        return {"score": self.score, **limit, "boxes": boxes}
