"""Choose the default method's constants on labelled collections, and measure them on each collection left out.

python -m benchmarks.tune COLLECTION... [--also COLLECTION...] [--quality best] [--keep-fusion] [--leave-out | --write]
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from app.cli.common import add_model_options
from app.recognition import constants, cues
from app.recognition.constants import CLIPS, STILLS, Profile
from benchmarks.banks import Bank, Figures, Judged, Tasks, draw, load_banks
from benchmarks.common import lens_for
from models.confidence import Calibration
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
START = FusionConstants(
    *map(torch.tensor, (0.0, [2.0, 1.0], 3.0, [-2.0, -3.0], [-1.9, -3.0], [0.1, 0.9], [2.0, 2.0], [1.0, -2.0]))
)
STAY_NEAR_START = (3e-4, 2e-4, 1e-3, 1e-3, 2e-3, 2e-3, 2e-4, 6e-4)  # a few collections cannot pin down much
USUAL_START = Calibration(log_gain=2.7, limit=0.2, repeats=1.0, lone_distance=0.7)
# The false alarms aimed at. Their worst set has two or three times the mean, and more so with one example a class.
FEW_ALARMS, USUAL_ALARMS = 0.04, 0.08
SEARCHES: dict[str, tuple[tuple[int, ...], Tensor, Callable[[Figures], float]]] = {
    "log_gain": (USUAL[0], torch.linspace(2, 3.4, 15), lambda mean: mean.calibration_error),
    "limit": (USUAL[0], torch.linspace(0.1, 0.35, 26), lambda mean: abs(mean.false_alarms - FEW_ALARMS)),
    "repeats": (USUAL[1], torch.linspace(1, 3, 9), lambda mean: abs(mean.false_alarms - USUAL_ALARMS)),
    "lone_distance": (ONE_CLASS[0], torch.linspace(0.3, 1, 36), lambda mean: abs(mean.false_alarms - FEW_ALARMS)),
}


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


def episodes(bank: Bank, shapes: Sequence[tuple[int, ...]]) -> list[Tasks]:
    """A batch for each shape that the collection is large enough for."""
    drawn = (draw(bank, sizes, 120 if sizes in USUAL else 50, naming=NAMING) for sizes in shapes)
    return [tasks for tasks in drawn if tasks]


def cross_entropy(tasks: Tasks, logits: Tensor) -> Tensor:
    return F.cross_entropy(logits[:, : tasks.truth.shape[1]].mT, tasks.truth)


def fit_recipe(banks: Sequence[Bank], quality: str) -> Profile:
    """For banks of one kind. Each batch gets a gain of its own, so that only the ranking counts here."""
    chosen = [cues.CUES.index(cue) for cue in CUES[banks[0].kind] + [cues.SIGLIP] * (quality == "best")]
    start = START._replace(trust=torch.zeros(len(chosen)))
    blank = Profile(chosen, start, USUAL_START)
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


def calibrate(judged: dict[tuple[int, ...], list[Judged]]) -> Calibration:
    """Each constant in turn, on the one shape of task that shows it. Clips and images share them."""
    calibration = USUAL_START
    for name, (shape, values, cost) in SEARCHES.items():
        trials = [calibration._replace(**{name: value}) for value in values.tolist()]
        figures = [[batch.figures(trial) for batch in judged[shape]] for trial in trials]
        calibration = trials[int(np.argmin([cost(Figures(*np.mean(own, 0))) for own in figures]))]
    return calibration


def tune(banks: Sequence[Bank], quality: str, *, keeps_fusion: bool) -> dict[str, Profile]:
    kinds = {bank.kind: [other for other in banks if other.kind == bank.kind] for bank in banks}
    profiles = {
        kind: constants.profile(quality, kind) if keeps_fusion else fit_recipe(own, quality)
        for kind, own in kinds.items()
    }
    shapes = {shape for shape, *_ in SEARCHES.values()}
    judged = {s: [t.judge(profiles[bank.kind]) for bank in banks for t in episodes(bank, [s])] for s in shapes}
    calibration = calibrate(judged)
    return {kind: replace(profile, calibration=calibration) for kind, profile in profiles.items()}


def print_row(title: str, rows: Sequence[Figures]) -> None:
    table = 100 * torch.tensor(rows)
    mean, worst = table.nanmean(0).tolist(), table.amax(0).tolist()
    cells = [f"{value:.1f}" + (f" ({worst[at]:.1f})" if at in (1, 2) else "") for at, value in enumerate(mean)]
    print("|", " | ".join([title, str(len(rows)), *cells]), "|", flush=True)


def report(banks: Sequence[Bank], profiles: Sequence[Profile]) -> None:
    """A row for each shape of task. The usual shapes get one for each kind of collection."""
    print("| Examples | Sets | Accuracy | Calibration error (worst) | False alarms (worst) | Others | Strangers |")
    for sizes in USUAL + SMALL + WIDE + ONE_CLASS:
        drawn = [(bank, draw(bank, sizes, 300, seed=1), own) for bank, own in zip(banks, profiles, strict=True)]
        rows = [
            (bank.kind, tasks.judge(profile).figures(profile.calibration)) for bank, tasks, profile in drawn if tasks
        ]
        shape = f"{len(sizes)} × {sizes[0]}" if len(set(sizes)) == 1 else " + ".join(map(str, sizes))
        for kind in (CLIPS, STILLS) if sizes in USUAL else (None,):
            if chosen := [row for own, row in rows if kind in (None, own)]:
                print_row(f"{shape}, {kind}" if kind else shape, chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--also", nargs="+", type=Path, default=[], help="collections to choose on, but not to judge")
    parser.add_argument("--leave-out", action="store_true", help="judge each collection by constants from the others")
    parser.add_argument("--keep-fusion", action="store_true", help="choose only the calibration's constants")
    parser.add_argument("--write", action="store_true", help="replace this quality's constants in the app")
    add_model_options(parser)
    args = parser.parse_args()
    lens = lens_for(args)
    banks, quality = load_banks([*args.collections, *args.also], lens), lens.settings.choice.quality
    judged = banks[: len(args.collections)]
    tuned = partial(tune, quality=quality, keeps_fusion=args.keep_fusion)
    if args.leave_out:
        report(judged, [tuned([rest for rest in banks if rest is not b])[b.kind] for b in judged])
    elif args.write:
        stored = json.loads(constants.FILE.read_bytes())
        stored[quality] |= {kind: profile.to_json() for kind, profile in tuned(banks).items()}
        constants.FILE.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
    else:
        report(judged, [constants.profile(quality, bank.kind) for bank in judged])


if __name__ == "__main__":
    main()
