"""Time and peak memory of reading clips: python -m benchmarks.media [--quick]

Each reader takes 64 frames at 112 px from a generated H.264 clip, in a process of its own. Time covers opening and
decoding; memory is the whole process's. decord is measured too if it is installed.
"""

import argparse
import importlib.util
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

from app.media.footage import reduced_size
from app.media.reader import open_footage
from app.media.source import Source

FPS, GROUP_SECONDS = 30, 2  # a keyframe every two seconds, as phones write them
SAMPLES, SHORT_SIDE = 64, 112


@dataclass(frozen=True)
class Case:
    width: int
    height: int
    seconds: int


CASES = [
    Case(320, 240, 6),
    Case(320, 240, 60),
    Case(1920, 1080, 6),
    Case(1920, 1080, 60),
    Case(1920, 1080, 600),
    Case(3840, 2160, 6),
    Case(3840, 2160, 60),
]


def write_group(path: Path, case: Case) -> None:
    """One group of pictures: a pan across a texture."""
    noise = np.random.default_rng(0).integers(0, 256, (case.height // 8, case.width // 8, 3), np.uint8)
    texture = cv2.resize(noise, (case.width, case.height), interpolation=cv2.INTER_CUBIC).astype(np.uint8)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "veryfast", "crf": "23"})
        stream.width, stream.height = case.width, case.height
        for step in range(FPS * GROUP_SECONDS):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(texture, 3 * step, axis=1), "rgb24")))
        container.mux(stream.encode(None))


def write_case(folder: Path, case: Case) -> Path:
    """The group over and over: as costly to read as a clip of that length, and far quicker to make."""
    group, path = folder / f"group-{case.height}.mp4", folder / "clip.mp4"
    if not group.exists():
        write_group(group, case)
    with av.open(path, "w") as output:
        for start in range(0, case.seconds, GROUP_SECONDS):
            with av.open(group) as container:
                if not output.streams:
                    stream = output.add_stream_from_template(container.streams.video[0])
                for packet in container.demux():
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        offset = round(start / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + offset, packet.dts + offset, stream
                        output.mux(packet)
    return path


def read_ours(path: Path, case: Case) -> int:
    footage = open_footage(Source(path, path.name))
    return len([frame.rgb(SHORT_SIDE) for frame in footage.frames(footage.spread(SAMPLES))])


def read_decord(path: Path, case: Case) -> int:
    width, height = reduced_size(case.width, case.height, SHORT_SIDE)
    reader = importlib.import_module("decord").VideoReader(str(path), width=width, height=height)
    return len(reader.get_batch(((np.arange(SAMPLES) + 0.5) / SAMPLES * len(reader)).astype(int)).asnumpy())


def measure(read: Callable[[Path, Case], int], path: Path, case: Case) -> tuple[float, float]:
    """The best of three times in seconds, and the peak resident memory in MB."""
    process, done = psutil.Process(), threading.Event()
    resident = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            resident.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        assert read(path, case) == SAMPLES
        seconds.append(time.perf_counter() - start)
    done.set()
    return min(seconds), max(resident) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the 320x240 clips")
    cases = CASES[:2] if parser.parse_args().quick else CASES
    readers = {"Few-Shot Lens": read_ours} | ({"decord": read_decord} if importlib.util.find_spec("decord") else {})
    print("| Clip | " + " | ".join(readers) + " |\n|---|" + "---|" * len(readers))
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            path, cells = write_case(Path(folder), case), []
            for read in readers.values():
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    cells.append("{:.2f} s, {:.0f} MB".format(*pool.submit(measure, read, path, case).result()))
            print(f"| {case.width}×{case.height}, {case.seconds} s | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
