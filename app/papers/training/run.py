"""A whole run: train or resume, test the chosen weights once, and leave a folder that the Hub can hold."""

import contextlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from accelerate import Accelerator
from torch import Tensor

from ...errors import InputError
from ...media.atomic import atomic_write
from ...media.failures import reading
from ...networks import WEIGHTS_FILE
from ..folder import CONFIG_FILE, RESULTS_FILE
from .card import About, Results, model_card
from .curves import write_text
from .episodes import Pool
from .learners import Learner
from .loop import Episodes, Loop
from .progress import RESUME_FILE, Progress, require_same
from .recipe import Recipe, held_out_shape
from .scoring import Accuracy, Logits, accuracy, embed_pool, mean_features, prototype_logits

TEST_SHOTS = (1, 5)


@dataclass(frozen=True)
class TrainingPlan:
    learner: Learner
    config: dict[str, Any]  # the arguments that build its model again
    episodes: Episodes
    validation: Pool
    test: Pool
    classes: dict[str, list[str]]  # by split
    has_frozen_features: bool = False


def check_folder(folder: Path) -> None:
    """Refuse a folder in which a run would replace files that no run of ours made."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: the output must be a folder, and this is a file")
    is_ours = (folder / RESUME_FILE).exists() or (folder / RESULTS_FILE).exists()
    if not is_ours and any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder}: the folder is not empty; choose another")


def is_finished(folder: Path, settings: dict[str, Any]) -> bool:
    path = folder / RESULTS_FILE
    if not path.exists() or (folder / RESUME_FILE).exists():
        return False
    with reading(str(path)):
        require_same(folder, json.loads(path.read_bytes())["settings"], settings)
    return True


def train(
    plan: TrainingPlan, recipe: Recipe, about: About, progress: Progress, accelerator: Accelerator, folder: Path
) -> None:
    accelerator.wait_for_everyone()  # each has read the folder before the main one writes to it
    if accelerator.is_main_process:
        progress.save(folder)
    Loop(plan.learner, recipe, accelerator, progress).run(plan.episodes, plan.validation, folder)
    if accelerator.is_main_process:
        weights = {name: _stored(tensor) for name, tensor in progress.best_weights.items()}
        plan.learner.model.load_state_dict(weights)  # what is measured is what is saved
        scores = _test(plan, recipe, accelerator.device)
        results = Results(about, progress.settings, plan.classes, int(progress.best["episode"]), *scores)
        _save(folder, weights, {"kind": about.kind} | plan.config, results)


def _stored(tensor: Tensor) -> Tensor:
    """Half precision, wherever the values fit it."""
    fits = tensor.is_floating_point() and tensor.half().isfinite().all()
    return (tensor.half() if fits else tensor).contiguous()


def _test(plan: TrainingPlan, recipe: Recipe, device: torch.device) -> tuple[list[Accuracy], list[Accuracy]]:
    def by_shots(embedded: Tensor, logits: Logits) -> list[Accuracy]:
        scores = []
        for shots in sorted({*TEST_SHOTS, recipe.shots}):
            with contextlib.suppress(InputError):  # the test classes may be too small for five shots
                scores.append(accuracy(plan.test, embedded, logits, held_out_shape(shots), recipe.test_episodes))
        return scores

    trained = by_shots(embed_pool(plan.test, plan.learner.eval().embed, device), plan.learner.logits)
    if not plan.has_frozen_features:
        return trained, []
    return trained, by_shots(embed_pool(plan.test, mean_features, device), prototype_logits)


def _save(folder: Path, weights: dict[str, Tensor], config: dict[str, Any], results: Results) -> None:
    with atomic_write(folder / WEIGHTS_FILE) as file:
        file.write(safetensors.torch.save(weights, {"format": "pt"}))
    write_text(folder / CONFIG_FILE, json.dumps(config, indent=2) + "\n")
    write_text(folder / "README.md", model_card(results))
    write_text(folder / RESULTS_FILE, json.dumps(asdict(results), indent=2) + "\n")
    for leftover in (*folder.glob(".*.partial"), folder / RESUME_FILE):  # last, so a kill before here only repeats this
        leftover.unlink()
