"""All that recognition knows of one file."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Regions:
    """SAML's regions, from one or more frames."""

    features: Tensor  # (regions, width)
    attention: Tensor  # (regions,) adds up to 1
    owner: Tensor  # (frames, rows, columns) the region that each patch belongs to, or -1 where it was not kept
    seconds: Tensor  # (frames,) when each frame appears
    windows: Tensor  # (frames, 4) the part of each frame that was seen: x, y, width and height, as fractions
    pooled: Tensor  # (width,) the backbone's own summary of those frames, as a unit vector


@dataclass(frozen=True, eq=False)
class Motion:
    """Manta's sequences. Their sum over scales is the fused sequence."""

    sequences: Tensor  # (passes, scales, steps, width) the clip as it is, then its mirror image where there is one
    scales: Tensor  # (scales,) the steps in a fragment of each scale
    gates: Tensor  # (scales, steps) from 0 to 1
    seconds: Tensor  # (steps,) when each step happens


@dataclass(frozen=True, eq=False)
class Features:
    """A part is None where the file, or the model, has no such thing: an image has no motion."""

    duration_seconds: float  # 0 for an image
    pooled: Tensor  # (width,) a unit vector: what plain class prototypes go by
    blank: bool = False  # one flat colour, with nothing to recognise
    unbroken: bool = False  # a clip that was seen to stay in one scene
    picture: Regions | None = None  # the whole image, or a clip's middle frame
    colour: Tensor | None = None  # (bins,) that picture's colours, as a unit vector
    subject: Regions | None = None  # the window that follows a clip's motion
    motion: Motion | None = None
    pace: Tensor | None = None  # (3,) a clip's speed and its camera's drift, on log scales
    siglip: Tensor | None = None  # (width,) SigLIP 2's unit vector, in the space that it shares with text

    @property
    def is_clip(self) -> bool:
        return self.duration_seconds > 0

    def to_tensors(self) -> dict[str, Tensor]:
        """A flat form for safetensors."""
        flat: dict[str, Tensor] = {}
        for name, value in vars(self).items():
            if value is not None and name in _NESTED:
                flat |= {f"{name}.{inner}": part for inner, part in vars(value).items()}
            elif value is not None:
                flat[name] = value if isinstance(value, Tensor) else torch.from_numpy(np.array(value))
        return {name: tensor.clone().contiguous() for name, tensor in flat.items()}

    @classmethod
    def from_tensors(cls, flat: dict[str, Tensor]) -> Self:
        values: dict[str, Any] = {name: tensor for name, tensor in flat.items() if "." not in name}
        for name, kind in _NESTED.items():
            if parts := {key.partition(".")[2]: part for key, part in flat.items() if key.startswith(f"{name}.")}:
                values[name] = kind(**parts)
        values |= {name: tensor.item() for name, tensor in flat.items() if not tensor.ndim}  # the numbers and flags
        return cls(**values)


_NESTED = {"picture": Regions, "subject": Regions, "motion": Motion}
