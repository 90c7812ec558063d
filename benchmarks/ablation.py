"""What each part of the default method adds, on 5-way episodes of labelled collections.

python -m benchmarks.ablation COLLECTION... [--quality best]
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from app.cli.common import add_model_options
from app.features.extractor import DefaultExtractor
from app.features.features import Features
from app.features.model_inputs import model_inputs
from app.media.reader import open_footage
from app.recognition import cues
from app.recognition.constants import CLIPS, STILLS, Profile, profile
from app.recognition.similarities import Cue, Similarities
from benchmarks.banks import Bank, Tasks, draw, load_banks
from benchmarks.common import lens_for
from models.manta import ScaleOutputs

EPISODES = 400
MANTA = [cues.MOVEMENT, cues.MIRRORED]
Scorer = Callable[[Tasks, Profile], Tensor]


def whole(tasks: Tasks, chosen: Profile) -> Tensor:
    return tasks.fit(chosen)[1]


def without(dropped: Sequence[Cue], tasks: Tasks, chosen: Profile) -> Tensor:
    kept = [place for place, cue in enumerate(chosen.cues) if cues.CUES[cue] not in dropped]
    recipe = chosen.recipe._replace(trust=chosen.recipe.trust[kept])
    return whole(tasks, replace(chosen, cues=[chosen.cues[place] for place in kept], recipe=recipe))


def only(kept: Sequence[Cue], tasks: Tasks, chosen: Profile) -> Tensor:
    return without([cue for cue in cues.CUES if cue not in kept], tasks, chosen)


def class_means(tasks: Tasks, chosen: Profile) -> Tensor:
    """An endless ridge leaves each class's mean similarity."""
    log_ridge = torch.tensor([8.0, 8.0])
    return whole(tasks, replace(chosen, recipe=chosen.recipe._replace(log_ridge=log_ridge, name_weight=0 * log_ridge)))


def one_in_five_wrong(tasks: Tasks, chosen: Profile) -> Tensor:
    """Each class's first example goes to another class. With one example a class, none does."""
    shots, y = len(tasks.y) // tasks.y.shape[1], tasks.y.clone()
    y[::shots] = y[::shots].roll(int(shots > 1), 1)
    return whole(tasks._replace(y=y), chosen)


class NoMamba(torch.nn.Module):
    """Stands in for Matryoshka Mamba, and passes the CNN's step features on as they are."""

    def forward(self, steps: Tensor) -> ScaleOutputs:
        return ScaleOutputs(steps[:, None], steps.new_ones(len(steps), 1, steps.shape[1]))


def without_mamba(bank: Bank, extractor: DefaultExtractor) -> Bank:
    movements = (model_inputs(open_footage(example.item.source)).movement for example in bank.examples)
    files = [Features(1, torch.ones(1), motion=extractor.motions([m])[0] if m else None) for m in movements]
    table = bank.table.clone()
    table[[cues.CUES.index(cue) for cue in MANTA], : len(files)] = Similarities().table(MANTA, files, files)
    return replace(bank, table=table)


def row(title: str, banks: Sequence[Bank], quality: str, score: Scorer = whole, naming: str = "true") -> None:
    def mean(kind: str, shot: int) -> str:
        drawn = [draw(bank, (shot,) * 5, EPISODES, naming=[naming], seed=2) for bank in banks if bank.kind == kind]
        accuracies = [tasks.accuracy(score(tasks, profile(quality, kind))) for tasks in drawn if tasks]
        return f"{100 * fmean(accuracies):.1f}" if accuracies else "–"

    print(f"| {title} |", " | ".join(f"{mean(kind, 1)} / {mean(kind, 5)}" for kind in (CLIPS, STILLS)), "|", flush=True)


def report(banks: Sequence[Bank], quality: str, extractor: DefaultExtractor) -> None:
    print("| Accuracy in %, 1-shot / 5-shot | Clips | Images |")
    clips = [bank for bank in banks if bank.kind == CLIPS]
    row(f"`{quality}`", banks, quality)
    if quality == "best":
        for naming in ("none", "meaningless", "shuffled"):
            row(f"names: {naming}", banks, quality, naming=naming)
        row("a ridge probe on SigLIP 2, with the names", banks, quality, partial(only, [cues.SIGLIP]))
    else:
        row("without SAML's regions", banks, quality, partial(without, [cues.PICTURE_REGIONS, cues.SUBJECT_REGIONS]))
        row("without Manta", clips, quality, partial(without, MANTA))
        row("Manta alone", clips, quality, partial(only, MANTA))
        extractor.manta().add_module("matryoshka", NoMamba())
        plain = [without_mamba(bank, extractor) for bank in clips]
        row("Manta alone, without its Mamba modules", plain, quality, partial(only, MANTA))
        row("without the Mamba modules", plain, quality)
        row("class means in place of the ridge", banks, quality, class_means)
    row("one example in five wrongly labelled", banks, quality, one_in_five_wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path)
    add_model_options(parser)
    args = parser.parse_args()
    lens = lens_for(args)
    assert isinstance(lens.recogniser.method.extractor, DefaultExtractor)
    report(load_banks(args.collections, lens), lens.settings.choice.quality, lens.recogniser.method.extractor)


if __name__ == "__main__":
    main()
