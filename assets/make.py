"""Draw the worked examples and list them in examples.json: `python -m assets.make [FOLDER]`."""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path

import av
import numpy as np
from PIL import Image

from assets.blades import TREES
from assets.clips import FRAMES_PER_SECOND, ROUTINE, render_action, render_hard_action, render_recording
from assets.leaves import render_hard_leaf, render_leaf
from assets.parts import render_part
from assets.poses import ACTIONS
from assets.scenes import HEIGHT, WIDTH

EXAMPLES_PER_CLASS = 3
UNSORTED_COUNTS, UNSORTED_SIDE = (12, 10, 8, 6, 4), 224
GOOD_PARTS = 5
PART_QUERIES = {
    "chip": ("A chipped edge", "chip"),
    "scratch": ("A scratch", "scratch"),
    "missing-hole": ("A missing hole", "missing hole"),
    "good": ("A good part", None),
    "good-too": ("Another good part", None),
}


def write_clip(path: Path, frames: Iterable[np.ndarray]) -> None:
    """Save 320x240 RGB frames as H.264 that browsers play."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
        # One thread, because x264's output depends on how many it has.
        stream = container.add_stream("libx264", FRAMES_PER_SECOND, options={"crf": "21", "threads": "1"})
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


def write_image(path: Path, picture: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, quality=88, optimize=True)


def example_files(folder: Path, names: Iterable[str], suffix: str) -> Iterator[tuple[Path, str, int]]:
    """Each example's path, class and seed. Successive seeds deal backgrounds and colours out evenly."""
    for seed, (name, index) in enumerate(product(names, range(EXAMPLES_PER_CLASS))):
        yield folder / name / f"{name.replace(' ', '-')}-{index + 1}{suffix}", name, seed


def make_actions(root: Path) -> dict[str, object]:
    folder, recording = "actions/examples", "actions/recording.mp4"
    easy = {"file": "actions/queries/easy.mp4", "title": "Someone new walks left", "label": "walk left"}
    hard = {"file": "actions/queries/hard.mp4", "title": "A two-armed wave, with a passer-by", "label": "wave"}
    for path, name, seed in example_files(root / folder, ACTIONS, ".mp4"):
        write_clip(path, render_action(name, seed))
    write_clip(root / easy["file"], render_action(easy["label"], 104))
    write_clip(root / hard["file"], render_hard_action(101))
    write_clip(root / recording, render_recording(126))
    segments = [asdict(segment) for segment in ROUTINE if segment.label in ACTIONS]
    return {
        "title": "Five actions (clips)",
        "folder": folder,
        "queries": [easy, hard],
        "recording": {"file": recording, "segments": segments},
    }


def make_leaves(root: Path) -> dict[str, object]:
    folder = "leaves/examples"
    easy = {"file": "leaves/queries/easy.jpg", "title": "A new maple leaf", "label": "maple"}
    hard = {"file": "leaves/queries/hard.jpg", "title": "An oak leaf, partly under others", "label": "oak"}
    for path, name, seed in example_files(root / folder, TREES, ".jpg"):
        write_image(path, render_leaf(name, seed))
    write_image(root / easy["file"], render_leaf(easy["label"], 112))
    write_image(root / hard["file"], render_hard_leaf(hard["label"], 102))
    unsorted = make_unsorted(root)
    return {"title": "Five trees' leaves (images)", "folder": folder, "queries": [easy, hard], "unsorted": unsorted}


def make_unsorted(root: Path) -> dict[str, str]:
    """A folder to sort, with more of some trees than of others. Returns each file's true class."""
    names = [name for name, count in zip(TREES, UNSORTED_COUNTS, strict=True) for _ in range(count)]
    order = np.random.default_rng(0).permutation(len(names))
    truth = {f"photo-{number:02}.jpg": names[place] for number, place in enumerate(order, 1)}
    for seed, (file, name) in zip(200 + order, truth.items(), strict=True):
        picture = Image.fromarray(render_leaf(name, int(seed))).resize((UNSORTED_SIDE, UNSORTED_SIDE))
        write_image(root / "leaves" / "unsorted" / file, np.asarray(picture))
    return truth


def make_parts(root: Path) -> dict[str, object]:
    folder, queries = "parts/examples", list[dict[str, object]]()
    for seed in range(GOOD_PARTS):
        write_image(root / folder / "good" / f"good-{seed + 1}.jpg", render_part(seed)[0])
    for seed, (name, (title, defect)) in enumerate(PART_QUERIES.items(), 100):
        label = "none of these" if defect else "good"
        queries.append({"file": (file := f"parts/queries/{name}.jpg"), "title": title, "label": label})
        picture, mask = render_part(seed, defect)
        write_image(root / file, picture)
        if defect:
            queries[-1]["defect_at"] = (np.argwhere(mask).mean(0) / mask.shape)[::-1].round(3).tolist()  # x and y
    return {"title": "Parts (one class)", "folder": folder, "queries": queries}


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw the worked examples.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent, help="default: assets/")
    root = parser.parse_args().folder
    listing = json.dumps([make_actions(root), make_leaves(root), make_parts(root)], indent=2)
    (root / "examples.json").write_text(listing + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
