"""A clip that came as a folder of pictures.

It is packed into one file, a zip of the untouched pictures in order with the rate in its comment, so that it can be
hashed, copied and saved like any other clip.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError
from .archives import is_zip, open_zip, zip_chunks
from .colour import Levels
from .failures import reading, writing
from .footage import Footage, Frame
from .geometry import Crop, Size
from .images import LEVEL_PAGES, shared_levels
from .limits import MAX_FRAME_BYTES, check_file, check_limit
from .names import safe_filename
from .pictures import image_in, is_deep, render, upright_size
from .source import Source

MARK = b"Few-Shot Lens frames a second: "
FRAMES_FILE = "packed-frames.zip"  # how the name of such a file ends, where the app gives it one


def pack_frames(frames: Sequence[Source], fps: float, target: Path) -> None:
    with writing(target.name), ZipFile(target, "w") as archive:
        archive.comment = MARK + repr(float(fps)).encode()
        for frame in frames:
            with reading(frame.name, "the file could not be read"):
                check_file(frame.name, frame.path, MAX_FRAME_BYTES)
                picture = frame.path.open("rb")
            # Undated, so that the same frames always have the same hash.
            with picture, archive.open(ZipInfo(safe_filename(frame.name.rpartition("/")[2])), "w") as entry:
                shutil.copyfileobj(picture, entry)


def is_packed_frames(path: Path, name: str) -> bool:
    if not is_zip(path):
        return False
    with open_zip(path, name) as archive:
        return archive.comment.startswith(MARK)


def unpacked_frames(source: Source) -> Iterator[tuple[str, bytes]]:
    """Each picture's name and bytes, as it came."""
    with open_zip(source.path, source.name) as archive:
        yield from (_entry(archive, info, source) for info in archive.infolist())


def _entry(archive: ZipFile, info: ZipInfo, source: Source) -> tuple[str, bytes]:
    name = safe_filename(info.filename)
    check_limit(f"{source.name}: {name}", info.file_size, MAX_FRAME_BYTES, "bytes")
    return name, b"".join(zip_chunks(archive, info, f"{source.name}: {name}"))


class FramesFootage(Footage):
    def __init__(self, source: Source) -> None:
        self._source = source
        with open_zip(source.path, source.name) as archive:
            count, fps = len(archive.infolist()), float(archive.comment.removeprefix(MARK))
            if not (count and 0 < fps < float("inf")):
                raise InputError(f"{source.name}: it has no frames, or no rate")
            self.times, self.duration_seconds = np.arange(count) / fps, count / fps
            first = self._picture(archive, 0)
            self._size = upright_size(first)
            self._levels = self._shared_levels(archive) if is_deep(first) else None

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        with open_zip(self._source.path, self._source.name) as archive:
            for index in indices:
                yield _Frame(*self._named(archive, index), self._source, self._size, self._levels)

    def _named(self, archive: ZipFile, index: int) -> tuple[bytes, str]:
        name, data = _entry(archive, archive.infolist()[index], self._source)
        return data, f"{self._source.name}: {name}"

    def _picture(self, archive: ZipFile, index: int) -> Image.Image:
        return _opened(*self._named(archive, index))

    def _shared_levels(self, archive: ZipFile) -> Levels:
        return shared_levels(self._picture(archive, index) for index in self.spread(LEVEL_PAGES))


def _opened(data: bytes, name: str) -> Image.Image:
    with reading(name):
        if image := image_in(BytesIO(data), name):
            return image
    raise InputError(f"{name}: not a picture that can be read")


@dataclass(frozen=True)
class _Frame:
    data: bytes
    name: str
    source: Source
    first_size: Size
    levels: Levels | None

    def rgb(self, short_side: int) -> np.ndarray:
        image = _opened(self.data, self.name)
        with reading(self.name):
            pixels = render(image, self.source, short_side, self.levels, self.data)
        size = Crop.of(self.first_size, self.source.rectangle).reduced(short_side).size
        return pixels if pixels.shape[1::-1] == size else np.array(ImageOps.pad(Image.fromarray(pixels), size))
