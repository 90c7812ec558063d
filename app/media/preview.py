"""Small pictures and clips for showing a file on the page."""

from collections import deque
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from ..progress import tracked
from .atomic import atomic_write
from .footage import Footage
from .source import Trim

PREVIEW_SHORT_SIDE = 240
PREVIEW_FRAMES_PER_SECOND = 15
MAX_PREVIEW_FRAMES = 300
ENCODER_OPTIONS = {"preset": "veryfast", "crf": "26", "bf": "0", "g": "30", "colorspace": "smpte170m"}


def thumbnail(footage: Footage, short_side: int) -> np.ndarray:
    """(height, width, 3) uint8: the middle frame."""
    (picture,) = (frame.rgb(short_side) for frame in footage.frames(footage.spread(1)))
    return picture


def write_preview(footage: Footage, path: Path, *, short_side: int = PREVIEW_SHORT_SIDE) -> None:
    """Write an MP4 that browsers play. It keeps the footage's own clock: a long clip gets fewer frames a second."""
    duration = max(footage.duration_seconds, 1 / PREVIEW_FRAMES_PER_SECOND)
    count = min(round(duration * PREVIEW_FRAMES_PER_SECOND), MAX_PREVIEW_FRAMES)
    indices = footage.indices_at(np.arange(count) * duration / count)
    pictures = (frame.rgb(short_side) for frame in footage.frames(indices))
    _write_h264(pictures, Fraction(count / duration).limit_denominator(10_000), path)


def write_stretches(footage: Footage, trims: Mapping[Path, Trim], short_side: int, what: str) -> None:
    """Each as a silent MP4 at the footage's own rate, from one pass. They must be in order, and not overlap."""
    rate = Fraction(1 / footage.frame_seconds).limit_denominator(1001)
    counts = [max(1, round((end - start) * rate)) for start, end in trims.values()]
    seconds = (np.linspace(*trim, 2 * n + 1)[1::2] for trim, n in zip(trims.values(), counts, strict=True))
    frames = footage.frames(index for middles in seconds for index in footage.indices_at(middles))
    pictures = (frame.rgb(short_side) for frame in tracked(frames, sum(counts), what))
    for path, count in zip(trims, counts, strict=True):
        _write_h264(islice(pictures, count), rate, path)
    deque(pictures)  # this ends the pass and its report


def _write_h264(pictures: Iterable[np.ndarray], rate: Fraction, path: Path) -> None:
    with atomic_write(path) as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate, ENCODER_OPTIONS)
        stream.codec_context.thread_count = 1
        for number, picture in enumerate(pictures):
            if number == 0:  # 4:2:0 needs even sides
                stream.height, stream.width = (side + side % 2 for side in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(
                stream.width,
                stream.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU601,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
