"""A GPU's answers beside the CPU's, and the time of a whole task on it: `python -m benchmarks.gpu COLLECTION...`.

A task is 25 examples and 5 queries, from their files to the answers, with the networks loaded and nothing cached.
"""

import argparse
import statistics
from functools import partial
from pathlib import Path

import torch

from app.analysis.episodes import EpisodePlan, by_class
from app.cli.common import add_model_options, options_of
from app.collections.episodes import Episode
from app.collections.labelled import Collection
from app.features.cache import Cache
from app.lens import Answer, Example, Features, Lens
from app.loading import Settings
from app.recognition.recogniser import Recogniser
from benchmarks import baseline
from benchmarks.common import examples_of, lens_for
from benchmarks.timing import seconds_of

WAY, SHOT = 5, 5
EPISODES, TIMED = 200, 9


def answers(lens: Lens, episodes: list[Episode[Example]]) -> list[Answer]:
    tasks = [([e.item for e in support], [q.item.source for q in queries]) for support, queries in episodes]
    return [answer for own in lens.replay(tasks) for answer in own]


def our_task(loaded: Lens, episode: Episode[Example]) -> None:
    lens = Lens.using(loaded.settings, Recogniser(loaded.recogniser.method, Cache(Features, None)))
    lens.fit(Collection([example.item for example in episode.support])).predict(q.item.source for q in episode.queries)


def baseline_task(episode: Episode[Example]) -> None:
    vectors = baseline.embed([example.item.source.path for example in episode.support + episode.queries])
    baseline.prototypes(vectors[: WAY * SHOT], torch.eye(WAY).repeat_interleave(SHOT, 0), vectors[WAY * SHOT :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path)
    add_model_options(parser)
    args = parser.parse_args()
    lens, on_cpu = lens_for(args), Lens.using(Settings().changed(**options_of(args)).changed(device="cpu"))
    device = lens.recogniser.method.extractor.device
    print(f"| On {device} | Same label, % | Probability gap: mean, most | Baseline, s | Ours, s |")
    for path in args.collections:
        episodes = EpisodePlan(WAY, SHOT, 1, EPISODES, seed=0).draw(by_class(examples_of(lens, path)))
        times = [
            (seconds_of(partial(baseline_task, e)), seconds_of(partial(our_task, lens, e))) for e in episodes[:TIMED]
        ]
        pairs = list(zip(answers(lens, episodes), answers(on_cpu, episodes), strict=True))
        same = 100 * statistics.fmean(a.label == b.label for a, b in pairs)
        gaps = [abs(a.probabilities[b.label] - b.probability) for a, b in pairs]
        seconds = (f"{statistics.median(column):.2f} |" for column in zip(*times, strict=True))
        print(f"| {path.name} | {same:.1f} | {statistics.fmean(gaps):.3f}, {max(gaps):.3f} |", *seconds, flush=True)


if __name__ == "__main__":
    main()
