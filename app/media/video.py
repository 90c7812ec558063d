"""Footage that FFmpeg decodes."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import av
import numpy as np
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from ..errors import InputError
from .budget import DECODING
from .completeness import check_whole
from .container import decoder_bytes, open_video, use_threads_if_large
from .converter import Converter, DecodedFrame, Presentation
from .decoding import FalseKeyframeError, Pass, Wanted, decode, video_packets
from .footage import Footage, Frame
from .geometry import Crop, Turn
from .limits import MAX_VIDEO_PIXELS, check_picture
from .packets import index_packets
from .source import Source

MAX_OPENING_PACKETS = 1200  # a stream cut midway may run this long before its first keyframe


class VideoFootage(Footage):
    def __init__(self, source: Source, demuxer: str | None = None) -> None:
        self._source = source
        with open_video(source, demuxer) as (container, stream), DECODING.claim(decoder_bytes(stream)):
            self._demuxer = container.format.name.split(",")[0]
            packets = video_packets(container, stream)
            opening, first = _first_frame(packets, stream, source.name)
            self._layout = _layout(first, stream, source)
            self._index = index_packets(chain(opening, packets), stream, source.name)
            check_whole(source, stream, len(self._index.positions))
            # An animation's frames paint over one another, whatever their packets say.
            self._jump = self._index.ordered and self._demuxer not in ("gif", "apng")
            # Only in H.264 does "not a reference" hold for the whole stream rather than for one layer or field.
            self._thin = self._index.ordered and stream.codec_context.name == "h264" and not first.interlaced_frame
        self.times, self.duration_seconds = self._index.times, self._index.duration_seconds

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        wanted = Wanted(map(int, indices))
        converter = Converter(self._source.name, self._layout)
        while wanted.next:
            with open_video(self._source, self._demuxer) as (container, stream), DECODING.claim(decoder_bytes(stream)):
                use_threads_if_large(stream)
                one_pass = Pass(stream, self._index, wanted, jump=self._jump, thin=self._thin)
                try:
                    for frame in one_pass.frames(video_packets(container, stream), self._source.name):
                        yield DecodedFrame(frame, converter)
                except FalseKeyframeError:
                    self._jump = False


def _first_frame(packets: Iterator[av.Packet], stream: VideoStream, name: str) -> tuple[list[av.Packet], VideoFrame]:
    """The first frame that decodes, and the packets read on the way to it."""
    read = []
    for packet in islice(packets, MAX_OPENING_PACKETS):
        read.append(packet)
        if frames := decode(stream, packet):
            return read, frames[0]
    if frames := decode(stream, None):
        return read, frames[0]
    raise InputError(f"{name}: no picture in it could be decoded (damaged, cut short or copy-protected)")


def _layout(frame: VideoFrame, stream: VideoStream, source: Source) -> Presentation:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    turn = Turn.from_display_matrix(np.frombuffer(bytes(matrix), np.int32)) if matrix else Turn()
    width = max(1, round(frame.width * (stream.sample_aspect_ratio or 1)))
    check_picture(source.name, width, frame.height, MAX_VIDEO_PIXELS)
    return Presentation((frame.width, frame.height), turn, Crop.of(turn.size((width, frame.height)), source.rectangle))
