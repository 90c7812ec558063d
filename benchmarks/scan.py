"""How well `scan` finds actions, beside sliding-window prototypes; and what padding a query costs.

python -m benchmarks.scan COLLECTION... [--recordings 3] [--padding OTHER_COLLECTION]

Each recording has five classes with five examples each. Clips of other groups are its actions, with as many clips of
other classes between them.
"""

import argparse
import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from app.cli.common import add_model_options, scratch_folder, warn
from app.collections.labelled import Collection
from app.collections.reading import read_collection
from app.features.features import Features
from app.lens import Lens
from app.media.reader import open_footage
from app.media.source import Item, Source, Trim
from app.recognition.method import Classifier, Prediction
from app.temporal.scanning import describe_windows
from app.temporal.segments import Segment
from app.temporal.timeline import Timeline
from benchmarks.common import lens_for
from benchmarks.recordings import Task, draw_task, join

MIN_OVERLAP = 0.3  # intersection over union
THRESHOLDS = np.arange(0, 1, 0.01).tolist()
MIN_PADDING_SECONDS = 0.1


@dataclass(frozen=True)
class Tally:
    hits: int = 0
    found: int = 0
    true: int = 0
    other_seconds: float = 0.0
    other_labelled_seconds: float = 0.0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.found + self.true)

    def __str__(self) -> str:
        return f"F1 {self.f1:.2f}, {self.other_labelled_seconds / self.other_seconds:.0%} of other footage labelled"


def _shared_seconds(a: Trim, b: Trim) -> float:
    return max(0.0, min(a[1], b[1]) - max(a[0], b[0]))


def overlap(a: Trim, b: Trim) -> float:
    return _shared_seconds(a, b) / (max(a[1], b[1]) - min(a[0], b[0]))


def tally(found: Sequence[Segment], true: Sequence[Segment], others: Sequence[Trim]) -> Tally:
    """Each segment, found or true, is matched at most once."""
    free = list(found)
    for action in true:
        fitting = (s for s in free if s.label == action.label and overlap(s.trim, action.trim) >= MIN_OVERLAP)
        if match := next(fitting, None):
            free.remove(match)
    labelled = sum(_shared_seconds(segment.trim, trim) for segment in found for trim in others)
    return Tally(len(found) - len(free), len(found), len(true), sum(end - start for start, end in others), labelled)


def by_prototypes(classifier: Classifier, window: Features) -> Prediction:
    """The nearest class mean, with its cosine in the place of the familiarity."""
    pooled = torch.stack([features.pooled for features in classifier.support])
    cosines = F.normalize(F.one_hot(classifier.targets).float().T @ pooled) @ window.pooled
    chosen = {label: float(index == cosines.argmax()) for index, label in enumerate(classifier.labels)}
    return Prediction(chosen, float(cosines.max()), unknown=False)


def scan_task(lens: Lens, task: Task, path: Path) -> list[Tally]:
    """Ours at the default sensitivity, then the prototypes' at each threshold, from the same windows."""
    clips = [item for pair in zip(task.others, task.actions, strict=False) for item in pair]
    trims = join([item.source for item in clips], path)
    true = [Segment(trim, item.label, 1.0) for item, trim in zip(clips[1::2], trims[1::2], strict=True)]
    scan = lens.new_scan(Source(path, path.name), ())
    plain = Timeline(lens.classes, scan.footage.duration_seconds, scan.lengths_seconds)
    windows = list(describe_windows(scan.extractor, scan.footage, scan.lengths_seconds))
    for window in windows:
        scan.add(window)
        plain.add(window.trim, by_prototypes(lens.classifier, window.features))
    return [tally(found, true, trims[::2]) for found in (scan.timeline.segments(), *map(plain.segments, THRESHOLDS))]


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
    tallies, right = [], np.zeros(3, int)
    for _ in range(args.recordings):
        task = draw_task(items, args.shots, rng)
        task = replace(task, actions=task.actions[: args.actions])
        lens.fit(Collection(task.support), on_problem=warn)
        if args.only != "padding":
            tallies.append(scan_task(lens, task, scratch / "recording.mp4"))
        if args.only != "segments":
            padding = itertools.cycle(item.source for item in rng.sample(unrelated, len(unrelated)) or task.others)
            longer = [
                replace(item, source=padded(item.source, padding, scratch / f"{number}.mp4", rng))
                for number, item in enumerate(task.actions)
            ]
            right += [len(longer), *(right_answers(lens, some) for some in (task.actions, longer))]
    if tallies:
        ours, *theirs = (sum(column, Tally()) for column in zip(*tallies, strict=True))
        print(f"{collection.name}: {ours.true} actions. Scan: {ours}.", end=" ")
        print(f"Prototypes, at their best threshold: {max(theirs, key=lambda some: some.f1)}.", flush=True)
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
