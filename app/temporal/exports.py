"""Segments as the files that other tools read."""

import html
import mimetypes
import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path, PurePath
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..collections.tables import write_csv
from ..media.atomic import atomic_write
from ..media.source import Source
from .segments import Segment

COLUMNS = ("start_seconds", "end_seconds", "label", "probability", "file", "labelled_by")
BORIS_COLUMNS = ("Observation id", "Subject", "Behavior", "Behavior type", "Time", "Media file name", "Comment")
EAF_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def write_table(path: Path, segments: Sequence[Segment]) -> None:
    write_csv(path, COLUMNS, ([row[column] for column in COLUMNS] for row in map(Segment.to_json, segments)))


def write_boris(path: Path, segments: Sequence[Segment]) -> None:
    """Each recording is an observation."""
    rows = (
        (segment.file, "No focal subject", segment.label, event, round(seconds, 3), segment.file, segment.labelled_by)
        for segment in segments
        for event, seconds in zip(("START", "STOP"), segment.trim, strict=True)
    )
    write_csv(path, BORIS_COLUMNS, rows, delimiter="\t")


def write_srt(path: Path, segments: Sequence[Segment]) -> None:
    cues = (f"{n}\n{_timing(s).replace('.', ',')}\n{s.label}\n\n" for n, s in enumerate(segments, 1))
    _write(path, "".join(cues).encode())


def write_vtt(path: Path, segments: Sequence[Segment]) -> None:
    cues = (f"{_timing(segment)}\n{html.escape(segment.label, quote=False)}\n\n" for segment in segments)
    _write(path, "".join(["WEBVTT\n\n", *cues]).encode())


def _timing(segment: Segment) -> str:
    stamps = (f"{t // 3_600_000:02}:{t // 60_000 % 60:02}:{t % 60_000 / 1000:06.3f}" for t in _milliseconds(segment))
    return " --> ".join(stamps)


def _milliseconds(segment: Segment) -> list[int]:
    return [round(1000 * seconds) for seconds in segment.trim]


def write_eaf(path: Path, segments: Sequence[Segment]) -> None:
    """A person's marks and the model's segments each have a tier."""
    date = datetime.now().astimezone().isoformat(timespec="seconds")
    document = Element("ANNOTATION_DOCUMENT", EAF_SCHEMA, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0")
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if segments and segments[0].recording:
        SubElement(header, "MEDIA_DESCRIPTOR", _media_link(segments[0].recording, path.parent))
    slots = SubElement(document, "TIME_ORDER")
    tiers = {who: SubElement(document, "TIER", LINGUISTIC_TYPE_REF="class", TIER_ID=who) for who in ("person", "model")}
    for number, segment in enumerate(segments, 1):
        note = SubElement(SubElement(tiers[segment.labelled_by], "ANNOTATION"), "ALIGNABLE_ANNOTATION")
        note.set("ANNOTATION_ID", f"a{number}")
        for end, time in enumerate(_milliseconds(segment), 1):
            SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=(slot := f"ts{len(slots) + 1}"), TIME_VALUE=str(time))
            note.set(f"TIME_SLOT_REF{end}", slot)
        SubElement(note, "ANNOTATION_VALUE").text = segment.label
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="class", TIME_ALIGNABLE="true")
    indent(document)
    _write(path, tostring(document, "UTF-8", xml_declaration=True))


def _media_link(recording: Source, folder: Path) -> dict[str, str]:
    """By the name that a person gave: an upload's path is the server's business, so it is sought beside the file."""
    given, relative, absolute = Path(recording.name), PurePath(recording.name).name, PurePath(recording.name).name
    if os.path.exists(given) and given.samefile(recording.path):  # noqa: PTH110 (never raises)
        absolute = given.resolve().as_posix()
        relative = Path(os.path.relpath(absolute, folder.resolve())).as_posix()
    return {
        "MEDIA_URL": "file:///" + absolute.lstrip("/"),
        "RELATIVE_MEDIA_URL": relative if relative.startswith("../") else "./" + relative,
        "MIME_TYPE": mimetypes.guess_type(relative)[0] or "video/*",
    }


def _write(path: Path, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


class Format(NamedTuple):
    title: str
    write: Callable[[Path, Sequence[Segment]], None]
    holds_several: bool = False  # recordings


FORMATS = {
    ".csv": Format("CSV", write_table, holds_several=True),
    ".eaf": Format("ELAN", write_eaf),
    ".tsv": Format("BORIS", write_boris, holds_several=True),
    ".srt": Format("SRT", write_srt),
    ".vtt": Format("WebVTT", write_vtt),
}
