"""A GPU's answers beside the CPU's, and the time of a whole task on it: `python -m benchmarks.gpu COLLECTION...`.

A task is 25 examples and 5 queries, from their files to the answers, with the networks loaded and nothing cached.
"""

import argparse
import statistics
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from app.analysis.episodes import Episode, by_class, draw_episodes
from app.cli.common import add_model_options, model_choice, read_examples, scratch_folder, warn
from app.features.cache import Cache
from app.features.features import Features
from app.recognition.method import Method, Prediction
from app.recognition.recogniser import Recogniser
from app.registry import load_method
from app.temporal.answers import Answerer
from benchmarks import baseline
from benchmarks.timing import seconds_of

WAY, SHOT = 5, 5
EPISODES, TIMED = 200, 9


def predictions(method: Method, path: Path, scratch: Path) -> tuple[list[Episode], list[Prediction]]:
    recogniser = Recogniser(method, Cache(Features, None))
    examples, _ = read_examples(recogniser, path, scratch)
    episodes = draw_episodes(by_class(examples), way=WAY, shot=SHOT, queries=1, count=EPISODES, seed=0)
    answers = (recogniser.fit(e.support).predict([query.features for query in e.queries]) for e in episodes)
    return episodes, [prediction for own in answers for prediction in own]


def our_task(method: Method, episode: Episode) -> None:
    recogniser = Recogniser(method, Cache(Features, None))
    classifier = recogniser.fit(list(recogniser.examples([example.item for example in episode.support], warn)))
    list(Answerer(recogniser.describer).answer_files(classifier, [query.item.source for query in episode.queries]))


def baseline_task(episode: Episode) -> None:
    vectors = baseline.embed([example.item.source.path for example in episode.support + episode.queries])
    baseline.prototypes(vectors[: WAY * SHOT], torch.eye(WAY).repeat_interleave(SHOT, 0), vectors[WAY * SHOT :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path)
    add_model_options(parser)
    args = parser.parse_args()
    method, on_cpu = load_method(model_choice(args)), load_method(replace(model_choice(args), device="cpu"))
    print(f"| On {method.extractor.device} | Same label, % | Probability gap: mean, most | Baseline, s | Ours, s |")
    for path in args.collections:
        with scratch_folder() as scratch:
            (episodes, ours), (_, theirs) = (predictions(one, path, scratch) for one in (method, on_cpu))
            times = [
                (seconds_of(partial(baseline_task, e)), seconds_of(partial(our_task, method, e)))
                for e in episodes[:TIMED]
            ]
        pairs = list(zip(ours, theirs, strict=True))
        same = 100 * statistics.fmean(a.label == b.label for a, b in pairs)
        gaps = [abs(a.probabilities[b.label] - b.probability) for a, b in pairs]
        seconds = (f"{statistics.median(column):.2f} |" for column in zip(*times, strict=True))
        print(f"| {path.name} | {same:.1f} | {statistics.fmean(gaps):.3f}, {max(gaps):.3f} |", *seconds, flush=True)


if __name__ == "__main__":
    main()
