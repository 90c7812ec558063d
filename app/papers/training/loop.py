"""The one training loop, on Hugging Face Accelerate. Each process takes one episode a step."""

import math
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import nn
from tqdm import tqdm

from ...errors import InputError
from ...networks import choose_dtype
from .curves import write_curves
from .episodes import Batch, Pool
from .learners import Learner
from .progress import Progress
from .recipe import Recipe, held_out_shape
from .scoring import accuracy, embed_pool

SAVE_EVERY_SECONDS = 60
Episodes = Callable[[random.Random], Batch]


def make_accelerator(device: torch.device) -> Accelerator:
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    # On fragments of one step, a Mamba block's decay has no gradient.
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=device.type == "cpu", kwargs_handlers=[unused])


class Loop:
    def __init__(self, learner: Learner, recipe: Recipe, accelerator: Accelerator, progress: Progress) -> None:
        self.learner, self.recipe, self.accelerator, self.progress = learner, recipe, accelerator, progress
        optimiser = recipe.make_optimiser(learner.to(accelerator.device).parameters())
        if progress.episodes:
            learner.model.load_state_dict(progress.weights)
            optimiser.load_state_dict(progress.optimiser)
        self.spread, self.optimiser = accelerator.prepare(learner, optimiser)

    def run(self, episodes: Episodes, validation: Pool, folder: Path) -> None:
        """Train to the recipe's end. The best weights are then in `progress`, on the main process."""
        progress, recipe, is_main = self.progress, self.recipe, self.accelerator.is_main_process
        stride, saved_at = self.accelerator.num_processes, time.monotonic()
        with tqdm(
            None, "episodes", recipe.episodes, initial=progress.episodes, disable=None if is_main else True
        ) as bar:
            while progress.episodes < recipe.episodes:
                progress.losses.append(self.step(episodes))
                progress.episodes += stride
                bar.update(stride)
                is_due = progress.episodes % recipe.validate_every < stride or progress.episodes >= recipe.episodes
                if is_main and is_due:
                    self.validate(validation)
                    write_curves(folder, progress.history)
                if is_main and (is_due or time.monotonic() - saved_at > SAVE_EVERY_SECONDS):
                    progress.weights, progress.optimiser = self.learner.model.state_dict(), self.optimiser.state_dict()
                    progress.save(folder)
                    saved_at = time.monotonic()

    def step(self, episodes: Episodes) -> float:
        """An episode depends only on the seed and its number, so a resumed run needs no generator's state."""
        device, recipe = self.accelerator.device, self.recipe
        rng = random.Random(f"{recipe.seed} {self.progress.episodes + self.accelerator.process_index}")
        torch.manual_seed(rng.getrandbits(63))
        inputs, labels, supports = episodes(rng)
        self.set_training()
        with torch.autocast(device.type, torch.bfloat16, enabled=choose_dtype(device) == torch.bfloat16):
            loss = self.spread(Batch(inputs.to(device), labels.to(device), supports))
        mean_loss = float(self.accelerator.reduce(loss.detach(), "mean"))
        if not math.isfinite(mean_loss):
            raise InputError(f"the loss diverged at episode {self.progress.episodes}: lower --learning-rate")
        self.optimiser.zero_grad()
        self.accelerator.backward(loss)
        if recipe.clip_norm:
            self.accelerator.clip_grad_norm_(self.learner.parameters(), recipe.clip_norm)
        for group in self.optimiser.param_groups:
            group["lr"] = recipe.rate_at(self.progress.episodes)
        self.optimiser.step()
        return mean_loss

    def set_training(self) -> None:
        self.learner.train()
        if self.recipe.freeze_batch_norm:
            for module in self.learner.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()

    def validate(self, pool: Pool) -> None:
        progress, learner = self.progress, self.learner.eval()
        embedded = embed_pool(pool, learner.embed, self.accelerator.device)
        shape = held_out_shape(self.recipe.shots)
        score = accuracy(pool, embedded, learner.logits, shape, self.recipe.validation_episodes)
        loss = statistics.fmean(progress.losses)
        row = {"episode": progress.episodes, "training loss": loss, "validation accuracy": score.percent}
        progress.history.append(row | learner.diagnostics(embedded, pool.classes))
        progress.losses.clear()
        if progress.best is progress.history[-1]:
            progress.best_weights = {name: w.to("cpu", copy=True) for name, w in learner.model.state_dict().items()}
        tqdm.write(f"episode {progress.episodes}: loss {loss:.3f}, validation {score} ({score.task})", file=sys.stderr)
