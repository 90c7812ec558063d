"""How fast a recording is scanned, and how often the live camera is answered.

python -m benchmarks.streams [--support SET --recording VIDEO] [--seconds 60]

The recording is looped and written again at each size. The scan's time covers opening, decoding and judging, with the
networks loaded. Live answers are timed over HTTP against `python app.py`, with frames as the page sends them.
"""

import argparse
import io
import math
import time
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import psutil
from PIL import Image

from app.cli.common import add_model_options, scratch_folder
from app.collections.given import collection_of
from app.features.sequencer import Sequencer
from app.media.source import Source
from app.progress import reporting_to
from app.recognition.method import DEFAULT_SENSITIVITY
from app.temporal.scan import Scanner, describe_recording, open_recording
from benchmarks.common import lens_for
from benchmarks.page_client import PageClient
from benchmarks.recordings import join, pictures_of
from benchmarks.serving import ROOT, model_options, serving

ACTIONS = ROOT / "assets" / "actions"
SIZES = ((640, 480), (1280, 720))
CAMERA_RATE = 15
# For each kind of set: its place among the worked examples, the frames' size, and how many seconds of them are sent.
LIVE_SETS = {"clips": (0, (400, 300), 6.0), "images": (1, (640, 480), 0.0)}


def time_scans(args: argparse.Namespace, scratch: Path) -> None:
    lens = lens_for(args)
    lens.recogniser.sequencer.extractor.load()
    scanner = Scanner(
        Sequencer(lens.recogniser.sequencer.extractor, None), collection_of(args.support).items
    )  # no cache
    source = Source(args.recording, args.recording.name)
    loops = math.ceil(args.seconds / open_recording(source).duration_seconds)
    for width, height in SIZES:
        path = scratch / f"{height}.mp4"
        join([source] * loops, path, (width, height))
        print(f"scan {width}x{height}: {time_scan(scanner, Source(path, path.name))}", flush=True)


def time_scan(scanner: Scanner, recording: Source) -> str:
    began, process, memory = time.perf_counter(), psutil.Process(), list[int]()
    with reporting_to(lambda *_: memory.append(process.memory_info().rss)):
        steps = describe_recording(scanner.sequencer, recording)
    marks = scanner.timeline(recording, steps, DEFAULT_SENSITIVITY).segments[::2]
    scanned = time.perf_counter()
    scanner.timeline(recording, steps, DEFAULT_SENSITIVITY, marks)
    return (
        f"{steps.edges[-1] / (scanned - began):.1f} times as fast as it plays, "
        f"in {max(*memory, process.memory_info().rss) / 1e6:.0f} MB; "
        f"with {len(marks)} marks, a correction takes {time.perf_counter() - scanned:.2f} s"
    )


def camera_frames(size: tuple[int, int]) -> list[str]:
    frames = []
    for picture in pictures_of(Source(ACTIONS / "recording.mp4", "recording"), size, CAMERA_RATE):
        buffer = io.BytesIO()
        Image.fromarray(picture).save(buffer, "jpeg", quality=88)
        frames.append(b64encode(buffer.getvalue()).decode())
    return frames


def answers_a_second(client: PageClient, frames: list[str], span_seconds: float, seconds: float) -> float:
    """One call at a time, each with the frames that the camera has made since the last."""
    answered_at: list[float] = []
    began, sent = time.perf_counter(), -1
    while len(answered_at) < 2 or answered_at[-1] - answered_at[0] < seconds:
        time.sleep(max(0, began + (sent + 1) / CAMERA_RATE - time.perf_counter()))
        newest = max(sent + 1, int((time.perf_counter() - began) * CAMERA_RATE))
        numbers = range(max(sent + 1, newest - int(span_seconds * CAMERA_RATE)), newest + 1)
        fresh = [{"seconds": str(number / CAMERA_RATE), "jpeg": frames[number % len(frames)]} for number in numbers]
        card, sent = client.send("live-camera", frames=fresh), newest
        if "verdict" in card:
            answered_at.append(time.perf_counter())
        elif "Watching" not in card or "no examples" in card:
            raise RuntimeError(f"the page gave no answer: {card}")
    return (len(answered_at) - 1) / (answered_at[-1] - answered_at[0])


def time_live(args: argparse.Namespace, scratch: Path) -> None:
    with serving(scratch, *model_options(args)) as server:
        clients = {kind: PageClient(server.url).start_project() for kind in LIVE_SETS}
        for kind, (index, *_) in LIVE_SETS.items():
            clients[kind].act("welcome", "worked", value=str(index))
        for kind, (_, size, span_seconds) in LIVE_SETS.items():
            rate = answers_a_second(clients[kind], camera_frames(size), span_seconds, args.seconds / 3)
            print(f"live, {kind}: {rate:.1f} answers a second", flush=True)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--support", type=Path, default=ACTIONS / "examples", help="the scan's examples")
    parser.add_argument("--recording", type=Path, default=ACTIONS / "recording.mp4")
    parser.add_argument("--seconds", type=float, default=60, help="of video to scan; each live run lasts a third")
    parser.add_argument("--only", choices=("scan", "live"))
    add_model_options(parser)
    args = parser.parse_args(argv)
    with scratch_folder() as scratch:
        if args.only != "live":
            time_scans(args, scratch)
        if args.only != "scan":
            time_live(args, scratch)


if __name__ == "__main__":
    main()
