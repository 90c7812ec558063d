"""A Lens from a benchmark's options, and a collection's files as it describes them."""

import argparse
from pathlib import Path

from app.cli.common import options_of, warn
from app.collections.given import collection_of
from app.lens import Example, Lens


def lens_for(args: argparse.Namespace) -> Lens:
    return Lens(**options_of(args))


def examples_of(lens: Lens, collection: Path) -> list[Example]:
    """Without comparing them, as `fit` would."""
    return lens.recogniser.examples(collection_of(collection).items, warn)
