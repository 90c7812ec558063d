"""One forward pass over a video that decodes no more than the wanted frames need."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from ..errors import InputError
from .packets import HIDDEN, PacketIndex

LOOKAHEAD = 32  # wanted frames known in advance: packets reach the decoder well before their frames leave it
MIN_JUMP_PACKETS = 8  # a jump empties the decoder, which is not worth it for fewer
MAX_LOST_FRAMES = 12  # a neighbour stands in for a glitch up to this long


class FalseKeyframeError(Exception):
    """Decoding could not start at a packet that the container calls a keyframe."""


class Wanted:
    """The next few positions of a rising sequence that may be endless."""

    def __init__(self, positions: Iterable[int]) -> None:
        self._rest = iter(positions)
        self.next = deque(islice(self._rest, LOOKAHEAD))

    def advance(self) -> None:
        self.next.popleft()
        self.next.extend(islice(self._rest, 1))

    def may_include(self, position: int) -> bool:
        return position in self.next or (len(self.next) == LOOKAHEAD and position > self.next[-1])


def video_packets(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    """Indexing and decoding must number packets alike, so both take them from here."""
    return (packet for packet in container.demux(stream) if packet.size)


def decode(stream: VideoStream, packet: av.Packet | None) -> list[VideoFrame]:
    """The frames that a packet releases, or at None the last ones. A damaged packet releases none."""
    try:
        return stream.codec_context.decode(packet)
    except av.FFmpegError:
        return []


class Pass:
    """Packets are stamped with their numbers, so each frame is known by its packet whatever the file's clock says."""

    def __init__(self, stream: VideoStream, index: PacketIndex, wanted: Wanted, *, jump: bool, thin: bool) -> None:
        """`jump` passes over whole groups of pictures; `thin` over single frames that no other frame refers to."""
        self.stream, self.index, self.wanted, self.jump, self.thin = stream, index, wanted, jump, thin

    def frames(self, packets: Iterable[av.Packet], name: str) -> Iterator[VideoFrame]:
        """The frame on show at each wanted position."""
        decoded = self._positioned(packets)
        shown = ahead = next(decoded, None)
        while self.wanted.next:
            target = self.wanted.next[0]
            while ahead and ahead[0] <= target:
                shown = ahead
                if shown[0] == target:
                    break
                ahead = next(decoded, None)
            if shown is None or (abs(shown[0] - target) > MAX_LOST_FRAMES and not self._holds_still(ahead)):
                raise InputError(f"{name}: the video is damaged at {self.index.times[target]:.1f} s")
            yield shown[1]
            self.wanted.advance()

    def _holds_still(self, ahead: tuple[int, VideoFrame] | None) -> bool:
        """MPEG-4 Part 2 marks an unchanged picture with a packet that gives no frame."""
        return self.stream.codec_context.name == "mpeg4" and ahead is not None

    def _positioned(self, packets: Iterable[av.Packet]) -> Iterator[tuple[int, VideoFrame]]:
        latest = HIDDEN
        for frame in self._decoded(packets):
            position = latest + 1 if frame.pts is None else int(self.index.positions[frame.pts])
            if position != HIDDEN and not self.index.ordered:
                # Count, but keep up with the packets if some of them gave no frame.
                position = max(latest + 1, position - self.stream.codec_context.reorder_depth)
            if position > latest:
                latest = position
                yield position, frame

    def _decoded(self, packets: Iterable[av.Packet]) -> Iterator[VideoFrame]:
        context, positions = self.stream.codec_context, self.index.positions
        target, start, landing = HIDDEN, 0, None
        for number, packet in enumerate(packets):
            if self.jump and landing is None and target != self.wanted.next[0]:
                target = self.wanted.next[0]
                if (keyframe := self.index.start_for(target)) >= number + MIN_JUMP_PACKETS:
                    start = landing = keyframe
                    context.flush_buffers()
            if number < start:
                if packet.is_keyframe and (packet.has_sidedata("palette") or packet.has_sidedata("new_extradata")):
                    decode(self.stream, packet)  # later frames need the settings that ride on this one
                    context.flush_buffers()
                continue
            if self.thin:
                needed = number == start or self.wanted.may_include(int(positions[number]))
                context.skip_frame = "DEFAULT" if needed else "NONREF"
            packet.pts = packet.dts = number
            frames = decode(self.stream, packet)
            if frames and landing is not None:
                frames = self._after_landing(frames, landing)
                landing = None if frames else landing
            yield from frames
        frames = decode(self.stream, None)
        if landing is not None and not (frames := self._after_landing(frames, landing)):
            raise FalseKeyframeError
        yield from frames

    def _after_landing(self, frames: list[VideoFrame], landing: int) -> list[VideoFrame]:
        """Drop the frames that lean on what was jumped over, and make sure that the next is a true keyframe."""
        positions = self.index.positions
        frames = [frame for frame in frames if frame.pts is None or positions[frame.pts] >= positions[landing]]
        if frames and not (frames[0].pts == landing and frames[0].key_frame):
            raise FalseKeyframeError
        return frames
