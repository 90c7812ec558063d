import struct

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from app.media.preview import write_preview
from app.media.reader import open_footage
from app.media.source import Source
from tests.support.media import difference, moving_scene, read_all, scene, write_image

GREY = np.linspace(0, 255, 120 * 160).round().astype(np.uint8).reshape(120, 160)


def oriented(value):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = value
    return exif.tobytes()


@pytest.mark.parametrize(
    "kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "JPEG2000", "PPM", "TGA"]
)
def test_content_decides_the_format(tmp_path, kind):
    path = write_image(tmp_path / "a.mp4", scene(), format=kind)
    (picture,) = read_all(path, trim=(5, 6))
    assert difference(picture, scene()) < 4
    assert open_footage(Source(path, "a")).duration_seconds == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_agrees_with_pillow(tmp_path, orientation):
    path = write_image(tmp_path / "a.png", scene(), exif=oriented(orientation))
    with Image.open(path) as image:
        assert np.array_equal(read_all(path)[0], ImageOps.exif_transpose(image))


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "AVIF", "TIFF", "WEBP"])
def test_a_photo_is_turned_exactly_once(tmp_path, kind):
    path = write_image(tmp_path / "a", np.rot90(scene()), format=kind, exif=oriented(6))
    assert difference(read_all(path)[0], scene()) < 4


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_large_photo_keeps_its_detail_inside_a_rectangle(tmp_path, kind):
    photo = scene(size=(3200, 2400))
    photo[1200:1320, 1600:1760] = scene()
    path = write_image(tmp_path / "a", photo, format=kind)
    assert difference(read_all(path, 120, rectangle=(0.5, 0.5, 0.05, 0.05))[0], scene()) < 3
    for short_side in (120, 600):
        expected = cv2.resize(photo, (short_side * 4 // 3, short_side), interpolation=cv2.INTER_AREA)
        assert difference(read_all(path, short_side)[0], expected) < 2


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("16_bit.png", GREY.astype(np.uint16) * 257),
        ("12_bit.tif", GREY.astype(np.uint16) * 16),
        ("big_endian.tif", (GREY.astype(np.uint16) * 4).astype(">u2")),
        ("unit.tif", GREY.astype(np.float32) / 255),
        ("kelvin.tif", GREY.astype(np.float32) / 10 + 280),
        ("signed.tif", GREY.astype(np.int32) * 8 - 1000),
        ("holes.tif", np.where(GREY == 0, np.nan, GREY / 255).astype(np.float32)),
    ],
)
def test_deep_levels_are_scaled(tmp_path, name, values):
    assert difference(read_all(write_image(tmp_path / name, values))[0], np.dstack([GREY] * 3)) < 1


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("gain", [16, 257])
def test_deep_colour_is_scaled(tmp_path, name, gain):
    cv2.imwrite(str(tmp_path / name), scene()[..., ::-1].astype(np.uint16) * gain)
    assert difference(read_all(tmp_path / name)[0], scene()) < 1


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_white(tmp_path, mode):
    alpha = np.full((120, 160), 255, np.uint8)
    alpha[:60] = 0
    Image.fromarray(np.dstack([GREY] * 3 + [alpha])).convert(mode).save(tmp_path / "a.png")
    (picture,) = read_all(tmp_path / "a.png")
    assert picture[:60].min() == 255
    assert difference(picture[60:, :, 0], GREY[60:]) < 5


def test_cmyk_and_a_second_embedded_picture(tmp_path):
    Image.fromarray(scene()).convert("CMYK").save(tmp_path / "ink.jpg")
    write_image(tmp_path / "two.jpg", scene(), format="MPO", save_all=True, append_images=[Image.fromarray(GREY)])
    write_image(tmp_path / "two.tif", scene(), save_all=True, append_images=[Image.fromarray(scene()[::4, ::4])])
    for name in ("ink.jpg", "two.jpg", "two.tif"):
        assert difference(read_all(tmp_path / name), [scene()]) < 3


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    assert difference(read_all(write_image(tmp_path / "a.png", scene()[..., ::-1], icc_profile=swapped)), [scene()]) < 1
    damaged = {"icc_profile": srgb[:100], "exif": b"Exif\0\0" + struct.pack("8B", *range(8))}
    assert difference(read_all(write_image(tmp_path / "b.jpg", scene(), **damaged)), [scene()]) < 3


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF"])
def test_an_animation_is_a_clip_with_its_own_times(tmp_path, kind):
    frames = moving_scene(4)
    rest = [Image.fromarray(frame) for frame in frames[1:]]
    durations = [100, 300, 100, 200]
    path = write_image(tmp_path / "a", frames[0], format=kind, save_all=True, append_images=rest, duration=durations)
    footage = open_footage(Source(path, "a"))
    assert footage.times == pytest.approx([0, 0.1, 0.4, 0.5])
    assert footage.duration_seconds == pytest.approx(0.7)
    assert difference([frame.rgb(120) for frame in footage.frames([1, 3, 3])], [frames[i] for i in (1, 3, 3)]) < 3


def test_a_stack_is_a_clip_on_one_brightness_scale(tmp_path):
    pages = [np.full((8, 8), level, np.uint16) for level in (200, 1000, 4095)]
    path = write_image(tmp_path / "a.tif", pages[0], save_all=True, append_images=map(Image.fromarray, pages[1:]))
    assert [frame.max() for frame in read_all(path)] == [12, 62, 255]


def test_a_still_has_a_preview(tmp_path):
    write_preview(open_footage(Source(write_image(tmp_path / "a.png", scene()), "a")), tmp_path / "a.mp4")
    assert difference(read_all(tmp_path / "a.mp4"), [scene()]) < 4
