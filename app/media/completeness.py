"""Telling an interrupted copy from a live recording: only the first has a header that promises more."""

from av.video.stream import VideoStream

from ..errors import InputError
from .source import Source

WHOLE_SHARE = 0.95
HEADER_BYTES = 128
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
UNKNOWN_RIFF_SIZE = 2**32 - 1


def check_whole(source: Source, stream: VideoStream, packet_count: int) -> None:
    # `frames` is 0 in a fragmented MP4, and otherwise also counts what an edit list has cut away.
    if stream.container.format.name.startswith("mov") and stream.frames:
        share = (packet_count + 1) / max(1, len(stream.index_entries))
    else:
        with source.path.open("rb") as file:
            share = source.path.stat().st_size / max(1, _promised_bytes(file.read(HEADER_BYTES)))
    if share < WHOLE_SHARE:
        raise InputError(f"{source.name}: the file is cut short: only {share:.0%} of it is there")


def _promised_bytes(header: bytes) -> int:
    """The size that an AVI or Matroska header states, or 0. Its duration would not do: a still end has no frames."""
    if header.startswith(b"RIFF"):
        size = int.from_bytes(header[4:8], "little")
        return 0 if size == UNKNOWN_RIFF_SIZE else size
    if field := header.partition(MATROSKA_SEGMENT)[2]:
        length = 9 - field[0].bit_length()  # an EBML number's leading zeros give its length
        unknown = 2 ** (7 * length) - 1
        size = int.from_bytes(field[:length], "big") & unknown
        return 0 if size == unknown else size
    return 0
