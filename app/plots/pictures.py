"""Frames, and the heat maps that are laid over them."""

import base64
import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from ..media.footage import Footage

LAYER_SIDE = 112
HEAT_STOPS = (0.0, 0.15, 0.4, 0.7, 1.0)
HEAT_RGBA = ((12, 10, 50, 110), (90, 30, 150, 105), (225, 50, 110, 125), (255, 140, 30, 150), (255, 240, 110, 175))


def frames_at(footage: Footage, seconds: np.ndarray, short_side: int) -> list[np.ndarray]:
    """The (height, width, 3) frame on show at each moment, in any order, from one pass."""
    indices = footage.indices_at(seconds).tolist()
    wanted = sorted(set(indices))
    decoded = dict(zip(wanted, (frame.rgb(short_side) for frame in footage.frames(wanted)), strict=True))
    return [decoded[index] for index in indices]


def heat_layers(values: np.ndarray, *, peak: float | None = None) -> list[np.ndarray]:
    """(frames, rows, columns) values as see-through RGBA squares on one scale: 0 to `peak`, or their own range."""
    size, blur = (LAYER_SIDE, LAYER_SIDE), 0.45 * LAYER_SIDE / values.shape[-1]
    smooth = np.stack([cv2.GaussianBlur(cv2.resize(grid, size), (0, 0), blur) for grid in values.astype(np.float32)])
    low, high = (0, peak) if peak else np.percentile(smooth, [0, 99.5]).clip(0)
    return list(heat_colours((smooth - low) / max(high - low, 1e-3 * high, 1e-12)))


def heat_colours(heat: np.ndarray) -> np.ndarray:
    """Values from 0 to 1 as see-through RGBA."""
    channels = [np.interp(heat, HEAT_STOPS, channel) for channel in zip(*HEAT_RGBA, strict=True)]
    return np.stack(channels, -1).astype(np.uint8)


def overlay(frame: np.ndarray, layer: np.ndarray, window: Sequence[float]) -> np.ndarray:
    """The frame with a heat layer over the window: x, y, width and height, as fractions of it."""
    picture = Image.fromarray(frame).convert("RGBA")
    x, y, width, height = (np.array(window) * (picture.size * 2)).round().astype(int).tolist()
    picture.alpha_composite(Image.fromarray(layer).resize((max(width, 1), max(height, 1))), (x, y))
    return np.asarray(picture.convert("RGB"))


def png_of(pixels: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "png", compress_level=3)
    return buffer.getvalue()


def data_url(pixels: np.ndarray) -> str:
    """A picture as the address of an `img`: JPEG for RGB, and PNG for RGBA."""
    kind, buffer = "png" if pixels.shape[2] == 4 else "jpeg", io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, quality=82, compress_level=3)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
