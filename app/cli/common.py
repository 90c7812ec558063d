"""What the commands share: the model's options, messages, and the Lens that those give."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..lens import Lens
from ..loading import BUILT_IN, QUALITIES, ModelChoice
from ..media.scratch import Scratch
from .reading import given_collection

SETTINGS = ("model", "quality", "backbone", "device", "sensitivity", "limit")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    usual = ModelChoice()
    group = parser.add_argument_group("the model", "A saved set brings its own choices, unless these are given.")
    group.add_argument(
        "--quality",
        choices=QUALITIES,
        help=f"best adds SigLIP 2 (a 1.5 GB download) and reads the class names (default: {usual.quality})",
    )
    group.add_argument("--model", help="default, manta, saml, or a trained folder or Hub id")
    group.add_argument(
        "--backbone", help=f"{', '.join(BUILT_IN['backbone'])} or any timm name (default: {usual.backbone})"
    )
    group.add_argument("--device", help="cpu, cuda, cuda:N or mps (default: the fastest present)")


def options_of(args: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, as `Lens` takes them."""
    return {name: value for name in SETTINGS if (value := getattr(args, name, None)) is not None}


def taught_lens(args: argparse.Namespace, examples: Path) -> Lens:
    return Lens.load(given_collection(args, examples), on_problem=warn, **options_of(args))


def warn(message: str) -> None:
    tqdm.write(f"warning: {message}", file=sys.stderr)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For the length of a block."""
    scratch = Scratch()
    scratch.folder.mkdir()
    yield scratch.folder
