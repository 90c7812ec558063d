"""Class names, read by SigLIP 2's text tower."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.cache import Cache
from ..features.describer import batched
from ..features.features import Features
from ..media.names import is_none_of_these
from ..networks import SIGLIP_WEIGHTS, TextTower
from ..progress import tracked

TEXTS_AT_ONCE = 16
STILL_PROMPT, MOVING_PROMPT = "a photo of {}.", "a video of a person doing {}."


def words_of(name: str) -> str:
    """A folder's name as words: "011.Rusty_Blackbird" and "RustyBlackbird" both give "Rusty Blackbird"."""
    unnumbered = re.sub(r"^\d+[._ -]+(?=\D)", "", name)
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", unnumbered).split())


class NameReader:
    """A text's vector is kept in its writer's cache, beside their files' features, so the tower is seldom loaded."""

    def __init__(self, tower: Callable[[], TextTower], cache: Cache[Features]) -> None:
        self._tower, self._cache = tower, cache

    def vectors(self, labels: Sequence[str], descriptions: Mapping[str, str], *, moving: bool) -> Tensor:
        """(labels, width) of each name, and its description where it has one. "none of these" names nothing."""
        prompt = MOVING_PROMPT if moving else STILL_PROMPT
        texts = [[prompt.format(words_of(label)), descriptions.get(label, "").strip()] for label in labels]
        read = self._read(text for pair in texts for text in pair if text)
        sums = torch.stack([torch.stack([read[text] for text in pair if text]).sum(0) for pair in texts])
        return F.normalize(sums) * torch.tensor([not is_none_of_these(label) for label in labels])[:, None]

    def _read(self, texts: Iterable[str]) -> dict[str, Tensor]:
        keys = {text: hashlib.sha256(ascii((SIGLIP_WEIGHTS, text)).encode()).hexdigest() for text in texts}
        known = {text: kept.pooled for text, key in keys.items() if (kept := self._cache.get(key))}
        if batches := list(batched((text for text in keys if text not in known), TEXTS_AT_ONCE)):
            for some in tracked(batches, len(batches), "Reading the names"):
                for text, vector in zip(some, self._tower()(some), strict=True):
                    known[text] = self._cache.put(keys[text], Features(0.0, vector)).pooled
        return known
