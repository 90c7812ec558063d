"""Clips and images for tests, written with PyAV and Pillow."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from PIL import Image

from app.media.reader import open_footage
from app.media.source import Source


def scene(progress: float = 0.3, size: tuple[int, int] = (160, 120)) -> np.ndarray:
    """(height, width, 3) uint8 with no symmetry, in which a ball travels as `progress` goes from 0 to 1."""
    width, height = size
    picture = np.linspace((50, 100, 190), (200, 200, 170), height).astype(np.uint8)[:, None].repeat(width, axis=1)
    picture[: height // 4, : width // 3] = (200, 40, 40)
    picture[-height // 5 :, -width // 4 :] = (40, 170, 70)
    centre = round(width * (0.15 + 0.7 * progress)), round(height * (0.7 - 0.3 * progress))
    return cv2.circle(picture, centre, height // 7, (230, 200, 30), -1, cv2.LINE_AA)


def moving_scene(count: int = 25, size: tuple[int, int] = (160, 120)) -> list[np.ndarray]:
    return [scene(index / max(1, count - 1), size) for index in range(count)]


def write_image(path: Path, pixels: np.ndarray, **options: Any) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def write_clip(
    path: Path,
    frames: Iterable[np.ndarray],
    fps: int = 25,
    *,
    codec: str = "libx264",
    pixel_format: str = "yuv420p",
    options: dict[str, str] | None = None,
    container_format: str | None = None,
    container_options: dict[str, str] | None = None,
    ticks: Sequence[int] | None = None,
    **settings: Any,
) -> Path:
    """Encode (height, width, 3) RGB frames. `ticks` times them in 1/fps; `settings` go to the codec's context."""
    path.parent.mkdir(parents=True, exist_ok=True)
    defaults = {
        "libx264": {"crf": "16", "preset": "veryfast"},
        "libx265": {"crf": "16", "preset": "ultrafast", "x265-params": "log-level=none"},
    }.get(codec, {"b": "2M", "deadline": "realtime"})
    with av.open(str(path), "w", container_format, container_options=container_options or {}) as container:
        stream = container.add_stream(codec, fps, defaults | (options or {}))
        stream.pix_fmt, stream.codec_context.thread_count = pixel_format, 1
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.height, stream.width = pixels.shape[:2]
            layout = "rgb48le" if pixels.dtype == np.uint16 else "rgba" if pixels.shape[2] == 4 else "rgb24"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), layout).reformat(
                format=pixel_format,
                dst_colorspace={1: "itu709", 9: "bt2020"}.get(settings.get("colorspace", 6), "itu601"),
                dst_color_range=settings.get("color_range", 2 if "yuvj" in pixel_format else 1),
                threads=1,
            )
            frame.pts, frame.time_base = ticks[number] if ticks else number, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def read_all(path: Path, short_side: int = 10_000, **part: Any) -> list[np.ndarray]:
    """Every frame of a file, through the product's reader. `part` is a trim or a rectangle."""
    footage = open_footage(Source(path, path.name, **part))
    return [frame.rgb(short_side) for frame in footage.frames(range(len(footage.times)))]


def difference(first: Any, second: Any) -> float:
    """The mean absolute difference of two pictures or clips of one shape, in levels of 255."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    assert first.shape == second.shape
    return float(np.abs(first - second).mean())
