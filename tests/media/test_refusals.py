import struct
import wave
import zlib

import av
import numpy as np
import pytest
from PIL import Image

from app.errors import InputError
from app.media import limits, reader
from app.media.reader import open_footage
from app.media.source import Source, content_hash
from tests.support.media import moving_scene, scene, write_clip, write_image

FAST_START = {"container_options": {"movflags": "faststart"}}


def refusal(path):
    with pytest.raises(InputError) as caught:
        footage = open_footage(Source(path, "mine.bin"))
        list(footage.frames(range(len(footage.times))))
    message = str(caught.value)
    assert message.startswith("mine.bin: ")
    assert str(path.parent) not in message
    return message


def test_what_is_not_media(tmp_path):
    path = tmp_path / "a.mp4"
    assert "no such file" in refusal(path)
    assert "a folder" in refusal(tmp_path)
    path.touch()
    assert "empty" in refusal(path)
    (tmp_path / "a.txt").write_text("FFmpeg can draw a text file as a video.\n" * 200)
    assert "not a clip or an image" in refusal(tmp_path / "a.txt")
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    assert "only sound" in refusal(path)


def test_cover_art_is_not_a_video(tmp_path):
    with av.open(tmp_path / "song.m4a", "w", "mp4") as container:
        sound, cover = container.add_stream("aac", 8000, layout="mono"), container.add_stream("png")
        cover.width, cover.height, cover.pix_fmt = 160, 120, "rgb24"
        cover.disposition = av.stream.Disposition.attached_pic
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*cover.encode(av.VideoFrame.from_ndarray(scene())), *cover.encode(None)])
        container.mux([*sound.encode(silence), *sound.encode(None)])
    assert "only sound" in refusal(tmp_path / "song.m4a")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile private.ts\n"),
    ],
)
def test_a_playlist_never_reaches_another_file(tmp_path, name, text):
    private = write_clip(tmp_path / "private.ts", moving_scene())
    (tmp_path / name).write_text(text.format(private.as_posix()))
    with av.open(tmp_path / name) as plain:
        assert next(plain.decode(video=0))
    assert "not a clip or an image" in refusal(tmp_path / name)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {}), ("b.mp4", FAST_START), ("a.mkv", {}), ("a.avi", {})])
def test_half_a_clip(tmp_path, name, options):
    path = write_clip(tmp_path / name, moving_scene(100), options={"g": "5"}, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut short" in refusal(path)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.heic"])
def test_half_an_image(tmp_path, name):
    path = write_image(tmp_path / name, scene())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut short" in refusal(path)


def test_a_hole_in_a_clip_is_not_filled_with_a_frozen_frame(tmp_path):
    path = write_clip(tmp_path / "a.mp4", moving_scene(100), options={"g": "5"}, **FAST_START)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    assert "damaged at" in refusal(path)


def test_a_file_that_goes_away_after_opening(tmp_path):
    footage = open_footage(Source(write_clip(tmp_path / "a.mp4", moving_scene(3)), "mine"))
    (tmp_path / "a.mp4").unlink()
    with pytest.raises(InputError, match="mine: no such file"):
        next(footage.frames([0]))


@pytest.mark.parametrize("side", [12_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    data = bytearray(write_image(tmp_path / "a.png", scene()).read_bytes())
    struct.pack_into(">2I", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    assert "over the limit" in refusal(tmp_path / "a.png")


def test_other_limits(tmp_path):
    assert "times as long" in refusal(write_image(tmp_path / "a.png", np.zeros((2, 5000), np.uint8)))
    path = write_clip(tmp_path / "a.mkv", moving_scene(2), fps=1, ticks=[0, reader.MAX_DURATION_SECONDS])
    assert "seconds is over the limit" in refusal(path)
    with pytest.raises(InputError, match="bytes is over the limit of 10"):
        limits.check_file("a", path, 10)


def test_content_hash(tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    assert content_hash(tmp_path / "a").startswith("ba7816bf8f01cfea")
    with pytest.raises(InputError, match=r"^b: no such file"):
        content_hash(tmp_path / "b")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi", "h264", "gif", "webp", "tif", "jpg", "png", "heic"])
def test_mutated_files_end_in_frames_or_a_refusal(tmp_path, suffix):
    path, frames = tmp_path / f"a.{suffix}", moving_scene(20, (64, 48))
    if suffix in ("jpg", "png", "heic"):
        write_image(path, frames[0])
    elif suffix in ("gif", "webp", "tif"):
        write_image(path, frames[0], save_all=True, append_images=[Image.fromarray(frame) for frame in frames[1:4]])
    else:
        write_clip(path, frames, options={"g": "9"})
    original, random = np.fromfile(path, np.uint8), np.random.default_rng(0)
    for trial in range(40):
        data = original[: random.integers(1, len(original))].copy() if trial % 4 == 0 else original.copy()
        data[random.integers(0, len(data), trial % 7)] = random.integers(0, 256, trial % 7)
        data.tofile(path)
        try:
            footage = open_footage(Source(path, "mine"))
            pictures = np.stack([frame.rgb(32) for frame in footage.frames(footage.spread(4))])
        except InputError as error:
            assert str(error).startswith("mine: ")
        else:
            assert (len(pictures), pictures.shape[3], pictures.dtype) == (4, 3, np.uint8)
            assert footage.times[0] == 0
            assert (np.diff(footage.times) > 0).all()
