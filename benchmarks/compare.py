"""Few-Shot Lens beside the baseline, on labelled collections.

python -m benchmarks.compare accuracy COLLECTION... [--quality best]
python -m benchmarks.compare speed COLLECTION... [--queries 75] [--quality best]
"""

import argparse
import json
import random
import statistics
from pathlib import Path

import torch

from app.analysis.episodes import EpisodePlan, by_class, share_right
from app.cli.common import add_model_options, scratch_folder
from app.collections.reading import read_collection
from benchmarks import baseline
from benchmarks.common import examples_of, lens_for
from benchmarks.serving import model_options
from benchmarks.timing import cold_seconds

WAY, EPISODES = 5, 400


def accuracy(path: Path, args: argparse.Namespace, scratch: Path) -> None:
    lens = lens_for(args)
    examples = examples_of(lens, path)
    vectors = dict(zip(map(id, examples), baseline.embed([e.item.source.path for e in examples]), strict=True))
    for shot in (1, 5):
        rows, episodes = [], EpisodePlan(WAY, shot, 1, EPISODES, seed=0).draw(by_class(examples))
        tasks = [([e.item for e in support], [q.item.source for q in queries]) for support, queries in episodes]
        for episode, ours in zip(episodes, lens.replay(tasks), strict=True):
            support, queries = (torch.stack([vectors[id(e)] for e in part]) for part in episode)
            y = torch.eye(WAY).repeat_interleave(shot, 0)
            labels = [
                [episode.support[index * shot].label for index in rival(support, y, queries)]
                for rival in (baseline.prototypes, baseline.probe)
            ]
            labels.append([answer.label for answer in ours])
            rows.append([share_right(answers, episode.queries) for answers in labels])
        plain, probe, own = (100 * torch.tensor(rows).mean(0)).tolist()
        print(f"{path.name}, {shot}-shot: prototypes {plain:.1f}%, probe {probe:.1f}%, Few-Shot Lens {own:.1f}%")


def speed(path: Path, args: argparse.Namespace, scratch: Path) -> None:
    collection = read_collection(path.resolve(), scratch)
    files = [
        (item.label, str(item.source.path)) for item in random.Random(0).sample(collection.items, len(collection.items))
    ]
    support = {name: [file for label, file in files if label == name][:5] for name in collection.classes[:WAY]}
    queries = [file for label, file in files if file not in support.get(label, [])][: args.queries]
    listing = scratch / "episode.jsonl"
    listing.write_text(json.dumps({"support": support, "queries": queries}), encoding="utf-8")
    ratios = [
        cold_seconds("-m", "benchmarks.baseline", str(listing))
        / cold_seconds("-m", "app", "replay", str(listing), *model_options(args))
        for _ in range(args.rounds)
    ]
    print(f"{path.name}: {statistics.median(ratios):.2f} times as fast as the baseline")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("accuracy", "speed"))
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--queries", type=int, default=75, help="for speed, besides 25 examples")
    parser.add_argument("--rounds", type=int, default=3, help="for speed")
    add_model_options(parser)
    args = parser.parse_args()
    for path in args.collections:
        with scratch_folder() as scratch:
            (accuracy if args.what == "accuracy" else speed)(path, args, scratch)


if __name__ == "__main__":
    main()
