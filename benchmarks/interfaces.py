"""One prediction through the page, HTTP and the command line, and what the page costs to start.

python -m benchmarks.interfaces [--quality best]

Every query is a clip or an image that no cache has seen. Times are medians, in seconds.
"""

import argparse
import shutil
import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import cv2
from gradio_client import Client, handle_file

from app.cli.common import add_model_options, scratch_folder
from app.features.extractor import DefaultExtractor
from app.features.model_inputs import model_inputs
from app.media.reader import open_footage
from app.media.source import Source
from assets.leaves import render_leaf
from assets.make import write_image
from benchmarks.common import lens_for
from benchmarks.page_client import PageClient
from benchmarks.recordings import join
from benchmarks.serving import ROOT, model_options, serving
from benchmarks.timing import cold_seconds, seconds_of

REPEATS = 3
RECORDING = ROOT / "assets" / "actions" / "recording.mp4"


def clips(folder: Path, size: tuple[int, int], seconds: float) -> Iterator[Path]:
    for number in range(3 * REPEATS):
        path, start = folder / f"{size[1]}-{number}.mp4", 10 + number / 5
        join([Source(RECORDING, "recording", trim=(start, start + seconds))], path, size)
        yield path


def images(folder: Path, size: tuple[int, int]) -> Iterator[Path]:
    for number in range(3 * REPEATS):
        write_image(path := folder / f"{size[1]}-{number}.jpg", cv2.resize(render_leaf("oak", 50 + number), size))
        yield path


def decode(path: Path) -> None:
    with av.open(str(path)) as container:
        container.streams.video[0].thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def backbone_seconds(extractor: DefaultExtractor, path: Path) -> float:
    file = model_inputs(open_footage(Source(path, path.name)))
    groups = [file.picture, *([file.movement.subject] if file.movement else [])]
    return min(seconds_of(lambda: [extractor.see([frames]) for frames in groups]) for _ in range(REPEATS))


def time_queries(args: argparse.Namespace, scratch: Path) -> None:
    extractor = lens_for(args).recogniser.method.extractor
    assert isinstance(extractor, DefaultExtractor)
    kinds = {
        "3 s clip, 320 × 240": (0, list(clips(scratch, (320, 240), 3))),
        "5 s clip, 1080p": (0, list(clips(scratch, (1920, 1080), 5))),
        "image, 384 px": (1, list(images(scratch, (384, 384)))),
        "photo, 12 megapixels": (1, list(images(scratch, (4000, 3000)))),
    }
    sets = [ROOT / "assets" / name / "examples" for name in ("actions", "leaves")]
    zips = [shutil.make_archive(str(scratch / folder.parent.name), "zip", folder) for folder in sets]
    imports = min(cold_seconds("-c", "import torch, gradio") for _ in range(2))
    began = time.perf_counter()
    with serving(scratch, *model_options(args), env={"FEWSHOT_LENS_CACHE": str(scratch / "cache")}) as server:
        print(
            f"The page is up in {(time.perf_counter() - began) / imports:.2f} times the import of torch and gradio.\n"
        )
        pages, client = [PageClient(server.url).start_project() for _ in sets], Client(server.url, verbose=False)
        for index, page in enumerate(pages):
            page.act("welcome", "worked", value=str(index))
        time.sleep(5)  # the server describes the other worked queries meanwhile
        print("| Query | Page: answer | Page: evidence | HTTP | Command, cold | The backbone | Bare decoding |")
        for title, (index, files) in kinds.items():
            replies = [pages[index].act("answer", "ask", {file.name: file.read_bytes()}) for file in files[:REPEATS]]
            call = partial(client.predict, handle_file(zips[index]), api_name="/predict")
            columns = [
                [reply.seconds[0] for reply in replies],
                [reply.seconds[1] for reply in replies],
                [seconds_of(partial(call, [handle_file(file)])) for file in files[REPEATS : 2 * REPEATS]],
                [cold_seconds("-m", "app", "predict", "--support", zips[index], str(files[-1]), *model_options(args))],
                [backbone_seconds(extractor, files[-1])],
                [seconds_of(partial(decode, file)) for file in files[:REPEATS]],
            ]
            print(f"| {title} |", " | ".join(f"{statistics.median(times):.2f}" for times in columns), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_model_options(parser)
    args = parser.parse_args()
    with scratch_folder() as scratch:
        time_queries(args, scratch)


if __name__ == "__main__":
    main()
