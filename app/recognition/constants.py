"""The default method's constants, as `python -m benchmarks.tune` chooses them."""

import functools
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from ..networks import Calibration, FusionConstants
from .cues import COLOUR, CUES, PACE

FILE = Path(__file__).with_name("constants.json")
STILLS, CLIPS = "stills", "clips"
POOLED_RIDGE = torch.tensor([1.0, 8.0])  # times the usual one: with one example a class, then with very many


@dataclass(frozen=True)
class Profile:
    """How to fuse and calibrate one kind of task."""

    cues: list[int]  # indices into CUES, in the order of `recipe.trust`
    recipe: FusionConstants
    calibration: Calibration

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Profile":
        names = [cue.name for cue in CUES]
        values = data | {"trust": list(data["trust"].values())}
        recipe = FusionConstants(*(torch.tensor(values[name]) for name in FusionConstants._fields))
        return cls([names.index(name) for name in data["trust"]], recipe, Calibration(**data["calibration"]))

    def to_json(self) -> dict[str, Any]:
        data = {name: tensor.double().round(decimals=3).tolist() for name, tensor in self.recipe._asdict().items()}
        trust = {CUES[cue].name: trust for cue, trust in zip(self.cues, data["trust"], strict=True)}
        return data | {"trust": trust, "calibration": {k: round(v, 2) for k, v in self.calibration._asdict().items()}}

    def with_cue(self, cue: int, *, trusted_as: int) -> "Profile":
        trust = torch.cat([self.recipe.trust, self.recipe.trust[self.cues.index(trusted_as), None]])
        return Profile([*self.cues, cue], self.recipe._replace(trust=trust), self.calibration)

    def for_pooling(self) -> "Profile":
        """Matched pairs have a firmer ridge than they state, since a file matches itself far better than any other."""
        return replace(self, recipe=self.recipe._replace(log_ridge=self.recipe.log_ridge + POOLED_RIDGE.log()))

    def with_pace(self) -> "Profile":
        """For stills among which keeping still is itself a class."""
        return self.with_cue(CUES.index(PACE), trusted_as=CUES.index(COLOUR))


@functools.cache
def profile(quality: str, kind: str) -> Profile:
    return Profile.from_json(json.loads(FILE.read_bytes())[quality][kind])
