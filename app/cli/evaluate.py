"""`evaluate COLLECTION`: mean accuracy over random N-way K-shot episodes, beside plain prototypes."""

import argparse
import functools
import json
from pathlib import Path

from ..analysis.episodes import by_class, draw_episodes, usable_classes
from ..analysis.scores import Estimate
from ..errors import InputError
from ..media.names import listed
from .common import (
    add_model_options,
    compare_ahead,
    progress,
    read_examples,
    recogniser_for,
    scratch_folder,
    warn,
)

USUAL_WAY = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("collection", type=Path, help="a folder or zip of class folders, or a table of file and label")
    parser.add_argument("--way", type=int, help=f"classes in an episode (default: {USUAL_WAY}, or all if fewer)")
    parser.add_argument("--shot", type=int, default=1, help="examples of each class (default: %(default)s)")
    parser.add_argument("--queries", type=int, default=5, help="the most queries of each class (default: %(default)s)")
    parser.add_argument("--episodes", type=int, default=600, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    for option, least in {"way": 2, "shot": 1, "queries": 1, "episodes": 1}.items():
        if (value := getattr(args, option)) is not None and value < least:
            raise InputError(f"--{option} must be {least} or more, not {value}")
    recogniser = recogniser_for(args)
    with scratch_folder() as scratch:
        examples, descriptions = read_examples(recogniser, args.collection, scratch)
    classes = usable_classes(examples, args.shot)
    way = args.way or max(min(USUAL_WAY, len(classes)), 2)
    episodes = draw_episodes(
        classes, way=way, shot=args.shot, queries=args.queries, count=args.episodes, seed=args.seed
    )
    if small := [label for label in by_class(examples) if label not in classes]:
        warn(f"{listed(small)}: left out, for want of {args.shot} examples and a query from another group")

    compare_ahead(recogniser, (([x.features for x in e.support], [x.features for x in e.queries]) for e in episodes))
    fit = functools.partial(recogniser.fit, class_descriptions=descriptions)
    accuracies = [episode.accuracies(fit) for episode in progress(episodes, len(episodes), "episodes")]
    ours, plain = (Estimate.of_means(means) for means in zip(*accuracies, strict=True))
    queries = sum(len(episode.queries) for episode in episodes)
    if args.json:
        setting = {"way": way, "shot": args.shot, "episodes": args.episodes, "seed": args.seed, "queries": queries}
        print(json.dumps({**ours.to_json(), "prototypes": plain.to_json(), **setting, "classes": len(classes)}))
    else:
        print(f"{way}-way {args.shot}-shot: {args.episodes} episodes, {queries} queries, from {len(classes)} classes")
        print(f"{recogniser.method.title}: {ours}\nPlain prototypes: {plain}")
