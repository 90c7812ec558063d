"""Class names, read by SigLIP 2's text tower."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.features import Features
from ..media.names import is_none_of_these
from ..networks import TextTower

STILL_PROMPT, MOVING_PROMPT = "a photo of {}.", "a video of a person doing {}."


def words_of(name: str) -> str:
    """A folder's name as words: "011.Rusty_Blackbird" and "RustyBlackbird" both give "Rusty Blackbird"."""
    unnumbered = re.sub(r"^\d+[._ -]+(?=\D)", "", name)
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", unnumbered).split())


class NameReader:
    def __init__(self, tower: Callable[[], TextTower]) -> None:
        self._read = functools.lru_cache(maxsize=4096)(lambda text: tower()([text])[0])

    def cosines(
        self, files: Sequence[Features], labels: Sequence[str], descriptions: Mapping[str, str], *, moving: bool
    ) -> Tensor:
        """(files, labels) with each name, and its description where it has one. "none of these" names nothing."""
        vectors = []
        for label in labels:
            vector = self._read((MOVING_PROMPT if moving else STILL_PROMPT).format(words_of(label)))
            if description := descriptions.get(label, "").strip():
                vector = F.normalize(vector + self._read(description), dim=0)
            vectors.append(vector * (not is_none_of_these(label)))
        return torch.stack([file.siglip for file in files if file.siglip is not None]) @ torch.stack(vectors).T
