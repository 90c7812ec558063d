"""What annotation tools and subtitles hold, as the rows of a table of stretches."""

import html
import re
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from ..errors import InputError
from ..media.failures import reading

STRETCH = ["file", "start_seconds", "end_seconds", "label"]
_TIME = r"(?:\d+:)?\d\d?:\d\d[.,]\d+"
CUE = re.compile(rf"^[ \t]*({_TIME})[ \t]*-->[ \t]*({_TIME}).*\n?((?:[ \t]*\S.*\n?)*)", re.MULTILINE)
SRT_MARKUP = re.compile(r"</?(b|i|u|font)( [^<>]*)?>|\{\\[^{}]*\}", re.IGNORECASE)
BORIS_HEADER_LINES = 200  # before version 8, the observation's details and variables stand above the header

Lines = list[tuple[int, list[str]]]  # each with its number in the file


class Stretches(NamedTuple):
    """An empty file cell means the recording that the annotations are named after."""

    headings: list[str]
    lines: Lines


def from_subtitles(text: str) -> Stretches | None:
    """SRT or WebVTT, where each cue's text is a label."""
    text, lines, number, counted_to = re.sub("\r\n?", "\n", text), Lines(), 1, 0
    is_vtt = text.startswith("WEBVTT")
    for cue in CUE.finditer(text):
        number, counted_to = number + text.count("\n", counted_to, cue.start()), cue.start()
        label = html.unescape(re.sub("<[^<>]*>", "", cue[3])) if is_vtt else SRT_MARKUP.sub("", cue[3])
        lines.append((number, ["", cue[1], cue[2], " ".join(label.split())]))
    return Stretches(STRETCH, lines) if lines or is_vtt else None


def from_eaf(data: bytes, name: str) -> Stretches:
    """ELAN's time-aligned annotations. Tiers that run side by side become columns, for a person to choose among."""
    with reading(name, "this is not a whole ELAN file"):
        document = ElementTree.fromstring(data)
        media = sorted(document.iter("MEDIA_DESCRIPTOR"), key=lambda m: not m.get("MIME_TYPE", "").startswith("video"))
        link = media[0].attrib if media else {}
        file = unquote(link.get("RELATIVE_MEDIA_URL") or link.get("MEDIA_URL", "")).removeprefix("file:")
        seconds = {
            slot.get("TIME_SLOT_ID"): (int(value) + int(link.get("TIME_ORIGIN", 0))) / 1000
            for slot in document.iter("TIME_SLOT")
            if (value := slot.get("TIME_VALUE"))
        }
        notes = sorted(
            (
                seconds[ends[0]],
                seconds[ends[1]],
                tier.attrib["TIER_ID"],
                (note.findtext("ANNOTATION_VALUE") or "").strip(),
            )
            for tier in document.iter("TIER")
            for note in tier.iter("ALIGNABLE_ANNOTATION")
            if set(ends := (note.get("TIME_SLOT_REF1"), note.get("TIME_SLOT_REF2"))) <= seconds.keys()
        )
    # A tier whose annotations are all empty is itself a class.
    worded = {tier for _, _, tier, value in notes if value}
    rows = [(start, end, tier, value if tier in worded else tier) for start, end, tier, value in notes]
    side_by_side = len(worded) > 1 and any(later[0] < earlier[1] for earlier, later in pairwise(notes))
    tiers = sorted({tier for _, _, tier, _ in notes}) if side_by_side else []
    return Stretches(
        [*STRETCH[:3], *tiers] if tiers else STRETCH,
        [
            (number, [file, f"{start:.3f}", f"{end:.3f}", *([label * (t == tier) for t in tiers] or [label])])
            for number, (start, end, tier, label) in enumerate(rows, 1)
        ],
    )


def from_boris(lines: Iterable[tuple[int, list[str]]], name: str) -> Stretches | None:
    """BORIS's tabular events, in which a behaviour's START and STOP are rows of their own; or its aggregated ones."""
    lines = iter(lines)
    header = next((cells for _, cells in islice(lines, BORIS_HEADER_LINES) if _is_boris_header(cells)), None)
    if header is None:
        return None
    stretches, begun, files = Lines(), dict[tuple[str | None, ...], tuple[int, str]](), dict[str, str]()
    for number, cells in lines:
        row = dict(zip(header, cells, strict=False))
        file = row.get("Media file name") or row.get("Media file path") or row.get("Media file", "")
        if files.setdefault(row.get("Observation id", ""), file) != file:
            raise InputError(f"{name}, line {number}: its times run on through several media files; export each apart")
        with reading(f"{name}, line {number}", "its time is not a number of seconds"):
            offset = float(row.get("Time offset (s)") or 0)
            times = [row[column] for column in ("Time", "Start (s)", "Stop (s)") if column in header]
            start, end = (f"{float(time.replace(',', '.')) - offset:.3f}" for time in (times[0], times[-1]))
        key = (file, *(row[column] for column in row if re.match("(Subject|Behavior)$|Modifier", column)))
        status = row.get("Status") or row.get("Behavior type")
        if status == "START":
            begun[key] = number, start
            continue
        if status == "STOP":
            number, start = begun.pop(key, (number, start))
        stretches.append((number, [file, start, end, row.get("Behavior", "")]))
    if begun:
        raise InputError(f"{name}, line {min(begun.values())[0]}: this behaviour starts and never stops")
    return Stretches(STRETCH, sorted(stretches))


def _is_boris_header(cells: list[str]) -> bool:
    kinds = ({"Time", "Behavior type"}, {"Time", "Status"}, {"Start (s)", "Stop (s)"})
    return "Behavior" in cells and any(kind <= set(cells) for kind in kinds)
