"""What the commands share: the model's options, messages, progress, and reading a set of examples."""

import argparse
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from ..collections.reading import read_collection
from ..features.cache import Cache, default_folder
from ..features.features import Features
from ..networks import BACKBONES
from ..recognition.method import Classifier, Example
from ..recognition.recogniser import Recogniser
from ..registry import QUALITIES, ModelChoice, load_method

T = TypeVar("T")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    usual = ModelChoice()
    group = parser.add_argument_group("the model")
    group.add_argument(
        "--quality",
        choices=QUALITIES,
        default=usual.quality,
        help="best adds SigLIP 2 (a 1.5 GB download) and reads the class names (default: %(default)s)",
    )
    group.add_argument("--model", default=usual.model, help="default, manta, saml, or a trained folder or Hub id")
    group.add_argument(
        "--backbone", default=usual.backbone, help=f"{', '.join(BACKBONES)} or any timm name (default: %(default)s)"
    )
    group.add_argument("--device", default=usual.device, help="cpu, cuda, cuda:N or mps (default: the fastest present)")


def model_choice(args: argparse.Namespace) -> ModelChoice:
    return ModelChoice(model=args.model, quality=args.quality, backbone=args.backbone, device=args.device)


def recogniser_for(args: argparse.Namespace) -> Recogniser:
    return Recogniser(load_method(model_choice(args)), Cache(Features, default_folder()))


def warn(message: str) -> None:
    tqdm.write(f"warning: {message}", file=sys.stderr)


def progress(steps: Iterable[T], total: int, what: str) -> Iterable[T]:
    """A bar on stderr, where that is a terminal."""
    return tqdm(steps, what, total, leave=False, disable=None)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Where zips unpack for the length of a command."""
    with tempfile.TemporaryDirectory(prefix="fewshot-lens-") as folder:
        yield Path(folder)


def read_examples(recogniser: Recogniser, path: Path, scratch: Path) -> tuple[list[Example], dict[str, str]]:
    """A collection's readable files, described, and its class descriptions. Whatever is left out gets a warning."""
    collection = read_collection(path, scratch)
    for problem in collection.problems:
        warn(problem)
    examples = progress(recogniser.examples(collection.items, warn), len(collection.items), path.name)
    return list(examples), collection.descriptions


def learn_support(recogniser: Recogniser, path: Path, scratch: Path) -> Classifier:
    return recogniser.fit(*read_examples(recogniser, path, scratch))


def compare_ahead(recogniser: Recogniser, episodes: Iterable[tuple[list[Features], list[Features]]]) -> None:
    """From episodes of examples and queries: comparing a file with all its partners at once is much quicker."""
    partners: dict[Features, dict[Features, None]] = defaultdict(dict)
    for support, queries in episodes:
        examples = dict.fromkeys(support)
        for file in support + queries:
            partners[file] |= examples
    for file, others in progress(partners.items(), len(partners), "pairs"):
        recogniser.similarities.table([file], list(others))
