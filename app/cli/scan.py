"""`scan --support SET RECORDING...`, or `scan --annotated TABLE RECORDING...`: find where the classes happen."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from ..collections.given import source_of
from ..collections.labelled import Collection
from ..collections.marks import annotated_in, segments_in
from ..errors import InputError
from ..lens import Lens, open_recording
from ..loading import Settings
from ..media.outputs import SEGMENTS, check_writable
from ..media.source import Item, Source
from ..sorting import write_clips
from ..temporal.agreement import Agreement, compare
from ..temporal.exports import FORMATS, write_table
from ..temporal.segments import Segment, clock, marks_on, totals
from .common import add_model_options, options_of, warn
from .options import add_answer_options, check_outputs
from .reading import add_reading_options, announce_frames, announced, given_collection, reading_options

CONFUSIONS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "recordings", nargs="+", type=Path, metavar="recording", help="a video of any length, or a folder of its frames"
    )
    add("--annotated", type=Path, metavar="TABLE", help="the segments of recordings that are marked from start to end")
    add_answer_options(parser, needs_support=False)
    add("--truth", type=Path, metavar="TABLE", help="the recordings' true segments, to measure the scan against")
    kinds = ", ".join(f"{suffix} ({kind.title})" for suffix, kind in FORMATS.items())
    add("--export", type=Path, action="append", default=[], metavar="FILE", help=f"also write a new {kinds}")
    add("--clips", type=Path, metavar="DIR", help="also write each segment as a clip, in a folder for its class")
    add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    if not (args.support or args.annotated):
        raise InputError("give examples with --support, or annotated recordings with --annotated")
    options = reading_options(args)
    recordings = [source_of(path, "recording", options) for path in dict.fromkeys(args.recordings)]
    announce_frames(recordings, args)
    durations = [open_recording(recording).duration_seconds for recording in recordings]  # refused before any work
    check_outputs({SEGMENTS: args.csv}, [args.support, args.annotated, args.truth, *args.recordings], [args.clips])
    exports = dict(pair for path in args.export for pair in _places(path, recordings).items())
    truth = segments_in(Source(args.truth, str(args.truth)), recordings, warn, options) if args.truth else None

    support = given_collection(args, args.support) if args.support else Collection([])
    for problem in support.problems:
        warn(problem)
    annotated = announced(annotated_in(args.annotated, warn, options), args.annotated).items if args.annotated else []
    lens = Lens.using(Settings().restoring(support.settings, warn, **options_of(args)))

    found: list[Segment] = []
    scanner, agreement = None, Agreement()
    for recording, duration in zip(recordings, durations, strict=True):
        taught = annotated if truth is None else _left_out(recording, annotated, bool(support.items))
        if not (scanner and scanner.annotated == taught):
            scanner = lens.scanner(support.items, taught, earlier=scanner, on_problem=warn)
        timeline = scanner.scan(recording, lens.settings.sensitivity)
        found += timeline.segments
        agreement += compare(timeline.segments, marks_on(recording, truth or ()), duration)
        if args.clips:
            write_clips(args.clips, recording, timeline.segments)

    if args.csv:
        write_table(args.csv, found)
    for path, own in exports.items():
        FORMATS[path.suffix.lower()].write(path, [segment for segment in found if segment.recording in own])
    if args.json:
        rows = [segment.to_json() for segment in found]
        print(json.dumps(rows if truth is None else {"segments": rows, **agreement.to_json()}))
        return
    _print_table(found, with_files=len(recordings) > 1)
    if truth is not None:
        _print_agreement(agreement)


def _places(path: Path, recordings: Sequence[Source]) -> dict[Path, Sequence[Source]]:
    """Where a format holds one recording, each of several gets a file, with its name before the extension."""
    if not (kind := FORMATS.get(path.suffix.lower())):
        raise InputError(f"{path}: the name must end in one of {', '.join(FORMATS)}")
    places = {path: recordings}
    if recordings[1:] and not kind.holds_several:
        places = {path.with_stem(f"{path.stem}.{Path(source.name).stem}"): [source] for source in recordings}
        if len(places) < len(recordings):
            raise InputError(f"{path}: two recordings have one name, and would share a file; scan them apart")
    for place in places:
        check_writable(place)
        if place.exists():  # it may have been worked on in another tool
            raise InputError(f"{place}: it exists; name another file, or delete it")
    return places


def _left_out(recording: Source, annotated: list[Item], has_examples: bool) -> list[Item]:
    """A recording that is measured must not have taught the scan."""
    others = [item for item in annotated if not item.source.is_of(recording)]
    if not (others or has_examples):
        raise InputError(f"{recording.name}: it is the only annotated recording, so it cannot be measured as well")
    if len(others) < len(annotated):
        print(f"{recording.name}: measured without its own annotations", file=sys.stderr)
    return others


def _print_table(segments: list[Segment], *, with_files: bool) -> None:
    if not segments:
        print("No stretch is like the examples. A lower --sensitivity accepts more.", file=sys.stderr)
        return
    width = max(len(segment.label) for segment in segments)
    print(f"{'start':>9}  {'end':>9}  probability  " + (f"{'label':{width}}  file" if with_files else "label"))
    for segment in segments:
        start, end = map(clock, segment.trim)
        sureness = "marked" if segment.by_person else f"{segment.probability:.2f}"
        label = f"{segment.label:{width}}  {segment.file}" if with_files else segment.label
        print(f"{start:>9}  {end:>9}  {sureness:>11}  {label}")
    print(f"\n{'segments':>9}  {'in all':>9}  label")
    for label, total in totals(segments).items():
        print(f"{total.segments:9}  {clock(total.seconds):>9}  {label}")


def _print_agreement(agreement: Agreement) -> None:
    print()
    for title, share in agreement.figures.items():
        print(f"{'-' if share is None else format(share, '.1%'):>9}  {title}")
    for true, said, seconds in agreement.confusions[:CONFUSIONS_SHOWN]:
        print(f"{clock(seconds):>9}  of “{true}” taken for “{said}”")
