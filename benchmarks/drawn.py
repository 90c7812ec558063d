"""Write three generated collections in which colour and scene vary but never give the class away.

    python -m benchmarks.drawn FOLDER

Public sets have too little of that, so the constants are chosen on these as well.
"""

import argparse
import shutil
from pathlib import Path

from assets.blades import TREES
from assets.clips import render_action
from assets.leaves import render_leaf
from assets.make import write_clip, write_image
from assets.poses import ACTIONS


def seed(label: int, number: int) -> int:
    """None of the worked examples' own."""
    return 100 + 3 * label + 17 * number + number**2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for label, name in enumerate(ACTIONS):
        (own := folder / "drawn_actions" / name).mkdir(parents=True)
        for number in range(10):
            write_clip(own / f"{number}.mp4", render_action(name, seed(label, number)))
        if name.startswith("walk"):
            shutil.copytree(own, folder / "drawn_directions" / name)
    for label, name in enumerate(TREES):
        (own := folder / "drawn_leaves" / name).mkdir(parents=True)
        for number in range(12):
            write_image(own / f"{number}.jpg", render_leaf(name, seed(label, number)))


if __name__ == "__main__":
    main()
