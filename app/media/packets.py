"""When each frame of a video appears and which packet holds it, found without decoding."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import av
import numpy as np
from av.video.stream import VideoStream

from .container import BARE_STREAMS
from .limits import MAX_FRAMES, check_limit

UNORDERED = ("avi", "asf", "mpeg", *BARE_STREAMS)  # these do not record when every frame is shown
CLOCK_JUMP_SECONDS = 10  # a transport stream whose clock leaps further was joined from two recordings
CLOCK_RESET_SECONDS = 0.5  # reordering never steps back this far
MIN_STEP_SECONDS = 2e-4
HIDDEN = -1


@dataclass(frozen=True)
class PacketIndex:
    """A packet's number is its place in the file; a frame's position is its place on screen."""

    times: np.ndarray  # (frames,) seconds from the first
    duration_seconds: float
    positions: np.ndarray  # (packets,) of each packet's frame, or HIDDEN
    key_numbers: np.ndarray  # (keyframes,) packets at which decoding can start
    key_positions: np.ndarray  # (keyframes,)
    ordered: bool  # False where only the decoder knows the order, so that `positions` is merely close

    def start_for(self, position: int) -> int:
        """The number of the last packet from which this frame can be decoded."""
        keyframe = int(self.key_positions.searchsorted(position, side="right")) - 1
        return int(self.key_numbers[keyframe]) if keyframe >= 0 else 0


def index_packets(packets: Iterable[av.Packet], stream: VideoStream, name: str) -> PacketIndex:
    """Index the non-empty packets of a stream."""
    table = array("d")
    for packet in islice(packets, MAX_FRAMES + 1):
        pts, dts = (np.nan if stamp is None else stamp for stamp in (packet.pts, packet.dts))
        table.extend((pts, dts, packet.duration or 0, packet.is_keyframe, packet.is_discard))
    pts_all, dts_all, durations, keys, discards = np.frombuffer(table).reshape(-1, 5).T
    check_limit(name, len(keys), MAX_FRAMES, "frames")

    demuxer, tick = stream.container.format.name, float(stream.time_base or 0)
    stamps = dts_all if demuxer in UNORDERED else pts_all
    step = float(np.median(durations)) * tick or 1 / float(stream.guessed_rate or 25)
    timed = demuxer not in BARE_STREAMS and 4 * len(np.unique(stamps[np.isfinite(stamps)])) > len(stamps)
    seconds = _mended(stamps * tick, step, demuxer) if timed else np.arange(len(stamps)) * step
    if demuxer in UNORDERED:
        seconds = np.maximum.accumulate(seconds)

    # A recording that was cut mid-stream opens with frames that lean on a keyframe which is gone.
    first_key = int(keys.argmax())
    shown = np.flatnonzero((discards == 0) & (np.arange(len(keys)) >= first_key) & (seconds >= seconds[first_key]))
    shown = shown[seconds[shown].argsort(kind="stable")]
    positions = np.full(len(keys), HIDDEN)
    positions[shown] = np.arange(len(shown))
    times = _strictly_rising(seconds[shown] - seconds[shown[0]])
    last_seconds = durations[shown[-1]] * tick or (float(np.median(np.diff(times))) if len(times) > 1 else step)

    key_numbers = np.flatnonzero((keys > 0) & (positions != HIDDEN))
    ordered = (timed and demuxer not in UNORDERED) or not stream.codec_context.has_b_frames
    duration = float(times[-1] + max(last_seconds, MIN_STEP_SECONDS))
    return PacketIndex(times, duration, positions, key_numbers, positions[key_numbers], ordered)


def _mended(seconds: np.ndarray, step: float, demuxer: str) -> np.ndarray:
    """(packets,) timestamps with the missing ones filled in and the clock's jumps closed up."""
    known = np.flatnonzero(np.isfinite(seconds))
    seconds = seconds[known[(known.searchsorted(np.arange(len(seconds)), side="right") - 1).clip(0)]]
    if demuxer not in ("mpegts", "mpeg"):
        return seconds
    gaps = np.diff(seconds)
    jumps = (gaps < -max(CLOCK_RESET_SECONDS, 20 * step)) | (gaps > max(CLOCK_JUMP_SECONDS, 20 * step))
    end = 0.0
    for stretch in np.split(seconds, np.flatnonzero(jumps) + 1):
        stretch += end - stretch.min()
        end = stretch.max() + step
    return seconds


def _strictly_rising(times: np.ndarray) -> np.ndarray:
    ramp = np.arange(len(times)) * MIN_STEP_SECONDS
    return times if (np.diff(times) > 0).all() else np.maximum.accumulate(times - ramp) + ramp
