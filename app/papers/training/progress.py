"""How far a run has come, kept in one file that is replaced whole, so that a kill at any moment spoils nothing."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...errors import InputError
from ...media.atomic import atomic_write
from ...media.failures import reading

RESUME_FILE = "resume.pt"


@dataclass
class Progress:
    settings: dict[str, Any]  # all that the result depends on
    episodes: int = 0
    losses: list[float] = field(default_factory=list)  # since the last validation
    history: list[dict[str, float]] = field(default_factory=list)  # a row for each validation
    weights: dict[str, Tensor] = field(default_factory=dict)
    optimiser: dict[str, Any] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def best(self) -> dict[str, float]:
        """The validation that chose the checkpoint: the most accurate, and of equals the latest."""
        return max(reversed(self.history), key=lambda row: row["validation accuracy"])

    def save(self, folder: Path) -> None:
        with atomic_write(folder / RESUME_FILE) as file:
            torch.save(vars(self), file)

    @classmethod
    def resume(cls, folder: Path, settings: dict[str, Any]) -> "Progress":
        """The folder's unfinished run, or else a new one."""
        path = folder / RESUME_FILE
        if not path.exists():
            return cls(settings)
        with reading(str(path)):
            progress = cls(**torch.load(path, map_location="cpu", weights_only=True))
        if not progress.episodes:  # nothing to lose, as after a start that diverged
            return cls(settings)
        require_same(folder, progress.settings, settings)
        return progress


def require_same(folder: Path, earlier: dict[str, Any], settings: dict[str, Any]) -> None:
    if changed := sorted(name for name in earlier | settings if earlier.get(name) != settings.get(name)):
        raise InputError(
            f"{folder}: it holds a run that differs in {', '.join(changed)}; repeat that run or choose another folder"
        )
