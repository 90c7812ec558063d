"""The twenty lines that a person would write instead: DINOv2-S's class token, in float32, on eight frames at 224 px.

As a command it answers the first episode of a `replay` file with class prototypes. Clips need `pip install decord`.
"""

import functools
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
import torch
import torch.nn.functional as F
from PIL import Image, UnidentifiedImageError
from torch import Tensor

SIDE, FRAMES = 224, 8
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def pictures(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as image:
            return np.array(image.convert("RGB").resize((SIDE, SIDE)))[None]
    except UnidentifiedImageError:
        import decord

        clip = decord.VideoReader(str(path), width=SIDE, height=SIDE)
        return np.asarray(clip.get_batch(((np.arange(FRAMES) + 0.5) * len(clip) / FRAMES).astype(int)).asnumpy())


@functools.cache
def network() -> torch.nn.Module:
    return timm.create_model("vit_small_patch14_reg4_dinov2.lvd142m", pretrained=True, img_size=SIDE).eval().to(DEVICE)


@torch.inference_mode()
def embed(paths: Sequence[Path]) -> Tensor:
    """(files, width) unit vectors, from batches of at least FRAMES pictures."""
    mean, std = torch.tensor([timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD])
    vectors, batch = [], []
    for number, path in enumerate(paths, 1):
        batch.append(torch.from_numpy(pictures(path)))
        if sum(map(len, batch)) >= FRAMES or number == len(paths):
            tokens = network()(((torch.cat(batch) / 255 - mean) / std).permute(0, 3, 1, 2).to(DEVICE)).cpu()
            vectors += [own.mean(0) for own in tokens.split([len(file) for file in batch])]
            batch = []
    return F.normalize(torch.stack(vectors))


def prototypes(support: Tensor, y: Tensor, queries: Tensor) -> Tensor:
    """Class indices for (queries, width), from (n, width) vectors with (n, classes) one-hot labels."""
    return (queries @ F.normalize(y.T @ support).T).argmax(1)


def probe(support: Tensor, y: Tensor, queries: Tensor) -> Tensor:
    """The same, by a linear ridge regression."""
    centred = support - support.mean(0)
    gram = centred @ centred.T
    dual = torch.linalg.solve(gram + 0.1 * gram.diagonal().mean() * torch.eye(len(y)), y - y.mean(0))
    return ((queries - support.mean(0)) @ centred.T @ dual).argmax(1)


def main() -> None:
    listing = Path(sys.argv[1])
    episode = json.loads(listing.read_bytes().splitlines()[0])
    labels, members = zip(*episode["support"].items(), strict=True)
    files = [file for own in members for file in own]
    vectors = embed([listing.parent / file for file in files + episode["queries"]])
    y = torch.eye(len(labels)).repeat_interleave(torch.tensor([len(own) for own in members]), 0)
    chosen = prototypes(vectors[: len(files)], y, vectors[len(files) :])
    print(json.dumps([{"label": labels[index]} for index in chosen]))


if __name__ == "__main__":
    main()
