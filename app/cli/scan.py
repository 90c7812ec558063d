"""`scan --support SET RECORDING`: find where the classes happen."""

import argparse
import json
import sys
from pathlib import Path

from ..collections.given import source_of
from ..lens import open_recording
from ..media.outputs import SEGMENTS
from ..temporal.segments import Segment, clock, write_segments
from .common import add_model_options, taught_lens
from .options import add_answer_options, check_outputs
from .reading import add_reading_options, announce_frames, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, help="a video of any length, or a folder of its frames")
    add_answer_options(parser)
    add_reading_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    recording = source_of(args.recording, "recording", reading_options(args))
    announce_frames([recording], args)
    open_recording(recording)  # refused before the examples are read
    check_outputs({SEGMENTS: args.csv}, [args.support, args.recording])
    segments = taught_lens(args, args.support).scan(recording)
    if args.json:
        print(json.dumps([segment.to_json() for segment in segments]))
    else:
        _print_table(segments)
    if args.csv:
        write_segments(args.csv, segments)


def _print_table(segments: list[Segment]) -> None:
    if not segments:
        print("No stretch is like the examples. A lower --sensitivity accepts more.", file=sys.stderr)
        return
    print(f"{'start':>9}  {'end':>9}  probability  label")
    for segment in segments:
        start, end = map(clock, segment.trim)
        print(f"{start:>9}  {end:>9}  {segment.probability:11.2f}  {segment.label}")
