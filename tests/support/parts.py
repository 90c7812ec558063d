"""The worked example of parts, and test collections of more such parts."""

import json
from pathlib import Path

from assets.make import write_image
from assets.parts import render_part
from tests.support.worked import ASSETS

GOOD_PARTS = ASSETS / "parts" / "examples"
QUERIES = json.loads((ASSETS / "examples.json").read_bytes())[2]["queries"]  # a defective one has `defect_at`


def part(name: str) -> Path:
    return ASSETS / "parts" / "queries" / f"{name}.jpg"


def write_test_parts(folder: Path) -> Path:
    """Three good parts, a chipped one and a scratched one, as under the MVTec layout's `test`."""
    for seed, kind in enumerate(["good"] * 3 + ["chip", "scratch"], 200):
        write_image(folder / kind / f"{seed}.jpg", render_part(seed, None if kind == "good" else kind)[0])
    return folder
