"""Opening a video so that FFmpeg sees its bytes and nothing else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO

import av
from av.container import InputContainer
from av.stream import Discard, Disposition
from av.video.stream import VideoStream

from ..errors import InputError
from .failures import reading
from .limits import MAX_VIDEO_PIXELS, check_picture
from .source import Source

BARE_STREAMS = ("h264", "hevc", "vvc", "m4v", "mpegvideo", "h263", "vc1", "obu", "av1", "mjpeg", "mpjpeg", "dirac")
# Formats that hold their own pictures. Playlists, concat lists and text drawn as video are left out.
CONTAINERS = (
    *("mov", "matroska", "avi", "mpegts", "mpeg", "asf", "flv", "ogg", "mxf", "dv", "rm", "wtv", "swf", "nut", "ivf"),
    *("gif", "apng", "yuv4mpegpipe", "dhav", "cine", "ser", "dnxhd", "dpx_pipe"),
)
SOUND = ("mp3", "wav", "flac", "aac", "aiff")  # opened only to say that they have no picture
OPTIONS = {"format_whitelist": ",".join(BARE_STREAMS + CONTAINERS + SOUND), "protocol_whitelist": "none"}
NOT_MEDIA = "not a clip or an image that can be read (another kind of file, or damaged or cut short)"
THREADED_PIXELS = 1280 * 720  # below this, starting threads costs more than it saves
MAX_THREADS = 4  # each holds frames of its own
DECODER_PIXEL_BYTES = 20  # those, and the frames that others refer to, at a byte and a half for each pixel


@contextmanager
def open_video(source: Source, demuxer: str | None = None) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file and its main video stream. Without a `demuxer`, the content decides."""
    with reading(source.name), FileIO(source.path) as file:
        file.name = ""  # FFmpeg would take a hint from the extension
        with reading(source.name, NOT_MEDIA):
            container = av.open(
                file,
                "r",
                format=demuxer,
                container_options=OPTIONS,
                options={"max_pixels": str(2 * MAX_VIDEO_PIXELS)},
                metadata_errors="ignore",
            )
        with container:
            yield container, _main_stream(container, source.name)


def _main_stream(container: InputContainer, name: str) -> VideoStream:
    moving = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not moving:
        raise InputError(f"{name}: it has no video{', only sound' * bool(container.streams.audio)}")
    decodable = [stream for stream in moving if stream.codec_context]
    if not decodable:
        raise InputError(f"{name}: its video codec is not supported; convert it to H.264")
    main = max(decodable, key=lambda s: (s.frames != 1, bool(s.disposition & Disposition.default), s.width * s.height))
    check_picture(name, main.width, main.height, MAX_VIDEO_PIXELS)
    for stream in container.streams:
        stream.discard = Discard.default if stream is main else Discard.all
    main.codec_context.options = {"max_pixels": str(2 * MAX_VIDEO_PIXELS)}  # the size may change midway
    main.codec_context.thread_count = 1
    return main


def decoder_bytes(stream: VideoStream) -> int:
    """About the most memory that a pass over it takes."""
    return stream.width * stream.height * DECODER_PIXEL_BYTES


def use_threads_if_large(stream: VideoStream) -> None:
    if stream.width * stream.height >= THREADED_PIXELS:
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = min(MAX_THREADS, os.cpu_count() or 1)
