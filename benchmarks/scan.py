"""How well `scan` finds actions among other footage; and what padding a query costs.

python -m benchmarks.scan COLLECTION... [--recordings 3] [--padding OTHER_COLLECTION]

Each recording has five classes with five examples each. Clips of other groups are its actions, with as many clips of
other classes between them.
"""

import argparse
import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.cli.common import add_model_options, scratch_folder, warn
from app.collections.labelled import Collection
from app.collections.reading import read_collection
from app.lens import Lens
from app.media.reader import open_footage
from app.media.source import Item, Source
from app.temporal.agreement import Agreement, compare
from app.temporal.segments import Segment
from benchmarks.common import lens_for
from benchmarks.recordings import Task, draw_task, join

MIN_OVERLAP = 0.3  # intersection over union
MIN_PADDING_SECONDS = 0.1


def scan_task(lens: Lens, task: Task, path: Path) -> Agreement:
    clips = [item for pair in zip(task.others, task.actions, strict=False) for item in pair]
    trims = join([item.source for item in clips], path)
    true = [Segment(trim, item.label) for item, trim in zip(clips[1::2], trims[1::2], strict=True)]
    found = lens.scanner(task.support, (), on_problem=warn).scan(Source(path, path.name), lens.settings.sensitivity)
    return compare(found.segments, true, trims[-1][1], min_overlap=MIN_OVERLAP)


def padded(query: Source, padding: Iterator[Source], path: Path, rng: random.Random) -> Source:
    """The query within twice its length of other footage, at a random place."""

    def filling(seconds: float) -> Iterator[Source]:
        while seconds > MIN_PADDING_SECONDS:
            source = next(padding)
            yield replace(source, trim=(0, seconds))
            seconds -= open_footage(source).duration_seconds

    total = 2 * open_footage(query).duration_seconds
    before = rng.uniform(0, total)
    join([*filling(before), query, *filling(total - before)], path)
    return Source(path, path.name)


def right_answers(lens: Lens, items: Sequence[Item]) -> int:
    answers = lens.predict(item.source for item in items)
    return sum(answer.label == item.label for answer, item in zip(answers, items, strict=True))


def measure(lens: Lens, collection: Path, args: argparse.Namespace, scratch: Path) -> None:
    items, rng = read_collection(collection, scratch).items, random.Random(args.seed)
    unrelated = read_collection(args.padding, scratch).items if args.padding else []
    agreement, right = Agreement(), np.zeros(3, int)
    for _ in range(args.recordings):
        task = draw_task(items, args.shots, rng)
        task = replace(task, actions=task.actions[: args.actions])
        if args.only != "padding":
            agreement += scan_task(lens, task, scratch / "recording.mp4")
        if args.only != "segments":
            lens.fit(Collection(task.support), on_problem=warn)
            padding = itertools.cycle(item.source for item in rng.sample(unrelated, len(unrelated)) or task.others)
            longer = [
                replace(item, source=padded(item.source, padding, scratch / f"{number}.mp4", rng))
                for number, item in enumerate(task.actions)
            ]
            right += [len(longer), *(right_answers(lens, some) for some in (task.actions, longer))]
    if agreement.segments:
        f1, other = agreement.segment_f1, agreement.background_labelled
        print(f"{collection.name}: F1 {f1:.2f}, {other:.0%} of other footage labelled.", flush=True)
    if right[0]:
        print(
            f"{collection.name}: of {right[0]} queries, {right[1]} are right alone and {right[2]} padded.", flush=True
        )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path, help="labelled clips of six classes or more")
    parser.add_argument("--recordings", type=int, default=3)
    parser.add_argument("--actions", type=int, default=10, help="in each recording")
    parser.add_argument("--shots", type=int, default=5)
    parser.add_argument("--padding", type=Path, help="pad with this collection's clips (default: the other classes')")
    parser.add_argument("--only", choices=("segments", "padding"))
    parser.add_argument("--seed", type=int, default=0)
    add_model_options(parser)
    args = parser.parse_args(argv)
    lens = lens_for(args)
    for collection in args.collections:
        with scratch_folder() as scratch:
            measure(lens, collection, args, scratch)


if __name__ == "__main__":
    main()
