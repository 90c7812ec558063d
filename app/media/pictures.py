"""One picture of an image file, to upright sRGB."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import BinaryIO

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms

from .budget import DECODING
from .colour import Levels, extremes, levels_of, on_white, to_8_bits
from .failures import reading
from .geometry import Crop, Size, Turn, resized
from .limits import MAX_IMAGE_PIXELS, MAX_JPEG_PIXELS, check_picture
from .pillow_limit import own_size_limit
from .source import Source

pillow_heif.register_heif_opener()

# Commonest first, since all of Pillow's plug-ins load at the first rare name. EPS would run Ghostscript.
FORMATS = (
    *("JPEG", "PNG", "GIF", "BMP", "PPM", "HEIF", "WEBP", "TIFF", "AVIF", "JPEG2000"),
    *("PSD", "ICO", "QOI", "PCX", "DDS", "SGI", "SUN", "FITS"),
)
TGA_TYPES = (b"\0\2", b"\0\3", b"\0\12", b"\0\13", b"\1\1", b"\1\11")  # TGA has no signature, only these two bytes
JPEGS = ("JPEG", "MPO")
BAND_PIXELS = 1 << 20
PIXEL_BYTES = {"1": 1, "L": 1, "P": 1, "I;16": 2, "I;16B": 2}  # Pillow keeps other modes in 4
DECODER_COPIES = {"TIFF": 2, "HEIF": 3, "AVIF": 3, "WEBP": 4, "JPEG2000": 5}  # of the picture, counting Pillow's
EXIF_TURNS = {
    2: Turn(flip_x=True),
    3: Turn(flip_x=True, flip_y=True),
    4: Turn(flip_y=True),
    5: Turn(swap=True),
    6: Turn(swap=True, flip_x=True),
    7: Turn(swap=True, flip_x=True, flip_y=True),
    8: Turn(swap=True, flip_y=True),
}


@contextmanager
def open_image(source: Source) -> Iterator[Image.Image | None]:
    """The file with only its header read, or None if it is not an image."""
    with reading(source.name, "the image is damaged or cut short"), source.path.open("rb") as file:
        yield image_in(file, source.name)


def image_in(file: BinaryIO, name: str) -> Image.Image | None:
    with own_size_limit(name):
        image = _identified(file)
    if image:
        check_picture(name, *image.size, MAX_JPEG_PIXELS if image.format in JPEGS else MAX_IMAGE_PIXELS)
    return image


def _identified(file: BinaryIO) -> Image.Image | None:
    """By Pillow's plug-ins, of which only those for FORMATS are tried."""
    prefix = file.read(16)
    for name in (*FORMATS, "TGA") if prefix[1:3] in TGA_TYPES else FORMATS:
        if name not in Image.OPEN:
            Image.preinit()
        if name not in Image.OPEN:
            Image.init()
        opener, accepts = Image.OPEN[name]
        if accepts is None or accepts(prefix) is True:
            with suppress(SyntaxError, IndexError, TypeError, struct.error):  # how a plug-in says "not mine"
                file.seek(0)
                return opener(file, "")
    return None


def is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def decoding_bytes(image: Image.Image) -> int:
    """About the most memory that decoding it takes, from its header."""
    each = 8 if _is_deep_colour(image) else PIXEL_BYTES.get(image.mode, 4)
    copies = 2 if image.info.get("progressive") else DECODER_COPIES.get(image.format or "", 1)
    return image.width * image.height * each * copies


def load(image: Image.Image) -> Image.Image:
    """Decode the current picture. TIFF and HEIF turn themselves as they load, and PNG may keep its EXIF at the end."""
    image.load()
    return image


def deep_levels(image: Image.Image) -> Levels:
    return levels_of(np.concatenate([extremes(np.asarray(band)) for band in _bands(load(image), 1)]))


def render(
    image: Image.Image, source: Source, short_side: int, levels: Levels | None = None, encoded: bytes = b""
) -> np.ndarray:
    """What `Frame.rgb` gives for the current picture. `levels` holds a stack's pages to one brightness scale.

    `encoded` is the picture's file, where that is not the source's. A still may be closed afterwards.
    """
    is_deep_colour = _is_deep_colour(image)
    needed_bytes = decoding_bytes(image) if image.format else 0  # one without a format is in memory already
    with DECODING.claim(needed_bytes), own_size_limit(source.name):
        turn = _exif_turn(image if image.format in JPEGS else load(image))
        target = Crop.of(turn.size(image.size), source.rectangle).reduced(short_side)
        needed = turn.size(target.whole)
        image.draft(None, needed)
        factor, lost_low_bits = max(1, image.width // needed[0] // 2), is_deep_colour and _is_dim(image)
        levels = levels or (deep_levels(image) if is_deep(image) else None)
        stored = _reduced((_in_8_bits(band, levels) for band in _bands(image, factor)), factor)
        mode, profile = _mode_in_8_bits(image), image.info.get("icc_profile")
        if image.format and not getattr(image, "is_animated", False):
            image.close()  # its pixels must go before the claim does
        if lost_low_bits and (deep := _with_low_bits(encoded or source.path.read_bytes(), factor)) is not None:
            stored = deep
        upright = turn.apply(stored)
        pixels = Crop.of((upright.shape[1], upright.shape[0]), source.rectangle).cut(upright)
        if mode == "RGBA":
            pixels, mode = on_white(pixels), "RGB"
        return _in_srgb(resized(pixels, target.size), mode, profile)


def upright_size(image: Image.Image) -> Size:
    with DECODING.claim(decoding_bytes(image)):
        return _exif_turn(image if image.format in JPEGS else load(image)).size(image.size)


def _exif_turn(image: Image.Image) -> Turn:
    with suppress(Exception):  # damaged EXIF is common, and no reason to lose the picture
        return EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), Turn())
    return Turn()


def _spans(size: Size, factor: int) -> list[tuple[int, int]]:
    """The tops and bottoms of a picture's bands, each of a multiple of `factor` rows."""
    rows = factor * max(1, BAND_PIXELS // size[0] // factor)
    return [(top, min(top + rows, size[1])) for top in range(0, size[1], rows)]


def _bands(image: Image.Image, factor: int) -> Iterator[Image.Image]:
    """Whatever is done to a picture is done band by band, so that the decoder's is its only full-sized copy."""
    return (image.crop((0, top, image.width, bottom)) for top, bottom in _spans(image.size, factor))


def _reduced(bands: Iterable[Image.Image], factor: int) -> np.ndarray:
    return np.concatenate([np.asarray(band.reduce(factor)) for band in bands])


def _mode_in_8_bits(image: Image.Image) -> str:
    if is_deep(image):
        return "L"
    if image.has_transparency_data:
        return "RGBA"
    return {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")


def _in_8_bits(image: Image.Image, levels: Levels | None) -> Image.Image:
    if levels and is_deep(image):
        return Image.fromarray(to_8_bits(np.asarray(image), levels))
    return image if image.mode == (mode := _mode_in_8_bits(image)) else image.convert(mode)


def _is_deep_colour(image: Image.Image) -> bool:
    """Whether it is a still of 16-bit colour. It can tell only before the picture is loaded."""
    if image.mode != "RGB" or image.format not in ("PNG", "TIFF") or getattr(image, "is_animated", False):
        return False
    return any(";16" in str(tile.args) for tile in getattr(image, "tile", ()))


def _is_dim(image: Image.Image) -> bool:
    """Pillow keeps the top 8 bits of 16-bit colour, which is nearly nothing of a 12-bit camera's picture."""
    green = image.histogram()[256:512]
    return not any(green[64:])


def _with_low_bits(encoded: bytes, factor: int) -> np.ndarray | None:
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    deep = cv2.imdecode(np.frombuffer(encoded, np.uint8), flags)
    if deep is None or deep.dtype != np.uint16:
        return None
    levels, spans = levels_of(deep), _spans((deep.shape[1], deep.shape[0]), factor)
    return _reduced((Image.fromarray(to_8_bits(deep[top:bottom], levels)) for top, bottom in spans), factor)


def _in_srgb(pixels: np.ndarray, mode: str, profile: bytes | None) -> np.ndarray:
    if mode == "L":
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    if mode == "RGB" and not profile:
        return pixels
    picture = Image.frombytes(mode, (pixels.shape[1], pixels.shape[0]), pixels.tobytes())
    if profile:
        with suppress(OSError, ImageCms.PyCMSError):  # viewers ignore a profile that is damaged or does not fit
            embedded = ImageCms.ImageCmsProfile(BytesIO(profile))
            if "sRGB" not in (embedded.profile.profile_description or ""):
                srgb = ImageCms.createProfile("sRGB")
                picture = ImageCms.profileToProfile(picture, embedded, srgb, outputMode="RGB") or picture
    return np.array(picture.convert("RGB"))
