"""Footage that Pillow decodes: stills, WebP and AVIF animations, and TIFF stacks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from PIL import Image, ImageSequence

from .budget import DECODING
from .colour import Levels
from .failures import reading
from .footage import ArrayFrame, Footage, Frame
from .limits import MAX_ANIMATION_PIXELS, MAX_PAGES, check_limit
from .pictures import decoding_bytes, deep_levels, is_deep, open_image, render
from .pillow_limit import own_size_limit
from .source import Source

KEPT_SHORT_SIDE = 512  # a still is decoded once for every request up to this size
DEFAULT_FRAME_MILLISECONDS = 100.0  # what browsers give a frame without a time; a stack's pages get it too
LEVEL_PAGES = 8  # pages of a stack that set its brightness scale


class StillFootage(Footage):
    """An image, which is also its own single frame."""

    def __init__(self, source: Source, image: Image.Image) -> None:
        self.times, self.duration_seconds = np.zeros(1), 0.0
        self._source = source
        self._kept = ArrayFrame(render(image, source, KEPT_SHORT_SIDE))

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        return (self for _ in indices)

    def rgb(self, short_side: int) -> np.ndarray:
        if short_side <= KEPT_SHORT_SIDE or min(self._kept.pixels.shape[:2]) < KEPT_SHORT_SIDE:
            return self._kept.rgb(short_side).copy()
        with open_image(self._source) as image:
            assert image
            return render(image, self._source, short_side)


class PagedFootage(Footage):
    """An animation or a stack of pages."""

    def __init__(self, source: Source, image: Image.Image) -> None:
        self._source = source
        count = getattr(image, "n_frames", 1)
        check_limit(source.name, count, MAX_PAGES, "pages")
        if image.format != "TIFF":
            check_limit(source.name, count * image.width * image.height, MAX_ANIMATION_PIXELS, "pixels in all frames")
        self._bytes = 2 * decoding_bytes(image)  # a reader holds one page while the next is decoded
        with DECODING.claim(self._bytes):
            if image.format == "TIFF":
                milliseconds = [DEFAULT_FRAME_MILLISECONDS] * count
            else:
                milliseconds = [_milliseconds(page) for page in ImageSequence.Iterator(image)]
            self._levels = _stack_levels(image, count) if is_deep(image) else None
        edges = np.cumsum([0, *milliseconds]) / 1000
        self.times, self.duration_seconds = edges[:-1], float(edges[-1])

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        with DECODING.claim(self._bytes), open_image(self._source) as image:
            assert image
            for index in indices:
                with own_size_limit(self._source.name):
                    image.seek(index)
                    image.load()
                yield _Page(image.copy(), self._source, self._levels)


@dataclass(frozen=True)
class _Page:
    image: Image.Image
    source: Source
    levels: Levels | None

    def rgb(self, short_side: int) -> np.ndarray:
        with reading(self.source.name):
            return render(self.image, self.source, short_side, self.levels)


def is_stack(image: Image.Image) -> bool:
    """Whether a TIFF's pages are alike, rather than one picture with its thumbnails or pyramid."""
    first = image.size, image.mode
    alike = all((page.size, page.mode) == first for page in islice(ImageSequence.Iterator(image), MAX_PAGES))
    image.seek(0)
    return alike


def _milliseconds(page: Image.Image) -> float:
    page.load()
    return page.info.get("duration") or DEFAULT_FRAME_MILLISECONDS


def _stack_levels(image: Image.Image, count: int) -> Levels:
    pages = ImageSequence.Iterator(image)
    return shared_levels(pages[int(index)] for index in np.unique(np.linspace(0, count - 1, LEVEL_PAGES).round()))


def shared_levels(pictures: Iterable[Image.Image]) -> Levels:
    levels = list(map(deep_levels, pictures))
    return min(black for black, _ in levels), max(white for _, white in levels)
