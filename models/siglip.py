"""SigLIP 2 (Tschannen et al., 2025): pictures and words as unit vectors in one space.

Built here, since importing transformers takes longer than a small task does. A test holds it equal to theirs.
"""

import re
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor, nn

from .hub import HubModel
from .int8 import place
from .transformer import HEAD_WIDTH, NORM_EPSILON, blocks, mlp

SIGLIP = "siglip-2"
SIGLIP_WEIGHTS = HubModel("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
WIDTH, PATCH, PATCHES, WORDS = 768, 16, 196, 256_000
TOKENS = 64  # it was trained on lower-case text padded to this length, and reads its vector off the last token
RENAMED = {
    r"^encoder\.layers": "blocks",
    r"^embeddings\.position_embedding\.weight": "positions",
    r"^embeddings\.token_embedding\.weight": "words",
    r"^embeddings\.patch_embedding": "patches",
    r"^(post_layernorm|final_layer_norm)": "norm",
    r"layer_?norm": "norm",
    r"self_attn\.out_proj": "attn.proj",
    r"attention\.out_proj": "proj",
    r"attention\.in_proj_": "qkv.",
}


class AttentionPool(nn.Module):
    """One learnt query reads all the tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.probe = nn.Parameter(torch.empty(1, 1, WIDTH))
        self.qkv, self.proj = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.norm, self.mlp = nn.LayerNorm(WIDTH, NORM_EPSILON), mlp(WIDTH, "tanh")

    def forward(self, tokens: Tensor) -> Tensor:
        to_query, to_key, to_value = self.qkv.weight.view(3, -1, HEAD_WIDTH, WIDTH)  # (heads, head width, width)
        query_bias, _, value_bias = self.qkv.bias.view(3, -1, HEAD_WIDTH)  # the key's adds the same to every logit
        # With one query, it is far less work to take the query to the tokens than each token to a key and a value.
        sought = torch.einsum("hd,hdw->hw", to_query @ self.probe[0, 0] + query_bias, to_key) * HEAD_WIDTH**-0.5
        read = (sought @ tokens.mT).softmax(-1) @ tokens  # (n, heads, width)
        pooled = self.proj((torch.einsum("nhw,hdw->nhd", read, to_value) + value_bias).flatten(1))
        return pooled + self.mlp(self.norm(pooled))


class Tower(nn.Module):
    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.empty(tokens, WIDTH))
        self.blocks, self.norm = blocks(WIDTH, "tanh", layer_scale=False), nn.LayerNorm(WIDTH, NORM_EPSILON)

    def transform(self, embedded: Tensor) -> Tensor:
        return self.norm(self.blocks(embedded + self.positions))

    def load(self, prefix: str) -> None:
        """The file is mapped, not read: of the vocabulary, which is half of it, only the words in use are touched."""
        weights = {}
        with safe_open(SIGLIP_WEIGHTS.file("model.safetensors"), "pt") as file:
            for theirs in filter(lambda name: name.startswith(prefix), file.keys()):
                name = theirs.removeprefix(prefix)
                for pattern, ours in RENAMED.items():
                    name = re.sub(pattern, ours, name)
                weights[name] = file.get_tensor(theirs)
        for name in [name for name in weights if "q_proj" in name]:
            parts = [weights.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
            weights[name.replace("self_attn.q_proj", "attn.qkv")] = torch.cat(parts)
        self.load_state_dict(weights, assign=True)
        self.requires_grad_(False)


class PictureTower(Tower):
    def __init__(self, device: torch.device) -> None:
        with torch.device("meta"):
            super().__init__(PATCHES)
            self.patches, self.head = nn.Conv2d(3, WIDTH, PATCH, PATCH), AttentionPool()
        self.load("vision_model.")
        self.device, self.dtype = device, place(self, device, SIGLIP)

    def forward(self, pictures: Tensor) -> Tensor:
        """(n, 224, 224, 3) uint8 RGB to (n, width)."""
        pixels = (pictures.to(self.device).permute(0, 3, 1, 2) / 127.5 - 1).to(self.dtype)
        return F.normalize(self.head(self.transform(self.patches(pixels).flatten(2).mT)).float().cpu())


class TextTower(Tower):
    """It stays on the CPU, in float32: it reads only a few names."""

    def __init__(self) -> None:
        with torch.device("meta"):
            super().__init__(TOKENS)
            self.words, self.head = nn.Parameter(torch.empty(WORDS, WIDTH)), nn.Linear(WIDTH, WIDTH)
        self.load("text_model.")
        self.tokenizer = Tokenizer.from_file(str(SIGLIP_WEIGHTS.file("tokenizer.json")))
        self.tokenizer.enable_padding(length=TOKENS)
        self.tokenizer.enable_truncation(TOKENS)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """(n, width)"""
        tokens = torch.tensor([self.tokenizer.encode(text.lower()).ids for text in texts])
        return F.normalize(self.head(self.transform(self.words[tokens])[:, -1]))
