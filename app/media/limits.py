"""What is refused for its size. docs/formats.md states the same figures."""

from pathlib import Path

from ..errors import InputError

GIGABYTE = 10**9

MAX_FILE_BYTES = 16 * GIGABYTE
MAX_IMAGE_PIXELS = 120_000_000
MAX_JPEG_PIXELS = 250_000_000  # higher, since JPEG decodes straight to a smaller size
MAX_VIDEO_PIXELS = 8192 * 4352
MAX_ASPECT_RATIO = 100  # reducing goes by the short side, so a thin strip would stay huge
MAX_DURATION_SECONDS = 6 * 3600
MAX_FRAMES = 1_500_000
MAX_ANIMATION_PIXELS = 2_000_000_000  # over all frames of a WebP or AVIF, which must be decoded to be timed
MAX_PAGES = 10_000  # of a TIFF stack
MAX_FRAME_BYTES = 500_000_000  # one picture in a folder of frames

DECODING_BYTES = 1_500_000_000  # for all the files that are being decoded at once; the rest wait

MAX_FOLDER_ENTRIES = 1_000_000  # more than a zip's, since a data set may keep each frame as a file
MAX_ZIP_ENTRIES = 250_000
MAX_ZIP_LISTING_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 32 * GIGABYTE
MAX_TABLE_BYTES = 50_000_000  # a saved set's manifest too
MAX_CLASSES = 5_000
MAX_EXAMPLES = 200_000
MAX_FITTED_EXAMPLES = 30_000  # their features are all held in memory
MAX_NAME_CHARACTERS = 200

# The page fits the examples again at each change while a person waits, and its disk is shared between visitors.
MAX_PAGE_CLASSES = 100
MAX_PAGE_EXAMPLES = 5_000
MAX_MARKS = 20_000
MAX_UPLOAD_BYTES = 4 * GIGABYTE


def check_limit(name: str, amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{name}: {amount:,.0f} {unit} is over the limit of {limit:,}")


def check_picture(name: str, width: float, height: float, max_pixels: int) -> None:
    check_limit(name, width * height, max_pixels, "pixels")
    if max(width, height) > MAX_ASPECT_RATIO * min(width, height):
        raise InputError(f"{name}: the picture is over {MAX_ASPECT_RATIO} times as long as it is wide")


def check_file(name: str, path: Path, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Refuse all but an ordinary file within the limit: opening a pipe or a device could wait for ever."""
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(f"{name}: this is {'a folder, ' * path.is_dir()}not a file")
    check_limit(name, size, max_bytes, "bytes")
