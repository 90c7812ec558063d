"""Our own limit on a picture's size in place of Pillow's, which warns from 89 megapixels and refuses from 179.

Pillow's is one setting for the whole process, and a program that uses this library must keep it. So its check is
wrapped, and differs only inside `own_size_limit`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from PIL import Image

from .limits import MAX_JPEG_PIXELS, check_limit

_READING: ContextVar[str | None] = ContextVar("reading", default=None)
_pillows_check = Image._decompression_bomb_check


def _check(size: tuple[int, int], **options: Any) -> None:
    if (name := _READING.get()) is None:
        _pillows_check(size, **options)
    else:
        check_limit(name, size[0] * size[1], MAX_JPEG_PIXELS, "pixels")  # the highest; a format's own comes later


Image._decompression_bomb_check = _check


@contextmanager
def own_size_limit(name: str) -> Iterator[None]:
    """A generator must not yield from inside it."""
    outer = _READING.set(name)
    try:
        yield
    finally:
        _READING.reset(outer)
