"""One picture of an image file, to upright sRGB."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import BinaryIO

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms

from .colour import Levels, levels_of, on_white, to_8_bits
from .failures import reading
from .geometry import Crop, Turn, resized
from .limits import MAX_IMAGE_PIXELS, MAX_JPEG_PIXELS, check_picture
from .source import Source

pillow_heif.register_heif_opener()

# Commonest first, since all of Pillow's plug-ins load at the first rare name. EPS would run Ghostscript.
FORMATS = (
    *("JPEG", "PNG", "GIF", "BMP", "PPM", "HEIF", "WEBP", "TIFF", "AVIF", "JPEG2000"),
    *("PSD", "ICO", "QOI", "PCX", "DDS", "SGI", "SUN", "FITS"),
)
TGA_TYPES = (b"\0\2", b"\0\3", b"\0\12", b"\0\13", b"\1\1", b"\1\11")  # TGA has no signature, only these two bytes
JPEGS = ("JPEG", "MPO")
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
        image = _identified(file)
        if image:
            check_picture(source.name, *image.size, MAX_JPEG_PIXELS if image.format in JPEGS else MAX_IMAGE_PIXELS)
        yield image


def _identified(file: BinaryIO) -> Image.Image | None:
    """By Pillow's plug-ins. `Image.open` would add its own size limit, which is below what phones take."""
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


def render(image: Image.Image, source: Source, short_side: int, levels: Levels | None = None) -> np.ndarray:
    """What `Frame.rgb` gives for the current picture. `levels` holds a stack's pages to one brightness scale."""
    if image.format not in JPEGS:
        image.load()  # TIFF and HEIF turn themselves as they load, and PNG may keep its EXIF at the end
    turn = _exif_turn(image)
    target = Crop.of(turn.size(image.size), source.rectangle).reduced(short_side)
    needed = turn.size(target.whole)
    image.draft(None, needed)
    picture = _in_8_bits(image, source, levels)
    if (factor := picture.width // needed[0] // 2) > 1:
        picture = picture.reduce(factor)
    upright = turn.apply(np.asarray(picture))
    pixels = Crop.of((upright.shape[1], upright.shape[0]), source.rectangle).cut(upright)
    if picture.mode == "RGBA":
        return _in_srgb(resized(on_white(pixels), target.size), "RGB", image.info.get("icc_profile"))
    return _in_srgb(resized(pixels, target.size), picture.mode, image.info.get("icc_profile"))


def _exif_turn(image: Image.Image) -> Turn:
    with suppress(Exception):  # damaged EXIF is common, and no reason to lose the picture
        return EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), Turn())
    return Turn()


def _in_8_bits(image: Image.Image, source: Source, levels: Levels | None) -> Image.Image:
    """The picture in mode L, RGB, RGBA or CMYK."""
    if is_deep(image):
        values = np.asarray(image)
        return Image.fromarray(to_8_bits(values, levels or levels_of(values)))
    if _lost_low_bits(image):
        flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
        deep = cv2.imdecode(np.fromfile(source.path, np.uint8), flags)
        if deep is not None and deep.dtype == np.uint16:
            return Image.fromarray(to_8_bits(deep, levels_of(deep)))
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("L" if image.mode == "1" else "RGB")


def _lost_low_bits(image: Image.Image) -> bool:
    """Pillow keeps the top 8 bits of 16-bit colour, which is nearly nothing of a 12-bit camera's picture."""
    if image.mode != "RGB" or image.format not in ("PNG", "TIFF") or getattr(image, "is_animated", False):
        return False
    return image.getchannel("G").point(lambda level: level >= 64).getbbox() is None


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
