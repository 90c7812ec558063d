"""A frozen timm backbone that yields regions and an attention map."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from models.device import choose_dtype
from models.hub import HubModel
from models.merging import Tokens, merge_alike

DEFAULT_BACKBONE = "dinov2-s"
BACKBONES = {
    "dinov2-s": HubModel("timm/vit_small_patch14_reg4_dinov2.lvd142m", "c04b5193082a8d5b0c4856c7937384a48136c5de"),
    "dinov2-b": HubModel("timm/vit_base_patch14_reg4_dinov2.lvd142m", "3b06466a5548c52b8b98822e1390987695fcbf82"),
    "resnet-50": HubModel("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef"),
    "vit-b": HubModel("timm/vit_base_patch16_224.augreg2_in21k_ft_in1k", "063c6c38a5d8510b2e57df480445e94b231dad2c"),
}
SIDE = 224
TEXTURE_DEPTH = 0.5  # how far through a transformer its tokens are pooled for texture


def weights_of(name: str) -> HubModel:
    """One of BACKBONES, or any timm model by its name or Hub id."""
    return BACKBONES.get(name) or HubModel(name if "/" in name else f"timm/{name}")


class View(NamedTuple):
    """What the backbone sees in n pictures."""

    pooled: Tensor  # (n, width) the class token, or the mean region where there is none
    texture: Tensor  # (n, width) the mean of shallower features
    regions: Tensor  # (n, regions, width)
    attention: Tensor  # (n, regions) adds up to 1
    owner: Tensor  # (n, rows, columns) the region that each patch belongs to


class Backbone:
    def __init__(self, name: str, device: torch.device) -> None:
        import timm  # takes seconds, which a run on cached descriptions never pays

        weights = weights_of(name)
        config = json.loads(weights.file("config.json").read_bytes())
        options: dict[str, Any] = {"pretrained_cfg_overlay": {"file": str(weights.file("model.safetensors"))}}
        architecture = config["architecture"]
        if architecture in timm.list_models(module="vision_transformer"):
            options |= {"img_size": SIDE, "dynamic_img_size": True, "dynamic_img_pad": True, "weight_init": "skip"}
        options["pretrained_cfg"] = config["pretrained_cfg"] | {"custom_load": False}
        self.device, self.dtype = device, choose_dtype(device)
        self.network: Any = timm.create_model(architecture, pretrained=True, **options).eval().requires_grad_(False)
        self.network.to(device, self.dtype)
        self.has_class_token = "img_size" in options and self.network.has_class_token
        self.mean, self.std = (
            torch.tensor(config["pretrained_cfg"][key], device=device)[:, None, None] for key in ("mean", "std")
        )

    def normalise(self, pictures: Tensor) -> Tensor:
        """(n, side, side, 3) uint8 RGB to the network's input."""
        return ((pictures.to(self.device).permute(0, 3, 1, 2) / 255 - self.mean) / self.std).to(self.dtype)

    @torch.no_grad()
    def __call__(self, pictures: Tensor, *, keep: Mapping[int, float] | None = None) -> View:
        """Look at (n, side, side, 3) uint8 RGB pictures. The result is float32, on the CPU.

        `keep` gives, by transformer block, the share of the patches that goes on: the rest merge into their like.
        """
        pixels = self.normalise(pictures)
        view = self._transformer(pixels, keep or {}) if self.has_class_token else self._feature_map(pixels)
        *features, owner = (part.cpu() for part in view)
        return View._make([*(part.float() for part in features), owner])

    def _feature_map(self, pixels: Tensor) -> View:
        shallow, deep = self.network.forward_intermediates(pixels, indices=2, intermediates_only=True)
        regions = deep.flatten(2).mT.float()
        attention = F.normalize(regions.norm(dim=-1), p=1)  # SAML attends by the features' norm
        owner = torch.arange(regions.shape[1]).view(deep.shape[2:]).expand(len(deep), -1, -1)
        return View(regions.mean(1), shallow.mean((2, 3)), regions, attention, owner)

    def _transformer(self, pixels: Tensor, keep: Mapping[int, float]) -> View:
        network, prefix = self.network, self.network.num_prefix_tokens
        patches = network.patch_embed(pixels)  # (n, rows, columns, width)
        tokens = Tokens.unmerged(network.norm_pre(network._pos_embed(patches)), prefix)
        for depth, block in enumerate(network.blocks):
            x, attn = tokens.features, block.attn
            query, key, value = attn.qkv(block.norm1(x)).unflatten(2, (3, attn.num_heads, -1)).permute(2, 0, 3, 1, 4)
            query, key = attn.q_norm(query), attn.k_norm(key)
            bias = tokens.size.log()[:, None, None]  # a merged token draws the attention of all its patches
            mixed = F.scaled_dot_product_attention(query, key, value, attn_mask=bias.to(x.dtype))
            tokens = tokens._replace(features=x + block.ls1(attn.proj(mixed.transpose(1, 2).flatten(2))))
            if depth in keep:
                count = round(keep[depth] * tokens.owner.shape[1])
                tokens = merge_alike(tokens, key.transpose(1, 2).flatten(2), count, prefix)
            tokens = tokens._replace(features=tokens.features + block.ls2(block.mlp(block.norm2(tokens.features))))
            if depth + 1 == round(TEXTURE_DEPTH * len(network.blocks)):
                share = F.normalize(tokens.size[:, prefix:], p=1)
                texture = (network.norm(tokens.features[:, prefix:]) * share[..., None]).sum(1)
        logits = query[:, :, :1].float() @ key.mT.float() * attn.scale + bias  # the last block's class token
        attention = F.normalize(logits.softmax(-1).mean(1)[:, 0, prefix:], p=1)
        final = network.norm(tokens.features)
        return View(final[:, 0], texture, final[:, prefix:], attention, tokens.owner.view(patches.shape[:3]))
