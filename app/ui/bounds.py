"""What a server gives each visitor, and all of them together. docs/hosting.md states the same figures."""

from dataclasses import dataclass

from ..media.limits import GIGABYTE, MAX_PAGE_CLASSES, MAX_PAGE_EXAMPLES, MAX_UPLOAD_BYTES

HOUR = 3600


@dataclass(frozen=True)
class Bounds:
    hosted: bool  # visitors are strangers to each other, so they share no cache
    idle_seconds: float  # after this long without a sign of them, all that a visitor has is deleted
    visitors: int
    jobs: int  # that one visitor may have running at once
    classes: int
    examples: int
    upload_bytes: int  # one file
    visitor_bytes: int  # on disk
    total_bytes: int


LOCAL = Bounds(
    hosted=False,
    idle_seconds=24 * HOUR,
    visitors=64,
    jobs=32,
    classes=MAX_PAGE_CLASSES,
    examples=MAX_PAGE_EXAMPLES,
    upload_bytes=MAX_UPLOAD_BYTES,
    visitor_bytes=64 * GIGABYTE,
    total_bytes=128 * GIGABYTE,
)
HOSTED = Bounds(
    hosted=True,
    idle_seconds=HOUR,
    visitors=64,
    jobs=12,
    classes=50,
    examples=300,
    upload_bytes=GIGABYTE // 2,
    visitor_bytes=2 * GIGABYTE,
    total_bytes=30 * GIGABYTE,
)
