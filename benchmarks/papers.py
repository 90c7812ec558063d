"""The papers' ablations, on any collections: each variant is one run of `train`, and the results a Markdown table.

    python -m benchmarks.papers manta COLLECTION... -o DIR [--seeds N...] [--only VARIANT...] [options of train]

Finished runs in DIR are read, not repeated. Each seed is another split of the classes.
"""

import argparse
import json
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from app import cli
from app.cli.common import scratch_folder
from app.cli.train import choices, read_data
from app.papers.folder import RESULTS_FILE, find_model
from app.papers.training.episodes import Pool
from app.papers.training.jobs import manta_plan
from app.papers.training.loop import make_accelerator
from app.papers.training.recipe import held_out_shape
from app.papers.training.scoring import Accuracy, Logits, accuracy, embed_pool, mean_features, prototype_logits
from models.device import choose_device

VARIANTS = {
    "manta": {
        "full": [],
        "no-inner": ["--no-inner"],
        "no-outer": ["--no-outer"],
        "no-contrastive": ["--no-contrastive"],
        "projection-only": ["--no-inner", "--no-outer", "--no-learned-gate"],
        "shared-inner": ["--share-inner"],
        "unshared-outer": ["--no-share-outer"],
        "fixed-gate": ["--no-learned-gate"],
        "one-scale": ["--scales", "1"],
        "32-frames": ["--frames", "32"],
        "128-frames": ["--frames", "128"],
    },
    "saml": {"full": [], "no-attention": ["--no-attention"], "by-index": ["--by-index"]},
}
NOISY_SHARES = (0.25, 0.5)
Row = tuple[str, list[Accuracy]]


def with_noise(pool: Pool, share: float) -> Pool:
    """Manta's frame-level noise: in each clip, this share of the frames comes from clips of other classes."""
    clean, rng = pool.load(range(len(pool.labels))), random.Random(0)
    noisy, frames = clean.clone(), clean.shape[1]
    for clip, label in enumerate(pool.labels):
        strangers = [other for other, theirs in enumerate(pool.labels) if theirs != label]
        for frame in rng.sample(range(frames), round(share * frames)):
            noisy[clip, frame] = clean[rng.choice(strangers), rng.randrange(frames)]
    return replace(pool, load=lambda indices: noisy[list(indices)])


def noise_rows(words: list[str], shot_counts: list[int]) -> Iterator[Row]:
    """The finished run of these words, tested again on noisy clips."""
    args = cli.parse(words)
    (options, recipe), accelerator = choices(args), make_accelerator(choose_device(args.device))
    with scratch_folder() as scratch:
        job = manta_plan(options, recipe, read_data(args, accelerator, scratch))
        job.learner.model = find_model(str(args.output)).load().to(accelerator.device)
        rivals: dict[str, tuple[Callable[..., Tensor], Logits]] = {"full": (job.learner.embed, job.learner.logits)}
        if job.has_frozen_features:
            rivals["untrained prototypes"] = mean_features, prototype_logits
        for share in NOISY_SHARES:
            pool = with_noise(job.test, share)
            for name, (embed, logits) in rivals.items():
                embedded = embed_pool(pool, embed, accelerator.device)
                shapes = map(held_out_shape, shot_counts)
                scores = [accuracy(pool, embedded, logits, shape, recipe.test_episodes) for shape in shapes]
                yield f"{name}, {share:.0%} noisy frames", scores


def variant_rows(kind: str, variant: str, train_words: list[str], folder: Path) -> Iterator[Row]:
    words = ["train", kind, *train_words, *VARIANTS[kind][variant], "-o", str(folder)]
    cli.main(words)
    results = json.loads((folder / RESULTS_FILE).read_bytes())
    trained, untrained = ([Accuracy(**score) for score in results[key]] for key in ("test", "untrained_prototypes"))
    yield variant, trained
    if untrained and (variant == "full" or variant.endswith("frames")):
        yield "untrained prototypes" + ("" if variant == "full" else f", {variant}"), untrained
    if kind == "manta" and variant == "full":
        yield from noise_rows(words, [score.shots for score in trained])


def cell(by_seed: list[Accuracy]) -> str:
    """One split's interval over episodes, or the mean and each split's figure."""
    if len(by_seed) == 1:
        return str(by_seed[0])
    each = ", ".join(f"{score.percent:.0f}" for score in by_seed)
    return f"{statistics.fmean(score.percent for score in by_seed):.1f}% ({each})"


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.allow_abbrev = False  # every other word goes to `train`
    parser.add_argument("kind", choices=VARIANTS)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--only", nargs="+", choices=sorted({name for kind in VARIANTS.values() for name in kind}))
    args, train_words = parser.parse_known_args(argv)
    table: dict[str, dict[str, list[Accuracy]]] = defaultdict(lambda: defaultdict(list))
    for seed in args.seeds:
        for variant in filter(lambda name: not args.only or name in args.only, VARIANTS[args.kind]):
            words, folder = [*train_words, "--seed", str(seed)], args.output / f"{variant}-{seed}"
            for name, scores in variant_rows(args.kind, variant, words, folder):
                for score in scores:
                    table[name][score.task].append(score)
    tasks = sorted({task for row in table.values() for task in row})
    print(f"| Variant | {' | '.join(tasks)} |\n|{'---|' * (len(tasks) + 1)}")
    for name, row in table.items():
        print(f"| {name} | {' | '.join(cell(row[task]) if row[task] else '' for task in tasks)} |")


if __name__ == "__main__":
    main()
