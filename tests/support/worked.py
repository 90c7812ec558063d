"""Files of the worked examples, for tests that need pictures which a real backbone can tell apart."""

import json
from pathlib import Path
from zipfile import ZipFile

from app.media.source import Item, Source

ASSETS = Path(__file__).parents[2] / "assets"
UNSORTED = ASSETS / "leaves" / "unsorted"


def leaf(label: str, number: int = 1) -> Path:
    return ASSETS / "leaves" / "examples" / label / f"{label.replace(' ', '-')}-{number}.jpg"


def action(label: str, number: int = 1) -> Path:
    return ASSETS / "actions" / "examples" / label / f"{label.replace(' ', '-')}-{number}.mp4"


def truth_of(file: str | Path) -> str:
    """The class of a file of UNSORTED."""
    return json.loads((ASSETS / "examples.json").read_bytes())[1]["unsorted"][Path(file).name]


def source(path: Path) -> Source:
    return Source(path, path.name)


def items(*paths: Path) -> list[Item]:
    """Each labelled by its folder."""
    return [Item(source(path), path.parent.name) for path in paths]


def zipped(path: Path, *files: Path) -> Path:
    """A zip of class folders."""
    with ZipFile(path, "w") as archive:
        for file in files:
            archive.write(file, f"{file.parent.name}/{file.name}")
    return path
