"""`scan --support SET RECORDING`: find where the classes happen."""

import argparse
import json
import math
import sys
from pathlib import Path

from tqdm import tqdm

from ..media.source import Source
from ..temporal.scan import Scan, open_recording
from ..temporal.timeline import Segment, clock, write_segments
from .common import add_model_options, learn_support, recogniser_for, scratch_folder
from .options import add_answer_options, check_output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, help="a video of any length")
    add_answer_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    footage = open_recording(Source(args.recording, str(args.recording)))
    if args.csv:
        check_output_file(args.csv, [args.support], [args.recording])
    recogniser = recogniser_for(args)
    with scratch_folder() as scratch:
        scan = Scan(learn_support(recogniser, args.support, scratch), footage)
    total = math.ceil(footage.duration_seconds)
    with tqdm(desc=args.recording.name, total=total, unit=" video seconds", leave=False, disable=None) as bar:
        for seconds in scan.judge(scan.windows(recogniser.method.extractor)):
            bar.update(int(seconds) - bar.n)
    segments = scan.timeline.segments(args.sensitivity)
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
