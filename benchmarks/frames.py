"""Are folders of frames known as clips, and answered as their clips are? Are a class's photos left as photos?

python -m benchmarks.frames COLLECTION... [--files 4] [--every 1] [--kind png] [--answer]
"""

import argparse
from collections import defaultdict
from pathlib import Path

from PIL import Image

from app import Lens, open_collection, open_files
from app.collections.continuity import MIN_FRAMES, Continuity, are_clips
from app.media.reader import open_footage
from app.media.scratch import Scratch
from app.media.source import Source

FULL_SIZE, JPEG_QUALITY = 10_000, 90


def as_frames(clip: Source, folder: Path, every: int, kind: str) -> Source | None:
    """The clip, written out as pictures and read back by itself. None if those are taken for photos."""
    footage = open_footage(clip)
    folder.mkdir(parents=True)
    for number, frame in enumerate(footage.frames(range(0, len(footage.times), every))):
        Image.fromarray(frame.rgb(FULL_SIZE)).save(folder / f"{number}.{kind}", quality=JPEG_QUALITY, compress_level=1)
    first, *others = open_files(folder, fps=len(footage.times) / footage.duration_seconds / every)
    return None if others else first


def labels(classes: dict[str, list[Source]]) -> list[str]:
    """Each class's first file teaches, and the rest are asked."""
    lens = Lens().fit({label: files[0] for label, files in classes.items()})
    return [answer.label for answer in lens.predict([file for files in classes.values() for file in files[1:]])]


def measure(path: Path, args: argparse.Namespace) -> str:
    classes, scratch = defaultdict(list), Scratch()
    for item in (items := open_collection(path, numbered="photos", subset="all").items):
        classes[item.label].append(item.source)
    if not open_footage(items[0].source).duration_seconds:
        runs = [files for files in classes.values() if len(files) >= MIN_FRAMES]
        return f"{sum(are_clips([Continuity(run)])[0] for run in runs)} of {len(runs)} classes of photos read as a clip"
    clips, frames = defaultdict[str, list[Source]](list), defaultdict[str, list[Source]](list)
    chosen = [(label, clip) for label, files in classes.items() for clip in files[-args.files :]]
    for number, (label, clip) in enumerate(chosen):
        if packed := as_frames(clip, scratch.folder / str(number), args.every, args.kind):
            clips[label].append(clip)
            frames[label].append(packed)
    said = f"{sum(map(len, frames.values()))} of {len(chosen)} folders of frames read as a clip"
    if args.answer:
        pairs = list(zip(labels(clips), labels(frames), strict=True))
        said += f"; {sum(first == second for first, second in pairs)} of {len(pairs)} queries got their clip's label"
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=4, help="clips of each class")
    parser.add_argument("--every", type=int, default=1, help="keep one frame in so many")
    parser.add_argument("--kind", choices=("png", "jpg"), default="png", help="of the frames")
    parser.add_argument("--answer", action="store_true", help="also compare the labels, with one example a class")
    args = parser.parse_args()
    for path in args.collections:
        print(f"{path.name}: {measure(path, args)}", flush=True)


if __name__ == "__main__":
    main()
