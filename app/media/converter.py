"""Decoded video frames to upright sRGB, converted only at the size that is asked for."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from .colour import HLG, PQ, on_white, tone_mapped
from .failures import reading
from .footage import Frame
from .geometry import Crop, Size, Turn, resized

SCALING = Interpolation.AREA | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND
# swscale refuses these matrix tags (reserved, YCgCo, constant-luminance BT.2020 and later), which devices set wrongly.
STAND_IN_MATRICES = {3: Colorspace.ITU601, 8: Colorspace.ITU601} | dict.fromkeys(range(10, 18), Colorspace.BT2020)
COMB_LEVELS = 12  # a line this far from both of its neighbours belongs to another moment


@dataclass(frozen=True)
class Presentation:
    """How a clip is shown. Its first frame decides, so that all frames come out at one size."""

    stored: Size
    turn: Turn
    window: Crop


class Converter:
    """Serves one pass over a clip, keeping a scaler for each size, since setting one up costs more than using it."""

    def __init__(self, name: str, layout: Presentation) -> None:
        self.name, self.layout = name, layout
        self._scalers: defaultdict[tuple[Size, str], VideoReformatter] = defaultdict(VideoReformatter)
        self._windows: dict[int, Crop] = {}

    def rgb(self, frame: VideoFrame, short_side: int) -> np.ndarray:
        if frame.color_trc in (PQ, HLG):  # packed 16-bit output is wrong at full chroma
            return tone_mapped(self._shown(frame, short_side, "gbrp16le"), frame.color_trc)
        if _has_alpha(frame):
            return on_white(self._shown(frame, short_side, "rgba"))
        return self._shown(frame, short_side, "rgb24")

    def grey(self, frame: VideoFrame, short_side: int) -> np.ndarray:
        """An ordinary frame's brightness is a plane of its own, so its colours need not be touched."""
        if frame.color_trc in (PQ, HLG) or _has_alpha(frame) or frame.interlaced_frame:
            return cv2.cvtColor(self.rgb(frame, short_side), cv2.COLOR_RGB2GRAY)
        return self._shown(frame, short_side, "gray")

    def _shown(self, frame: VideoFrame, short_side: int, target: str) -> np.ndarray:
        if short_side not in self._windows:
            self._windows[short_side] = self.layout.window.reduced(short_side)
        window, turn = self._windows[short_side], self.layout.turn
        with reading(self.name, "its colour format is not supported; convert it to H.264"):
            return window.cut(turn.apply(self._fitted(frame, turn.size(window.whole), target)))

    def _fitted(self, frame: VideoFrame, size: Size, target: str) -> np.ndarray:
        """A frame whose shape has changed, as when a phone is turned during a call, gets black bars."""
        widening = frame.width * self.layout.stored[1] / (frame.height * self.layout.stored[0])
        if 0.9 < widening < 1.1:
            return self._scaled(frame, size, target)
        inner = max(1, round(size[0] * min(1, widening))), max(1, round(size[1] / max(1, widening)))
        across, down = size[0] - inner[0], size[1] - inner[1]
        bars = (down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)
        pixels = self._scaled(frame, inner, target)
        return np.pad(pixels, bars[: pixels.ndim])

    def _scaled(self, frame: VideoFrame, size: Size, target: str) -> np.ndarray:
        # Halving the height blends the two fields anyway.
        if frame.interlaced_frame and 2 * size[1] > frame.height:
            return resized(_without_combing(self._converted(frame, (size[0], frame.height), target)), size)
        return self._converted(frame, size, target)

    def _converted(self, frame: VideoFrame, size: Size, target: str) -> np.ndarray:
        matrix = STAND_IN_MATRICES.get(frame.colorspace)
        scaler = self._scalers[size, target]
        return scaler.reformat(frame, *size, target, matrix, matrix, SCALING, threads=1).to_ndarray()


@dataclass(frozen=True)
class DecodedFrame:
    frame: VideoFrame
    converter: Converter

    def rgb(self, short_side: int) -> np.ndarray:
        return self.converter.rgb(self.frame, short_side)


def grey_of(frame: Frame, short_side: int) -> np.ndarray:
    """(height, width) uint8: the brightness of what `Frame.rgb` gives."""
    if isinstance(frame, DecodedFrame):
        return frame.converter.grey(frame.frame, short_side)
    return cv2.cvtColor(frame.rgb(short_side), cv2.COLOR_RGB2GRAY)


def _has_alpha(frame: VideoFrame) -> bool:
    return frame.format.has_palette or any(component.is_alpha for component in frame.format.components)


def _without_combing(pixels: np.ndarray) -> np.ndarray:
    """Blend the two fields where they disagree, and leave still parts sharp."""
    threshold = COMB_LEVELS * (np.iinfo(pixels.dtype).max // 255)
    green = pixels[..., 1].astype(np.float32)
    combed = np.zeros(green.shape, np.uint8)
    combed[1:-1] = (green[1:-1] - green[:-2]) * (green[1:-1] - green[2:]) > threshold**2
    return cv2.copyTo(cv2.GaussianBlur(pixels, (1, 3), 0), cv2.dilate(combed, np.ones((3, 3))), pixels.copy())
