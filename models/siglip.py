"""SigLIP 2: pictures and words as unit vectors in one space."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .device import choose_dtype
from .hub import HubModel

SIGLIP_WEIGHTS = HubModel("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
TOKENS = 64  # it was trained on lower-case text padded to this length, and reads its vector off the last token


class Siglip:
    """The text tower stays on the CPU: it reads a few names, and its vocabulary is most of the weights."""

    def __init__(self, device: torch.device) -> None:
        import transformers  # takes seconds, which only the best quality pays
        from tokenizers import Tokenizer

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        SIGLIP_WEIGHTS.file("config.json")
        network: Any = transformers.SiglipModel.from_pretrained(SIGLIP_WEIGHTS.file("model.safetensors").parent)
        self.device, self.dtype = device, choose_dtype(device)
        self.vision, self.text = network.vision_model.to(device, self.dtype), network.text_model
        self.tokenizer = Tokenizer.from_file(str(SIGLIP_WEIGHTS.file("tokenizer.json")))
        self.tokenizer.enable_padding(length=TOKENS)
        self.tokenizer.enable_truncation(TOKENS)

    @torch.no_grad()
    def see(self, pictures: Tensor) -> Tensor:
        """(n, 224, 224, 3) uint8 RGB to (n, width)."""
        pixels = (pictures.to(self.device).permute(0, 3, 1, 2) / 127.5 - 1).to(self.dtype)
        return F.normalize(self.vision(pixel_values=pixels).pooler_output.float().cpu())

    @torch.no_grad()
    def read(self, texts: Sequence[str]) -> Tensor:
        """(n, width)"""
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch([text.lower() for text in texts])]
        return F.normalize(self.text(input_ids=torch.tensor(tokens)).pooler_output)
