"""Each model's TrainingPlan: its first weights, its episodes and its held-out files."""

import random
from dataclasses import asdict
from typing import Any, cast

import torch

from ...errors import InputError
from ...networks import CHANNELS, FrameManta, MotionManta, Saml
from ..folder import find_model
from ..inputs import ClipReader, PictureReader, frame_encoder
from .augment import crop_and_flip, shift_pictures, turn_classes
from .data import Data
from .episodes import Batch
from .inputs import FlowExtractor, InputExtractor
from .learners import MantaLearner, MotionLearner, SamlLearner
from .options import MantaOptions, MotionOptions, SamlOptions
from .recipe import Recipe
from .run import TrainingPlan
from .synthetic import HELD_OUT_CLIPS, synthetic_batch, synthetic_pool

WIDTH_STEP = 16  # Mamba-2 doubles the width, then splits it into heads of 32
VALIDATION_SEED, TEST_SEED = 1, 2


def _without(options: Any, *names: str) -> dict[str, Any]:
    return {name: value for name, value in asdict(options).items() if name not in names}


def manta_plan(options: MantaOptions, recipe: Recipe, data: Data) -> TrainingPlan:
    if options.width % WIDTH_STEP:
        raise InputError(f"--width must be a multiple of {WIDTH_STEP}, not {options.width}")
    if max(options.scales) > options.frames or len(set(options.scales)) < len(options.scales):
        raise InputError(f"--scales must differ, and be at most the {options.frames} frames, not {options.scales}")
    device, frozen = data.accelerator.device, None if options.finetune else options.backbone
    reader = ClipReader(frozen, options.frames, options.side, device)
    training, validation, test = data.pools(InputExtractor(reader, device), recipe.shots)
    sample = training.load([0])[0, :1]
    features = sample if frozen else frame_encoder(options.backbone, options.side, device)(sample)
    config = _without(options, "finetune", "flip", "contrastive", "temperature", "cross_entropy_weight")
    config |= {"finetuned": options.finetune, "channels": features.shape[-1]}

    def episodes(rng: random.Random) -> Batch:
        batch = training.batch(recipe.shape, rng)
        return batch if frozen else crop_and_flip(batch, side=options.side, flip=options.flip)

    torch.manual_seed(recipe.seed)
    learner = MantaLearner(FrameManta(**config), options)
    return TrainingPlan(
        learner, config, episodes, validation, test, data.classes._asdict(), has_frozen_features=bool(frozen)
    )


def saml_plan(options: SamlOptions, recipe: Recipe, data: Data) -> TrainingPlan:
    device, frozen = data.accelerator.device, None if options.backbone == "conv4" else options.backbone
    if frozen and (options.turns or options.shift):
        raise InputError("--turns and --shift change pixels, so they need --backbone conv4")
    reader = PictureReader(frozen, options.side, device)
    training, validation, test = data.pools(InputExtractor(reader, device), recipe.shots)
    channels = training.load([0]).shape[-1] if frozen else CHANNELS
    config = _without(options, "turns", "shift")
    config |= {"backbone": frozen, "channels": channels}

    def episodes(rng: random.Random) -> Batch:
        batch = training.batch(recipe.shape, rng)
        batch = turn_classes(batch) if options.turns else batch
        return shift_pictures(batch, pixels=options.shift) if options.shift else batch

    torch.manual_seed(recipe.seed)
    learner = SamlLearner(Saml(**config))
    return TrainingPlan(
        learner, config, episodes, validation, test, data.classes._asdict(), has_frozen_features=bool(frozen)
    )


def motion_plan(options: MotionOptions, recipe: Recipe, data: Data | None, device: torch.device) -> TrainingPlan:
    """With a collection, its classes join every episode, and validation and test are on its classes alone."""
    torch.manual_seed(recipe.seed)
    model = _motion_model(options.start)
    if data:
        real, validation, test = data.pools(FlowExtractor(), recipe.shots, needs_motion=True)
    elif recipe.shots < HELD_OUT_CLIPS:
        real, validation, test = None, synthetic_pool(VALIDATION_SEED), synthetic_pool(TEST_SEED)
    else:
        raise InputError(f"--shots must be under {HELD_OUT_CLIPS} for generated motion, not {recipe.shots}")

    def episodes(rng: random.Random) -> Batch:
        with torch.device(device if device.type == "cuda" else "cpu"):
            batch = synthetic_batch(recipe.shape)
        if real is None:
            return batch
        inputs, labels, _ = real.batch(recipe.shape, rng)
        # The contrastive loss makes no use of which files are supports.
        return Batch(torch.cat([batch.inputs.cpu(), inputs]), torch.cat([batch.labels.cpu(), labels + recipe.way]), 0)

    config = {"width": model.width, "scales": model.scales}
    return TrainingPlan(
        MotionLearner(model), config, episodes, validation, test, data.classes._asdict() if data else {}
    )


def _motion_model(start: str) -> MotionManta:
    if not start:
        return MotionManta()
    folder = find_model(start)
    if folder.kind != "motion":
        raise InputError(f"{start}: --start needs motion weights, and this is a {folder.kind} model")
    return cast(MotionManta, folder.load())
