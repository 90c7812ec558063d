"""A frozen backbone, from timm's weights, that yields regions and an attention map."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from .dinov2 import Dinov2
from .hub import HubModel
from .int8 import place

DEFAULT_BACKBONE = "dinov2-s"
BACKBONES = {
    "dinov2-s": HubModel("timm/vit_small_patch14_reg4_dinov2.lvd142m", "c04b5193082a8d5b0c4856c7937384a48136c5de"),
    "dinov2-b": HubModel("timm/vit_base_patch14_reg4_dinov2.lvd142m", "3b06466a5548c52b8b98822e1390987695fcbf82"),
    "resnet-50": HubModel("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef"),
    "vit-b": HubModel("timm/vit_base_patch16_224.augreg2_in21k_ft_in1k", "063c6c38a5d8510b2e57df480445e94b231dad2c"),
}
OWN_DINOV2 = ("dinov2-s", "dinov2-b")
SIDE = 224
SHALLOW_DEPTH = 0.75  # this far through a transformer, tokens still hold the shape and texture that the last ones lose


def weights_of(name: str) -> HubModel:
    """One of BACKBONES, or any timm model by its name or Hub id."""
    return BACKBONES.get(name) or HubModel(name if "/" in name else f"timm/{name}")


class BackboneOutput(NamedTuple):
    """What the backbone sees in n pictures."""

    pooled: Tensor  # (n, width) the class token, or the mean region where there is none
    regions: Tensor  # (n, rows, columns, width)
    shallow: Tensor  # (n, rows, columns, width) the same regions at an earlier block, where the network has one
    attention: Tensor  # (n, rows, columns) adds up to 1


def _load(name: str, config: dict[str, Any]) -> tuple[Any, bool]:
    """The network without its classifier, and whether it is a plain transformer with a class token."""
    weights = weights_of(name).file("model.safetensors")
    if name in OWN_DINOV2:
        return Dinov2(load_file(weights), SIDE), True
    import timm

    options: dict[str, Any] = {"pretrained_cfg_overlay": {"file": str(weights)}, "num_classes": 0}
    if is_plain := config["architecture"] in timm.list_models(module="vision_transformer"):
        options |= {"img_size": SIDE, "dynamic_img_size": True, "dynamic_img_pad": True, "weight_init": "skip"}
    options["pretrained_cfg"] = config["pretrained_cfg"] | {"custom_load": False}
    network = timm.create_model(config["architecture"], pretrained=True, **options)
    return network, is_plain and bool(network.has_class_token)


class Backbone:
    def __init__(self, name: str, device: torch.device, *, allows_int8: bool = False) -> None:
        """Without `allows_int8` it runs in floats, as training does, and the models that were trained on it."""
        config = json.loads(weights_of(name).file("config.json").read_bytes())
        self.network, self.has_class_token = _load(name, config)
        ranges = name if allows_int8 and name in OWN_DINOV2 else None
        self.device, self.dtype = device, place(self.network, device, ranges)
        self.mean, self.std = (
            torch.tensor(config["pretrained_cfg"][key], device=device)[:, None, None] for key in ("mean", "std")
        )

    def normalise(self, pictures: Tensor) -> Tensor:
        """(n, height, width, 3) uint8 RGB to the network's input."""
        return ((pictures.to(self.device).permute(0, 3, 1, 2) / 255 - self.mean) / self.std).to(self.dtype)

    @torch.no_grad()
    def __call__(self, pictures: Tensor) -> BackboneOutput:
        """Look at (n, height, width, 3) uint8 RGB pictures. The result is float32, on the CPU."""
        pixels = self.normalise(pictures)
        view = self._transformer(pixels) if self.has_class_token else self._feature_map(pixels)
        return BackboneOutput._make(part.float().cpu() for part in view)

    @torch.no_grad()
    def patches(self, pictures: Tensor, depths: Sequence[int]) -> Tensor:
        """(depths, n, rows, columns, width) a transformer's normed patch tokens after rising numbers of blocks.

        The pictures are as for a call, and of any shape. No block past the last depth is run.
        """
        pixels = self.normalise(pictures)
        normed = self.network.norm(torch.stack(self._tokens_after(pixels, depths)))
        return normed[:, :, self.network.num_prefix_tokens :].unflatten(2, self._grid(pixels)).float().cpu()

    def _feature_map(self, pixels: Tensor) -> BackboneOutput:
        (features,) = self.network.forward_intermediates(pixels, indices=1, norm=True, intermediates_only=True)
        regions = features.permute(0, 2, 3, 1).float()
        attention = F.normalize(regions.norm(dim=-1).flatten(1), p=1).view(regions.shape[:3])  # SAML's, by the norm
        return BackboneOutput(regions.mean((1, 2)), regions, regions, attention)

    def _tokens_after(self, pixels: Tensor, depths: Sequence[int]) -> list[Tensor]:
        if isinstance(self.network, Dinov2):
            return self.network.tokens_after(pixels, depths)
        options = {"return_prefix_tokens": True, "stop_early": True, "output_fmt": "NLC", "intermediates_only": True}
        parts = self.network.forward_intermediates(pixels, [depth - 1 for depth in depths], **options)
        return [torch.cat([prefix, patches], 1) for patches, prefix in parts]

    def _grid(self, pixels: Tensor) -> list[int]:
        sides = zip(pixels.shape[2:], self.network.patch_embed.patch_size, strict=True)
        return [math.ceil(side / patch) for side, patch in sides]

    def _transformer(self, pixels: Tensor) -> BackboneOutput:
        network, prefix, grid = self.network, self.network.num_prefix_tokens, self._grid(pixels)
        depth = len(network.blocks)
        early, late, final = self._tokens_after(pixels, (round(SHALLOW_DEPTH * depth), depth - 1, depth))
        attention = F.normalize(_class_attention(network.blocks[-1], late)[:, prefix:], p=1).unflatten(1, grid)
        final = network.norm(final)
        deep, shallow = (part[:, prefix:].unflatten(1, grid) for part in (final, network.norm(early)))
        return BackboneOutput(final[:, 0], deep, shallow, attention)


def _class_attention(block: Any, tokens: Tensor) -> Tensor:
    """(n, tokens) how much the class token attends to each token in this block, averaged over its heads."""
    attn = block.attn
    query, key, _ = attn.qkv(block.norm1(tokens)).unflatten(2, (3, attn.num_heads, -1)).permute(2, 0, 3, 1, 4)
    logits = attn.q_norm(query[:, :, :1]).float() @ attn.k_norm(key).mT.float() * attn.scale
    return logits.softmax(-1).mean(1)[:, 0]
