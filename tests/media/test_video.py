import struct
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import psutil
import pytest

from app.errors import InputError
from app.media import decoding
from app.media.preview import MAX_PREVIEW_FRAMES, thumbnail, write_preview
from app.media.reader import open_footage
from app.media.source import Source
from tests.support.media import difference, moving_scene, read_all, scene, write_clip

FRAMES = moving_scene(60)
OPEN_GOP = {"x264-params": "keyint=12:open-gop=1:bframes=3:b-adapt=0:scenecut=0"}
ENCODINGS = {
    "plain.mp4": {"options": {"g": "12"}},
    "open_gop.mp4": {"options": OPEN_GOP},
    "open_gop.mkv": {"options": OPEN_GOP},
    "intra_refresh.mp4": {"options": {"x264-params": "keyint=12:intra-refresh=1:bframes=0"}},
    "fragmented.mp4": {"options": {"g": "12"}, "container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "late_clock.ts": {"options": {"g": "12"}, "ticks": range(1500, 1560)},
    "b_frames.avi": {"options": OPEN_GOP},
    "bare.h264": {"options": OPEN_GOP},
    "flash.flv": {"options": {"g": "12"}},
    "hevc.mov": {"codec": "libx265", "options": {"g": "12"}},
    "browser.webm": {"codec": "libvpx", "options": {"g": "12"}, "container_options": {"live": "1"}},
    "full_range.webm": {"codec": "libvpx-vp9", "color_range": 2},
    "bt709.mp4": {"colorspace": 1},
    "ten_bit.mp4": {"pixel_format": "yuv420p10le"},
    "interlaced.ts": {"options": {"flags": "+ildct", "g": "12"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "dvd.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "windows.wmv": {"codec": "wmv2"},
    "webcam.avi": {"codec": "mjpeg", "pixel_format": "yuvj422p"},
    "camera.mjpeg": {"codec": "mjpeg", "pixel_format": "yuvj422p"},
}


def opened(path, **part):
    return open_footage(Source(path, "clip", **part))


def nearest(picture):
    return int(np.argmin([difference(picture[::2, ::2], frame[::2, ::2]) for frame in FRAMES]))


@pytest.mark.parametrize("name", ENCODINGS)
def test_frames_are_right_in_sequence_and_when_sampled(tmp_path, name):
    path = write_clip(tmp_path / name, FRAMES, **ENCODINGS[name]).rename(tmp_path / "misnamed.jpg")
    footage, whole = opened(path), read_all(path)
    slack = 0.041 if name == "dvd.mpg" else 2e-3  # a program stream stamps only some of its frames
    assert footage.times == pytest.approx(np.arange(60) / 25, abs=slack)
    assert footage.duration_seconds == pytest.approx(2.4, abs=2e-3)
    assert difference(whole, FRAMES) < 3
    assert [nearest(picture) for picture in whole[::7]] == list(range(0, 60, 7))
    random = np.random.default_rng(0)
    for count in (1, 2, 2, 3, 3, 5, 9, 50):
        indices = np.sort(random.integers(0, 60, count))
        assert np.array_equal([frame.rgb(120) for frame in footage.frames(indices)], [whole[i] for i in indices])


def test_threaded_decoding_of_large_pictures_gives_the_same_frames(tmp_path):
    path = write_clip(tmp_path / "hd.mp4", moving_scene(40, (1280, 720)), options=OPEN_GOP | {"preset": "superfast"})
    whole, indices = read_all(path, 72), [2, 3, 22, 35, 39]
    assert np.array_equal([frame.rgb(72) for frame in opened(path).frames(indices)], [whole[i] for i in indices])


def test_sampling_decodes_little_and_pulls_indices_lazily(tmp_path, monkeypatch):
    footage = opened(write_clip(tmp_path / "long.mp4", FRAMES * 10, options={"g": "12"}))
    sent, decode = [], decoding.decode
    monkeypatch.setattr(decoding, "decode", lambda stream, packet: sent.append(packet) or decode(stream, packet))
    assert len(list(footage.frames(footage.spread(4)))) == 4
    assert len(sent) < 80
    indices = iter(range(600))
    next(footage.frames(indices))
    assert next(indices) < 100


def test_threads_read_at_once(tmp_path):
    path = write_clip(tmp_path / "a.mp4", FRAMES)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(read_all, [path] * 4)), [read_all(path)] * 4)


def test_no_file_stays_open(tmp_path):
    footage = opened(write_clip(tmp_path / "a.mp4", FRAMES))
    next(footage.frames([0, 30]))
    assert not [file for file in psutil.Process().open_files() if file.path.endswith("a.mp4")]


@pytest.mark.parametrize(
    ("store", "matrix"),
    [
        (np.rot90, (0, 1, -1, 0)),
        (lambda frame: np.rot90(frame, 2), (-1, 0, 0, -1)),
        (lambda frame: np.rot90(frame, 3), (0, -1, 1, 0)),
        (np.fliplr, (-1, 0, 0, 1)),
        (lambda frame: frame.swapaxes(0, 1), (0, 1, 1, 0)),
    ],
)
def test_the_display_matrix_is_applied_before_the_rectangle(tmp_path, store, matrix):
    path = write_clip(tmp_path / "turned.mp4", [store(scene())] * 2)
    data = bytearray(path.read_bytes())
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    assert difference(read_all(path)[0], scene()) < 3
    assert difference(read_all(path, 60, rectangle=(0.25, 0, 0.5, 0.5))[0], scene()[:60, 40:120]) < 3


def test_wide_pixels_are_put_in_proportion(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [scene()[:, ::2]] * 2, sample_aspect_ratio=Fraction(2))
    assert difference(read_all(path)[0], scene()) < 4


@pytest.mark.parametrize(("transfer", "white", "grey"), [(16, 0.58, 0.38), (18, 0.75, 0.38)])
@pytest.mark.parametrize("short_side", [120, 31])
def test_hdr_reference_levels_land_where_sdr_has_them(tmp_path, transfer, white, grey, short_side):
    """Signal levels from ITU-R BT.2408: 203 nits for white, and 26 nits for a grey card."""
    picture = np.full((120, 160, 3), grey * 65535, np.uint16)
    picture[:60] = white * 65535
    path = write_clip(tmp_path / "a.mp4", [picture] * 2, pixel_format="yuv420p10le", colorspace=9, color_trc=transfer)
    mapped = read_all(path, short_side)[0]
    assert mapped[:10].min() > 244
    assert np.abs(mapped[-10:] - 255 * (26 / 203) ** (1 / 2.4)).max() < 4


def test_a_matrix_tag_that_the_scaler_refuses_is_read(tmp_path):
    assert difference(read_all(write_clip(tmp_path / "a.mp4", FRAMES[:2], colorspace=10)), FRAMES[:2]) < 8


def test_combing_is_removed(tmp_path):
    woven = scene(0.0)
    woven[1::2] = scene(1.0)[1::2]
    picture = read_all(write_clip(tmp_path / "a.ts", [woven] * 3, options={"flags": "+ildct"}))[0][..., 1]
    assert difference(picture[::2], picture[1::2]) < difference(woven[::2, :, 1], woven[1::2, :, 1]) / 2


def test_a_variable_rate_is_sampled_by_time(tmp_path):
    ticks = [*range(30), *range(30, 60, 5)]
    footage = opened(write_clip(tmp_path / "a.mkv", [FRAMES[tick] for tick in ticks], ticks=ticks))
    indices = footage.indices_at(np.array([0.4, 1.7]))
    assert [nearest(frame.rgb(120)) for frame in footage.frames(indices)] == [10, 40]


def test_an_edit_list_hides_frames(tmp_path):
    frames = read_all(write_clip(tmp_path / "a.mp4", FRAMES, ticks=range(-20, 40)))
    assert (len(frames), nearest(frames[0])) == (40, 20)


def test_joined_recordings_keep_their_order_and_one_size(tmp_path):
    parts = FRAMES[:30], [frame[::2, ::2] for frame in FRAMES[30:]], [scene(size=(60, 120))] * 30
    data = b"".join(write_clip(tmp_path / "part.ts", part).read_bytes() for part in parts)
    (tmp_path / "a.ts").write_bytes(data)
    frames = read_all(tmp_path / "a.ts")
    assert opened(tmp_path / "a.ts").duration_seconds == pytest.approx(3.6)
    assert difference(frames[:60], FRAMES) < 4
    assert difference(frames[-1][:, 50:110], parts[2][0]) < 4
    assert frames[-1][:, :50].max() == 0


def test_a_stream_cut_at_both_ends_starts_at_its_first_keyframe(tmp_path):
    path = write_clip(tmp_path / "a.ts", FRAMES, options={"g": "12", "bf": "0", "sc_threshold": "0"})
    path.write_bytes(path.read_bytes()[188 * 20 : -1000])
    frames = read_all(path)
    assert nearest(frames[0]) == 12
    assert len(frames) > 40


def test_a_live_recording_that_was_cut_off_is_read_as_far_as_it_goes(tmp_path):
    path = write_clip(tmp_path / "a.webm", FRAMES, **ENCODINGS["browser.webm"])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = read_all(path)
    assert 15 < len(frames) < 45
    assert difference(frames, FRAMES[: len(frames)]) < 3


def test_a_palette_survives_a_jump(tmp_path):
    palette = np.full((256, 4), (255, 200, 40, 40), np.uint8)
    with av.open(tmp_path / "a.avi", "w") as container:
        stream = container.add_stream("rawvideo", 25, width=16, height=16, pix_fmt="pal8")
        for _ in range(30):
            container.mux(stream.encode(av.VideoFrame.from_ndarray((np.ones((16, 16), np.uint8), palette), "pal8")))
    assert difference(thumbnail(opened(tmp_path / "a.avi"), 16)[0, 0], (200, 40, 40)) < 2


def test_trim_restarts_the_clock(tmp_path):
    path = write_clip(tmp_path / "a.mp4", FRAMES)
    footage = opened(path, trim=(0.8, 1.6))
    assert footage.times == pytest.approx(np.arange(20) / 25)
    assert footage.duration_seconds == pytest.approx(0.8)
    assert np.array_equal(read_all(path, trim=(0.8, 1.6)), read_all(path)[20:40])
    assert opened(path, trim=(2, 99)).duration_seconds == pytest.approx(0.4)
    assert len(opened(path, trim=(0.81, 0.82)).times) == 1
    with pytest.raises(InputError, match=r"clip: the trim starts at 3 s, but the clip lasts only 2\.40 s"):
        opened(path, trim=(3, 4))


@pytest.mark.parametrize("repeats", [1, 12])
def test_a_preview_is_small_h264_on_the_same_clock(tmp_path, repeats):
    footage = opened(write_clip(tmp_path / "a.avi", FRAMES * repeats, codec="mpeg4"), rectangle=(0, 0, 0.33, 0.51))
    write_preview(footage, tmp_path / "preview.mp4")
    preview = opened(tmp_path / "preview.mp4")
    assert len(preview.times) <= MAX_PREVIEW_FRAMES
    assert preview.duration_seconds == pytest.approx(footage.duration_seconds, rel=0.01)
    assert difference(thumbnail(preview, 20)[:20, :20], thumbnail(footage, 20)[:20, :20]) < 6
    with av.open(tmp_path / "preview.mp4") as container:
        assert (container.streams[0].codec_context.name, container.streams[0].pix_fmt) == ("h264", "yuv420p")
