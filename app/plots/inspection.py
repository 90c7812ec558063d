"""Why a picture passed or failed inspection: its heat map, and an outline on what differs."""

import sys
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from markupsafe import Markup

from ..features.patches import middle_picture
from ..media.reader import open_footage
from ..media.source import Rectangle
from ..recognition.answer import Answer
from ..recognition.inspection import Inspection
from ..recognition.method import Classifier
from .explanation import Explanation
from .markup import render
from .pictures import data_url, heat_colours, overlay, png_of

WHOLE = (0, 0, 1, 1)
HEAT_STEPS = 8  # pixels of the heat map to a patch
OUTLINE = (((255, 255, 255), 2), ((230, 30, 60), 1))  # colours and relative widths: it shows on any part
OUTLINE_SHARE = 1 / 220  # of the picture's mean side
THIRDS = (("top ", "", "bottom "), ("left", "centre", "right"))


def outlined(picture: np.ndarray, found: Inspection | None) -> np.ndarray:
    if not found:
        return picture
    height, width = picture.shape[:2]
    contours, _ = cv2.findContours(found.mask(width, height).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    drawn, unit = picture.copy(), max(1, round(OUTLINE_SHARE * (width * height) ** 0.5))
    for colour, thickness in OUTLINE:
        cv2.drawContours(drawn, contours, -1, colour, thickness * unit, cv2.LINE_AA)
    return drawn


def under_heat(picture: np.ndarray, found: Inspection) -> np.ndarray:
    """It starts to glow at half the set limit, and is brightest as far above."""
    heat = cv2.resize(found.heat, None, fx=HEAT_STEPS, fy=HEAT_STEPS) / found.set_limit - 0.5
    grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)  # colours would pass for heat
    return outlined(overlay(grey, heat_colours(heat), WHOLE), found)


def _whereabouts(box: Rectangle) -> str:
    x, y, width, height = box
    return THIRDS[0][int(3 * (y + height / 2))] + THIRDS[1][int(3 * (x + width / 2))]


class InspectionExplanation(Explanation):
    @property
    def found(self) -> Inspection:
        assert self.answer.inspection
        return self.answer.inspection

    @property
    def sentence(self) -> str:
        if not (boxes := self.found.boxes):
            return "It looks like the examples: its score is within the limit."
        if boxes[0][2] * boxes[0][3] > 0.5:
            return "It differs from the examples over much of the picture."
        places = f" in {len(boxes)} places, most widely" if boxes[1:] else ""
        return f"It differs from the examples{places} at the {_whereabouts(boxes[0])}."

    @property
    def maps(self) -> dict[str, np.ndarray]:
        return super().maps | {"difference": self.found.heat[None]}

    def picture(self) -> np.ndarray:
        """(height, width, 3) the query under its heat map, with what differs outlined."""
        return under_heat(self._picture, self.found)

    @cached_property
    def html(self) -> Markup:
        pictures = outlined(self._picture, self.found), self.picture()
        example = middle_picture(open_footage(self.example.item.source))
        return render("inspection.html", why=self, pictures=[data_url(picture) for picture in (*pictures, example)])

    @cached_property
    def _picture(self) -> np.ndarray:
        return middle_picture(self.footage)

    def _files(self) -> dict[str, bytes]:
        whole = middle_picture(self.footage, sys.maxsize)
        mask = self.found.mask(*whole.shape[1::-1]) * np.uint8(255)
        return super()._files() | {"heat.png": png_of(under_heat(whole, self.found)), "mask.png": png_of(mask)}


def explanation_of(classifier: Classifier, answer: Answer, **options: Any) -> Explanation:
    return (InspectionExplanation if answer.inspection else Explanation)(classifier, answer, **options)
