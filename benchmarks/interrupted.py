"""5-way 5-shot accuracy on 16-frame queries, before and after 8 frames are replaced by those of other classes' clips.

python -m benchmarks.interrupted COLLECTION... [--queries 40]
"""

import argparse
import random
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from app.analysis.episodes import by_class, group_of
from app.cli.common import add_model_options
from app.features.model_inputs import READ_SIDE
from app.lens import Lens
from app.media.footage import ArrayFootage
from app.media.reader import open_footage
from app.recognition.method import Example
from benchmarks.common import examples_of, lens_for

FRAMES, REPLACED = 16, 8
WAY, SHOT, EPISODES = 5, 5, 10


def pictures_of(example: Example, count: int) -> list[np.ndarray]:
    footage = open_footage(example.item.source)
    return [frame.rgb(READ_SIDE) for frame in footage.frames(footage.spread(count))]


def accuracies(query: Example, examples: list[Example], lens: Lens, rng: random.Random) -> list[float]:
    """Of one query, clean and then interrupted, over EPISODES support sets."""
    clean = pictures_of(query, FRAMES)
    spoilt, others = list(clean), [example for example in examples if example.label != query.label]
    for index in rng.sample(range(FRAMES), REPLACED):
        spoilt[index] = cv2.resize(pictures_of(rng.choice(others), 1)[0], clean[0].shape[1::-1])
    seconds = query.features.duration_seconds
    times = np.arange(FRAMES) / FRAMES * seconds
    described = lens.recogniser.describer.describe_footage(
        [ArrayFootage(each, times, seconds) for each in (clean, spoilt)]
    )
    classes = by_class(example for example in examples if group_of(example) != group_of(query))
    right = []
    for _ in range(EPISODES):
        labels = [query.label, *rng.sample(sorted(classes.keys() - {query.label}), WAY - 1)]
        classifier = lens.recogniser.fit([example for label in labels for example in rng.sample(classes[label], SHOT)])
        right.append([answer.label == query.label for answer in classifier.predict(described)])
    return [fmean(column) for column in zip(*right, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--queries", type=int, default=40)
    add_model_options(parser)
    args = parser.parse_args()
    lens, rng = lens_for(args), random.Random(0)
    for path in args.collections:
        examples = examples_of(lens, path)
        rows = [accuracies(query, examples, lens, rng) for query in rng.sample(examples, args.queries)]
        print("{}: {:.1%} clean, {:.1%} interrupted".format(path.name, *np.mean(rows, 0)), flush=True)


if __name__ == "__main__":
    main()
