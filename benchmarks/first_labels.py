"""What suggested labels save, with a simulated person who answers whatever is asked; and whether spot checks hold.

python -m benchmarks.first_labels COLLECTION... [--folders 4]

Each folder has up to ten uneven classes of a collection. A person's work is done once the rest is sorted nine tenths as
well as it is when every other file is labelled. Long clips are judged whole.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

from app.analysis.episodes import by_class
from app.analysis.spot_checks import Estimate
from app.cli.common import add_model_options
from app.lens import Answer, Example, Lens
from benchmarks.common import examples_of, lens_for

CLASSES, FEWEST, GOAL = 10, 3, 0.9
RANDOM_ORDERS, CHECKS, DRAWS = 4, (10, 30), 200
Ask = Callable[[Lens, list[Example], list[Answer]], Example]  # given the files that are left, and their answers


def uneven(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    classes = list(by_class(examples).values())
    chosen = rng.sample(classes, min(CLASSES, len(classes)))
    shares = [rng.gammavariate(2, 1) for _ in chosen]
    sizes = [max(FEWEST, round(len(own) * share / max(shares))) for own, share in zip(chosen, shares, strict=True)]
    folder = [file for own, size in zip(chosen, sizes, strict=True) for file in rng.sample(own, min(size, len(own)))]
    return rng.sample(folder, len(folder))


def suggested(lens: Lens, rest: list[Example], said: list[Answer]) -> Example:
    return rest[lens.choose([file.features for file in rest], said, 1).order[0]]


def at_random(rng: random.Random) -> Ask:
    return lambda lens, rest, said: rng.choice(rest)


def labelling(lens: Lens, folder: list[Example], goal: float, ask: Ask) -> tuple[int, list[bool]]:
    """The labels that it takes, and whether each of the other files is then in its right pile."""
    lens, labelled, rest = lens.without_examples(), list[Example](), folder.copy()
    while True:
        files = [(file.item.source, file.features) for file in rest]
        said = lens.answer_all(files, whole=True) if len(lens.classes) > 1 else []
        pairs = list(zip(said, rest, strict=False))
        if pairs and (mean(answer.label == file.label for answer, file in pairs) >= goal or len(rest) <= FEWEST):
            return len(labelled), [answer.verdict == file.label for answer, file in pairs]
        labelled.append(rest.pop(rest.index(ask(lens, rest, said))))
        lens = lens.with_read_examples(labelled)


def coverage(rights: list[bool], checks: int, rng: random.Random) -> float:
    """How often the interval holds the true share among the files that were not checked."""
    covered, checks = [], min(checks, len(rights) // 2)
    for _ in range(DRAWS):
        order = rng.sample(rights, len(rights))
        estimate = Estimate.of(order[:checks], len(order) - checks)
        covered.append(estimate.low <= mean(order[checks:]) <= estimate.high)
    return mean(covered)


def measure(lens: Lens, folder: list[Example], rng: random.Random) -> list[float]:
    left_out = lens.with_read_examples(folder).classifier.leave_one_out()
    goal = GOAL * mean(said.label == file.label for said, file in zip(left_out, folder, strict=True))
    count, rights = labelling(lens, folder, goal, suggested)
    randomly = mean(labelling(lens, folder, goal, at_random(rng))[0] for _ in range(RANDOM_ORDERS))
    return [len(folder), count, randomly, *(100 * coverage(rights, checks, rng) for checks in CHECKS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--folders", type=int, default=4, help="drawn from each collection")
    add_model_options(parser)
    args = parser.parse_args()
    lens, rows = lens_for(args), []
    print("| Set | Files | Suggested | At random |", *(f"Covered by {checks} checks, % |" for checks in CHECKS))
    for path in args.collections:
        examples, rng = examples_of(lens, path), random.Random(100)
        figures = [measure(lens, uneven(examples, rng), rng) for _ in range(args.folders)]
        rows.append([mean(column) for column in zip(*figures, strict=True)])
        print(f"| {path.name} |", *(f"{value:.1f} |" for value in rows[-1]), flush=True)
    print("| mean |", *(f"{mean(column):.1f} |" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
