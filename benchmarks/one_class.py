"""One class of everyday images, as in "is this my cat?": with inspection, and by the whole picture alone.

python -m benchmarks.one_class COLLECTION... [--classes N] [--files N]
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.cli.common import add_model_options
from app.collections.given import collection_of
from app.lens import Example, Lens
from benchmarks.common import lens_for


def turned_away(lens: Lens, support: Sequence[Example], *groups: Sequence[Example]) -> list[float]:
    """The % of each group: as it is answered, then by the whole picture alone."""
    sources = [query.item.source for group in groups for query in group]
    (answers,) = lens.replay([([example.item for example in support], sources)])
    whole = lens.recogniser.fit(support).predict([query.features for group in groups for query in group])
    ends = np.cumsum([len(group) for group in groups])[:-1]
    return [
        100 * part.mean() for said in (answers, whole) for part in np.split(np.array([s.unknown for s in said]), ends)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--classes", type=int, default=4, help="of each collection, at random")
    parser.add_argument("--files", type=int, default=9, help="of each class, at random")
    add_model_options(parser)
    args = parser.parse_args()
    lens, table = lens_for(args), []
    print("| Set | False alarms | Caught | False alarms, whole picture | Caught, whole picture |")
    for path in args.collections:
        collection, rng = collection_of(path), random.Random(1)
        classes = [
            lens.read_items(rng.sample([item for item in collection.items if item.label == label], args.files), {})
            for label in random.Random(0).sample(sorted(collection.classes), args.classes)
        ]
        by_shot = [
            [
                turned_away(
                    lens, own[:shot], own[shot:], [e for other in classes if other is not own for e in other[:3]]
                )
                for own in classes
            ]
            for shot in (1, 5)
        ]
        table.append(np.mean(by_shot, 1))
        print_row(path.name, table[-1])
    print_row("Mean", np.mean(table, 0))


def print_row(title: str, figures: np.ndarray) -> None:
    print("|", title, *(f"| {one:.1f} / {five:.1f}" for one, five in figures.T), "|", flush=True)


if __name__ == "__main__":
    main()
