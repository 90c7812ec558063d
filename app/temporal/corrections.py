"""What a person does on a timeline, as changes to their marks."""

from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..media.names import NONE_OF_THESE
from ..media.source import Trim
from .segments import MIN_SECONDS, Segment, painted


def marked(marks: Sequence[Segment], new: Iterable[tuple[Trim, str]]) -> list[Segment]:
    return painted(marks, (Segment(trim, label, by_person=True) for trim, label in new if trim[0] < trim[1]))


def deleted(marks: Sequence[Segment], trim: Trim) -> list[Segment]:
    """A mark is taken back, which leaves its stretch to the model. Anything else becomes a mark of nothing."""
    kept = [mark for mark in marks if not all(map(_is_at, mark.trim, trim))]
    return kept if len(kept) < len(marks) else marked(marks, [(trim, NONE_OF_THESE)])


def resized(segment: Segment, trim: Trim, segments: Sequence[Segment]) -> list[tuple[Trim, str]]:
    """What it gives up goes to the segment that it touched there, or else is nothing."""
    (old_start, old_end), (start, end) = segment.trim, trim
    before = next((s for s in segments if _is_at(s.end_seconds, old_start)), None)
    after = next((s for s in segments if _is_at(s.start_seconds, old_end)), None)
    given_up = []
    if start > old_start:
        given_up.append(
            ((before.start_seconds, start), before.label) if before else ((old_start, start), NONE_OF_THESE)
        )
    if end < old_end:
        given_up.append(((end, after.end_seconds), after.label) if after else ((end, old_end), NONE_OF_THESE))
    return [*given_up, (trim, segment.label)]


def split(segment: Segment, seconds: float) -> list[tuple[Trim, str]]:
    if not segment.start_seconds < seconds < segment.end_seconds:
        raise InputError("Move the playhead to a moment inside the segment, and split it there.")
    return [((segment.start_seconds, seconds), segment.label), ((seconds, segment.end_seconds), segment.label)]


def merged(segment: Segment, segments: Sequence[Segment]) -> list[tuple[Trim, str]]:
    """With the next one, under its own label."""
    following = next((s for s in segments if s.start_seconds > segment.end_seconds - MIN_SECONDS), None)
    if following is None:
        raise InputError("No segment comes after this one.")
    return [((segment.start_seconds, following.end_seconds), segment.label)]


def _is_at(a: float, b: float) -> bool:
    return abs(a - b) < MIN_SECONDS
