"""The one way from a file to its frames."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..errors import InputError
from .archives import is_archive
from .failures import reading
from .footage import Footage, Frame
from .frames import FramesFootage, is_packed_frames
from .geometry import Size
from .images import PagedFootage, StillFootage, is_stack
from .limits import MAX_DURATION_SECONDS, MAX_VIDEO_PIXELS, check_file, check_limit
from .pictures import open_image, upright_size
from .pillow_limit import own_size_limit
from .preview import thumbnail
from .source import Source, Trim
from .video import VideoFootage

JPEG_JOINT = b"\xff\xd9\xff\xd8\xff"  # one picture's end, then the next one's start
JOINT_SEARCH_BYTES = 4_000_000
MIN_STREAM_JOINTS = 4  # a photo may trail a preview, a depth map and a gain map


def open_footage(source: Source) -> Footage:
    """Open a clip or an image, whatever its extension says. Any failure, now or in decoding, is an InputError."""
    with reading(source.name):
        check_file(source.name, source.path)
        if not source.path.stat().st_size:
            raise InputError(f"{source.name}: the file is empty")
        footage = _open_by_content(source)
    check_limit(source.name, footage.duration_seconds, MAX_DURATION_SECONDS, "seconds")
    if source.trim and footage.duration_seconds:
        return TrimmedFootage(footage, source.trim, source.name)
    return footage


def picture_size(source: Source) -> Size:
    """The upright width and height, in pixels."""
    with open_image(source) as image, own_size_limit(source.name):
        if image:
            return upright_size(image)
    height, width, _ = thumbnail(open_footage(source), MAX_VIDEO_PIXELS).shape
    return width, height


def _open_by_content(source: Source) -> Footage:
    if is_packed_frames(source.path, source.name):
        return FramesFootage(source)
    if is_archive(source.path):  # FFmpeg would find the pictures in one that is not compressed
        raise InputError(f"{source.name}: this is a zip, a tar or a saved set, not one clip or image")
    with open_image(source) as image, own_size_limit(source.name):
        if image is None:
            return VideoFootage(source)
        if image.format == "JPEG" and _is_jpeg_stream(source):
            return VideoFootage(source, "mjpeg")
        # The further pictures of MPO, HEIF and PSD files are previews, depth maps and layers.
        if getattr(image, "is_animated", False):
            if image.format in ("GIF", "PNG"):
                return VideoFootage(source)
            if image.format in ("WEBP", "AVIF") or (image.format == "TIFF" and is_stack(image)):
                return PagedFootage(source, image)
        return StillFootage(source, image)


def _is_jpeg_stream(source: Source) -> bool:
    """Cameras write bare Motion JPEG as one JPEG after another."""
    with source.path.open("rb") as file:
        return file.read(JOINT_SEARCH_BYTES).count(JPEG_JOINT) >= MIN_STREAM_JOINTS


class TrimmedFootage(Footage):
    """The frames on show between two moments, timed from the first of them."""

    def __init__(self, whole: Footage, trim: Trim, name: str) -> None:
        start, end = trim[0], min(trim[1], whole.duration_seconds)
        if start >= end:
            raise InputError(f"{name}: the trim starts at {start:g} s, but the clip lasts only {end:.2f} s")
        self._whole = whole
        self._first = int(whole.indices_at(np.array(start)))
        stop = max(self._first + 1, int(whole.times.searchsorted(end - 1e-4)))
        self.times = whole.times[self._first : stop] - start
        self.times[0] = 0
        self.duration_seconds = end - start

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        return self._whole.frames(self._first + index for index in indices)
