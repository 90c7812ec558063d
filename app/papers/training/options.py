"""Each model's own choices. A field is a flag of `train`, and its metadata is that flag's help and bounds."""

from dataclasses import dataclass, field
from typing import Any

from ...networks import CROSS_ENTROPY_WEIGHT, METRICS, SMALLEST_SIDE, TEMPERATURE


def option(default: Any, summary: str, **limits: Any) -> Any:
    """`limits` may give `choices`, or the `least` and the `most` of a number."""
    return field(default=default, metadata={"help": summary} | limits)


@dataclass(frozen=True)
class MantaOptions:
    backbone: str = option("resnet-50", "resnet-50, vit-b, dinov2-s, dinov2-b or any timm name")
    side: int = option(224, "the side of a frame's crop, in pixels", least=SMALLEST_SIDE, most=1024)
    frames: int = option(8, "frames taken from each clip", least=2, most=128)
    finetune: bool = option(False, "train the backbone too, on random crops; otherwise its features are cached")
    flip: bool = option(True, "with --finetune, mirror half of the clips; wrong where direction is the class")
    width: int = option(128, "the width that the features are projected to; a multiple of 16", least=16)
    scales: tuple[int, ...] = option((1, 2, 4), "frames in a fragment, for each scale", least=1)
    inner: bool = option(True, "the Inner Modules")
    outer: bool = option(True, "the Outer Module")
    learned_gate: bool = option(True, "weigh the scales by the learned gate; otherwise equally")
    share_inner: bool = option(False, "an Inner Module's two directions share their parameters")
    share_outer: bool = option(True, "the Outer Module's two directions share their parameters")
    contrastive: bool = option(True, "the hybrid contrastive loss")
    temperature: float = option(TEMPERATURE, "of the contrastive loss", least=1e-3)
    cross_entropy_weight: float = option(CROSS_ENTROPY_WEIGHT, "the paper's lambda", least=0)


@dataclass(frozen=True)
class SamlOptions:
    backbone: str = option("conv4", "conv4, trained from scratch, or a frozen one: dinov2-s, resnet-50, any timm name")
    side: int = option(224, "the side of a picture, in pixels", least=SMALLEST_SIDE, most=1024)
    grid: int = option(10, "regions along each side", least=1, most=20)
    metric: str = option("cosine", "how two regions are compared", choices=METRICS)
    attention: bool = option(True, "weigh each pair of regions by their norms")
    by_index: bool = option(False, "compare each region only with the one in the same place")
    inception: bool = option(False, "the inception operator, for objects of different sizes")
    turns: bool = option(False, "with conv4, treat turned and mirrored classes as new ones, as suits characters")
    shift: int = option(0, "with conv4, move training pictures by up to this many pixels", least=0, most=SMALLEST_SIDE)


@dataclass(frozen=True)
class MotionOptions:
    start: str = option("", "a folder or Hub id of motion weights to continue from")
