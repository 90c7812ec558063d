"""All that recognition knows of one file."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True)
class Look:
    """SAML's regions, from one or more frames."""

    regions: Tensor  # (regions, width)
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
class Description:
    """A part is None where the file, or the model, has no such thing: an image has no motion."""

    duration_seconds: float  # 0 for an image
    pooled: Tensor  # (width,) a unit vector: what plain class prototypes go by
    blank: bool = False  # one flat colour, with nothing to recognise
    unbroken: bool = False  # a clip that was seen to stay in one scene
    picture: Look | None = None  # the whole image, or a clip's middle frame
    colour: Tensor | None = None  # (bins,) that picture's colours, as a unit vector
    subject: Look | None = None  # the window that follows a clip's motion
    motion: Motion | None = None
    pace: Tensor | None = None  # (3,) a clip's speed and its camera's drift, on log scales
    meaning: Tensor | None = None  # (width,) SigLIP 2's unit vector, in the space that it shares with text

    @property
    def is_clip(self) -> bool:
        return self.duration_seconds > 0


_NESTED = {"picture": Look, "subject": Look, "motion": Motion}


def to_tensors(description: Description) -> dict[str, Tensor]:
    """A flat form for safetensors."""
    flat: dict[str, Tensor] = {}
    for field in fields(description):
        value = getattr(description, field.name)
        if value is not None and field.name in _NESTED:
            flat |= {f"{field.name}.{name}": part for name, part in vars(value).items()}
        elif value is not None:
            flat[field.name] = value if isinstance(value, Tensor) else torch.from_numpy(np.array(value))
    return {name: tensor.clone().contiguous() for name, tensor in flat.items()}


def from_tensors(flat: dict[str, Tensor]) -> Description:
    values: dict[str, Any] = {name: tensor for name, tensor in flat.items() if "." not in name}
    for name, kind in _NESTED.items():
        if parts := {key.removeprefix(f"{name}."): part for key, part in flat.items() if key.startswith(f"{name}.")}:
            values[name] = kind(**parts)
    values |= {name: tensor.item() for name, tensor in flat.items() if not tensor.ndim}  # the numbers and flags
    return Description(**values)
