"""Choose the default method's constants on labelled collections, and measure them on each collection left out.

python -m benchmarks.tune COLLECTION... [--also COLLECTION...] [--quality best] [--leave-out] [--write]
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from app.cli.common import add_model_options
from app.recognition import constants, cues
from app.recognition.constants import CLIPS, STILLS, Profile
from benchmarks.banks import OTHERS, STRANGERS, Bank, Tasks, draw, load_banks
from benchmarks.common import lens_for
from models import confidence
from models.confidence import WEIGHTS, Calibration
from models.ridge import FusionConstants

CUES = {
    STILLS: [cues.PICTURE_REGIONS, cues.WHOLE_PICTURE, cues.COLOUR],
    CLIPS: [cues.SUBJECT_REGIONS, cues.MOVEMENT, cues.MIRRORED, cues.PACE, cues.ALL_FRAMES, cues.COLOUR],
}
USUAL = ((1,) * 5, (5,) * 5)  # the examples of each class in an episode
SMALL = ((1, 1), (3, 3), (2, 2, 2), (1, 8), (1, 3, 7))
WIDE = ((1,) * 10, (3,) * 10, (1,) * 20)
ONE_CLASS = ((1,), (2,), (5,), (9,))
NAMING = ("true", "true", "true", "meaningless", "shuffled")
APART = (["true"], ["meaningless", "shuffled"])  # calibration must hold with telling names and without
FALSE_ALARMS = 0.095  # counted softly, which comes to a little less
START = FusionConstants(
    *map(torch.tensor, (0.0, [2.0, 1.0], 3.0, [-2.0, -3.0], [-1.9, -3.0], [0.1, 0.9], [2.0, 2.0], [1.0, -2.0]))
)
STAY_NEAR_START = (3e-4, 2e-4, 1e-3, 1e-3, 2e-3, 2e-3, 2e-4, 6e-4)  # a few collections cannot pin down much
TO_ZERO, TO_SHARED = 3e-4, 1e-2
Judged = list[tuple[Tasks, Tensor, Tensor]]  # with their scores and signs


def minimise(loss: Callable[..., Tensor], start: Sequence[Tensor], steps: int) -> list[Tensor]:
    values = [value.clone().requires_grad_() for value in start]
    optimiser = torch.optim.LBFGS(values, max_iter=steps, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        total = loss(*values)
        total.backward()
        return total

    optimiser.step(evaluate)
    return [value.detach() for value in values]


def episodes(
    bank: Bank, shapes: Sequence[tuple[int, ...]], namings: Sequence[Sequence[str]] = (NAMING,)
) -> list[Tasks]:
    """A batch for each shape and each way of naming the classes."""
    counts = {sizes: 120 if sizes in USUAL else 20 if sizes in WIDE else 50 for sizes in shapes}
    drawn = (
        draw(bank, sizes, counts[sizes], naming=naming, seed=10 * seed)
        for sizes in shapes
        for seed, naming in enumerate(namings)
    )
    return [tasks for tasks in drawn if tasks]


def cross_entropy(tasks: Tasks, logits: Tensor) -> Tensor:
    return F.cross_entropy(logits[:, : tasks.truth.shape[1]].mT, tasks.truth)


def fit_recipe(banks: Sequence[Bank], quality: str) -> Profile:
    """For banks of one kind. Each batch gets a gain of its own, so that only the ranking counts here."""
    chosen = [cues.CUES.index(cue) for cue in CUES[banks[0].kind] + [cues.SIGLIP] * (quality == "best")]
    start = START._replace(trust=torch.zeros(len(chosen)))
    blank = Profile(chosen, start, Calibration(*torch.zeros(3, WEIGHTS)))
    batches = [tasks for bank in banks for tasks in episodes(bank, USUAL + SMALL)]

    def loss(gains: Tensor, *values: Tensor) -> Tensor:
        profile = replace(blank, recipe=FusionConstants(*values))
        total = sum(
            w * (value - first).square().sum() for w, value, first in zip(STAY_NEAR_START, values, start, strict=True)
        )
        for tasks, gain in zip(batches, gains, strict=True):
            weight = (2 if len(tasks.y) > 5 else 1) if tasks.y.shape[1] == 5 else 0.4
            total += weight / len(banks) * cross_entropy(tasks, gain.exp() * tasks.fit(profile)[1])
        return torch.as_tensor(total)

    return replace(blank, recipe=FusionConstants(*minimise(loss, [torch.full((len(batches),), 2.6), *start], 35)[1:]))


def pull(weights: Tensor, shared: Tensor | None) -> Tensor:
    """Clips and images each stay near the weights that serve both: alone, they do far worse on a set left out."""
    return TO_ZERO * weights[1:].square().sum() if shared is None else TO_SHARED * (weights - shared).square().sum()


def fit_gain(judged: Judged, shared: Tensor | None = None) -> Tensor:
    """Least cross-entropy, with every batch counting equally."""
    rows = [
        (scores[:, : t.truth.shape[1]].flatten(0, 1), signs[:, : t.truth.shape[1]].flatten(0, 1))
        for t, scores, signs in judged
    ]
    widest = max(scores.shape[1] for scores, _ in rows)
    scores = torch.cat([F.pad(own, (0, widest - own.shape[1]), value=-100) for own, _ in rows])
    signs, truth = torch.cat([own for _, own in rows]), torch.cat([tasks.truth.flatten() for tasks, *_ in judged])
    shares = torch.cat([torch.full((len(own),), 1 / len(own) / len(rows)) for own, _ in rows])

    def loss(weights: Tensor) -> Tensor:
        losses = F.cross_entropy((signs @ weights).exp()[:, None] * scores, truth, reduction="none")
        return losses @ shares + pull(weights, shared)

    return minimise(loss, [2.5 * torch.eye(WEIGHTS)[0]], 40)[0]


def fit_familiarity(judged: Judged, shared: Tensor | None = None) -> Tensor:
    """Turn away as many outsiders as can be, while every batch's false alarms stay near FALSE_ALARMS."""
    parts = [
        part.flatten(0, 1) for t, _, signs in judged for part in signs.split([t.truth.shape[1], OTHERS, STRANGERS], 1)
    ]
    signs, sizes = torch.cat(parts), torch.tensor([len(part) for part in parts])
    owner = torch.arange(len(parts)).repeat_interleave(sizes)

    def means(values: Tensor) -> Tensor:
        """(3, batches) over the known queries, the others and the strangers."""
        return (torch.zeros(len(parts)).index_add(0, owner, values) / sizes).view(-1, 3).T

    def logistic(weights: Tensor) -> Tensor:  # convex, and so a safe place to start from
        known, others, strangers = means(F.softplus(signs @ weights * torch.where(owner % 3 == 0, -1, 1)))
        return (3 * known + others + 0.3 * strangers).mean() + pull(weights, shared)

    def loss(weights: Tensor) -> Tensor:
        alarms, others, strangers = means((-4 * signs @ weights).sigmoid())
        excess = 120 * (alarms - 1.2 * FALSE_ALARMS).relu().square().mean() + 200 * (alarms.mean() - FALSE_ALARMS) ** 2
        return excess - (others + 0.5 * strangers).mean() + pull(weights, shared)

    return minimise(loss, minimise(logistic, [torch.zeros(WEIGHTS)], 30) if shared is None else [shared], 60)[0]


def tune(banks: Sequence[Bank], quality: str) -> dict[str, Profile]:
    kinds = {bank.kind: [other for other in banks if other.kind == bank.kind] for bank in banks}
    return calibrate(banks, {kind: fit_recipe(own, quality) for kind, own in kinds.items()})


def calibrate(banks: Sequence[Bank], profiles: dict[str, Profile]) -> dict[str, Profile]:
    def by_kind(shapes: Sequence[tuple[int, ...]], *fits: Callable[..., Tensor]) -> dict[str, list[Tensor]]:
        judged = {
            kind: [(t, *t.judge(profile)) for bank in banks if bank.kind == kind for t in episodes(bank, shapes, APART)]
            for kind, profile in profiles.items()
        }
        shared = [fit([batch for own in judged.values() for batch in own]) for fit in fits]
        return {kind: [fit(own, both) for fit, both in zip(fits, shared, strict=True)] for kind, own in judged.items()}

    several, one = by_kind(2 * USUAL + SMALL + WIDE, fit_gain, fit_familiarity), by_kind(ONE_CLASS, fit_familiarity)
    return {kind: replace(old, calibration=Calibration(*several[kind], *one[kind])) for kind, old in profiles.items()}


def figures(tasks: Tasks, profile: Profile) -> list[float]:
    """In %: accuracy, calibration error over ten equal bins, false alarms, and others and strangers caught."""
    (scores, signs), count = tasks.judge(profile), tasks.truth.shape[1]
    sure, chosen = (confidence.gain(signs, profile.calibration)[..., None] * scores)[:, :count].softmax(-1).max(-1)
    gaps = (sure - (chosen == tasks.truth).float()).flatten()[sure.flatten().argsort()]
    error = torch.stack([part.mean().abs() for part in gaps.tensor_split(10)]).mean()
    away = confidence.familiarity_logit(signs, tasks.y.shape[1], profile.calibration) < 0
    alarms, others, strangers = (float(part.float().mean()) for part in away.split([count, OTHERS, STRANGERS], 1))
    shares = [tasks.accuracy(scores), float(error), alarms, others if tasks.has_others else torch.nan, strangers]
    return [100 * share for share in shares]


def print_row(title: str, rows: Sequence[list[float]]) -> None:
    mean, worst = torch.tensor(rows).nanmean(0).tolist(), torch.tensor(rows).amax(0).tolist()
    cells = [f"{value:.1f}" + (f" ({worst[at]:.1f})" if at in (1, 2) else "") for at, value in enumerate(mean)]
    print("|", " | ".join([title, str(len(rows)), *cells]), "|", flush=True)


def report(banks: Sequence[Bank], profiles: Sequence[Profile]) -> None:
    """A row for each shape of task. The usual shapes get one for each kind of collection."""
    print("| Examples | Sets | Accuracy | Calibration error (worst) | False alarms (worst) | Others | Strangers |")
    for sizes in USUAL + SMALL + WIDE + ONE_CLASS:
        drawn = [(bank, draw(bank, sizes, 300, seed=1), own) for bank, own in zip(banks, profiles, strict=True)]
        rows = [(bank.kind, figures(tasks, profile)) for bank, tasks, profile in drawn if tasks]
        shape = f"{len(sizes)} × {sizes[0]}" if len(set(sizes)) == 1 else " + ".join(map(str, sizes))
        for kind in (CLIPS, STILLS) if sizes in USUAL else (None,):
            if chosen := [row for own, row in rows if kind in (None, own)]:
                print_row(f"{shape}, {kind}" if kind else shape, chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--also", nargs="+", type=Path, default=[], help="collections to choose on, but not to judge")
    parser.add_argument("--leave-out", action="store_true", help="judge each collection by constants from the others")
    parser.add_argument("--write", action="store_true", help="replace this quality's constants in the app")
    add_model_options(parser)
    args = parser.parse_args()
    lens = lens_for(args)
    banks, quality = load_banks([*args.collections, *args.also], lens), lens.settings.choice.quality
    judged = banks[: len(args.collections)]
    if args.leave_out:
        report(judged, [tune([rest for rest in banks if rest is not b], quality)[b.kind] for b in judged])
    elif args.write:
        stored = json.loads(constants.FILE.read_bytes())
        stored[quality] |= {kind: profile.to_json() for kind, profile in tune(banks, quality).items()}
        constants.FILE.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
    else:
        report(judged, [constants.profile(quality, bank.kind) for bank in judged])


if __name__ == "__main__":
    main()
