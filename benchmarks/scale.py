"""Large sets: what they cost once described, and how pooled vectors answer beside all pairs.

python -m benchmarks.scale cost [--examples 20000 --classes 1000]
python -m benchmarks.scale accuracy COLLECTION [--shots 20 --queries 10]
"""

import argparse
import resource
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import torch
import torch.nn.functional as F

from app.analysis.episodes import by_class
from app.cli.common import add_model_options
from app.features.features import Features
from app.lens import Example, Lens
from app.media.source import Item, Source
from app.recognition.cues import Pooling
from app.recognition.default import RidgeClassifier
from benchmarks.common import examples_of, lens_for
from benchmarks.serving import ROOT
from benchmarks.timing import seconds_of

LEAF = Source(ROOT / "assets" / "leaves" / "queries" / "easy.jpg", "leaf")
QUERIES = 9


def made_up(model: Features, count: int, classes: int) -> Iterator[Example]:
    """Features of an image's shapes and sizes, scattered about one point for each class, which take turns."""
    generator = torch.Generator().manual_seed(0)
    centres = torch.randn(classes, len(model.pooled), generator=generator)
    assert model.picture
    for number in range(count):
        pooled = F.normalize(
            centres[number % classes] + 2.5 * torch.randn(centres.shape[1], generator=generator), dim=0
        )
        picture = replace(model.picture, features=(model.picture.features + pooled.half()) / 2**0.5, pooled=pooled)
        features = Features.from_tensors(replace(model, picture=picture, pooled=pooled).to_tensors())
        yield Example(Item(replace(LEAF, name=str(number)), f"class {number % classes}"), features)


def cost(lens: Lens, args: argparse.Namespace) -> None:
    files = list(made_up(lens.recogniser.describer.describe_one(LEAF), args.examples + QUERIES, args.classes))
    began, busy = time.perf_counter(), time.process_time()
    classifier = lens.recogniser.fit(files[:-QUERIES])
    print(f"fit: {time.perf_counter() - began:.1f} s, {time.process_time() - busy:.1f} CPU seconds")
    busy = time.process_time()
    seconds = [seconds_of(partial(classifier.predict, [query.features])) for query in files[-QUERIES:]]
    print(f"a query: {statistics.median(seconds):.3f} s, {(time.process_time() - busy) / QUERIES:.3f} CPU seconds")
    print(f"peak memory, on Linux: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.1f} GB")


def accuracy(lens: Lens, args: argparse.Namespace) -> None:
    """Each class's first files are its examples, and its last ones the queries."""
    classes = by_class(examples_of(lens, args.collection)).values()
    examples = [example for members in classes for example in members[: args.shots]]
    queries = [query for members in classes for query in members[args.shots :][-args.queries :]]
    few = lens.recogniser.fit(examples[:1] + examples[-1:])
    assert isinstance(few, RidgeClassifier)
    print("| In % | Accuracy | Mean probability | False alarms |")
    for title, pooling in (("pooled", Pooling([example.features for example in examples])), ("all pairs", None)):
        classifier = RidgeClassifier(examples, few.similarities, few.reader, {}, pooling)
        said = zip(classifier.predict([query.features for query in queries]), queries, strict=True)
        columns = zip(*((p.label == query.label, p.probability, p.unknown) for p, query in said), strict=True)
        print(f"| {title} |", *(f"{100 * fmean(column):.1f} |" for column in columns), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for run, numbers in ((cost, {"examples": 20_000, "classes": 1_000}), (accuracy, {"shots": 20, "queries": 10})):
        command = commands.add_parser(run.__name__)
        for name, default in numbers.items():
            command.add_argument(f"--{name}", type=int, default=default)
        if run is accuracy:
            command.add_argument("collection", type=Path)
        add_model_options(command)
        command.set_defaults(run=run)
    args = parser.parse_args()
    args.run(lens_for(args), args)


if __name__ == "__main__":
    main()
