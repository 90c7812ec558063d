"""The networks in int8 and in bfloat16, beside float32: their likeness, and their time on one thread.

    python -m benchmarks.int8 COLLECTION...
    python -m benchmarks.int8 --write

The second takes the smoothing ranges again, from the worked examples, which are drawn.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from app.collections.reading import read_collection
from app.features.model_inputs import ModelInputs, model_inputs
from app.media.reader import open_footage
from app.media.source import Source
from benchmarks.serving import ROOT
from models.backbone import OWN_DINOV2, Backbone
from models.device import PRECISION, has_bfloat16
from models.int8 import input_ranges, ranges_file
from models.siglip import SIGLIP, PictureTower

NETWORKS = (*OWN_DINOV2, SIGLIP)
FILES = 2  # of each collection
CPU = torch.device("cpu")


def load(name: str, precision: str) -> tuple[nn.Module, Callable[[ModelInputs], Tensor]]:
    """A network's blocks, and the way to its summary of a file's picture."""
    with mock.patch.dict(os.environ, {PRECISION: precision}):
        if name == SIGLIP:
            tower = PictureTower(CPU)
            return tower.blocks, lambda file: tower(torch.from_numpy(file.siglip)[None])
        backbone = Backbone(name, CPU, allows_int8=True)
        return backbone.network.blocks, lambda file: backbone(torch.from_numpy(file.picture.pixels)).pooled


def write_ranges(name: str, files: list[ModelInputs]) -> None:
    blocks, see = load(name, "float32")
    save_file(input_ranges(blocks, lambda: [see(file) for file in files]), ranges_file(name))


def compare(name: str, files: list[ModelInputs]) -> None:
    plain = None
    for precision in ("float32", *["bfloat16"] * has_bfloat16(), "int8"):
        _, see = load(name, precision)
        see(files[0])
        began = time.process_time()
        vectors = torch.cat([see(file) for file in files])
        seconds = (time.process_time() - began) / len(files)
        plain = plain or (vectors, seconds)
        cosines = torch.cosine_similarity(vectors, plain[0])
        print(
            f"{name:10}{precision:10}{1000 * seconds:6.0f} ms, {plain[1] / seconds:.1f} times as fast; "
            f"cosine {cosines.mean():.4f}, at worst {cosines.min():.4f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collections", nargs="*", type=Path, default=sorted(ROOT.glob("assets/*/examples")))
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(1)
    sources: list[Source] = []
    with tempfile.TemporaryDirectory() as scratch:
        for path in args.collections:
            items = read_collection(path, Path(scratch)).items
            sources += [item.source for item in items[:: 1 if args.write else -(-len(items) // FILES)]]
        files = [model_inputs(open_footage(source)) for source in sources]
    for name in args.networks:
        (write_ranges if args.write else compare)(name, files)


if __name__ == "__main__":
    main()
