"""Write four generated inspection sets in the MVTec layout, three of them hard.

python -m benchmarks.drawn_parts FOLDER
"""

import argparse
from pathlib import Path

from PIL import Image

from assets.make import write_image
from assets.parts import Design, render_part

GOOD, DEFECTIVE = 20, 24
SETS = {
    "drawn_plates": (Design(), ("chip", "scratch", "missing hole")),
    "drawn_tall_cracks": (
        Design((500, 1260), (300, 560), (), "7a7a7a", "3a3a3a", (90, 50), roughness=0.07, turn_degrees=1, variety=0.6),
        ("crack",),
    ),
    "drawn_black_on_black": (
        Design((640, 640), colour="1e1e20", ground="111112", grain=(60, 60), roughness=0.04, turn_degrees=180),
        ("chip", "scratch", "missing hole"),
    ),
    "drawn_biscuits": (
        Design(
            (560, 560), colour="cf9d58", ground="55606e", grain=(30, 30), roughness=0.05, turn_degrees=25, variety=1
        ),
        ("chip", "crack", "stain"),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name, (design, defects) in SETS.items():
        places = ["train/good"] * GOOD + ["test/good"] * GOOD
        places += [f"test/{defect}" for defect in defects] * (DEFECTIVE // len(defects))
        for seed, place in enumerate(places, 1000):  # none of the worked example's own
            kind = Path(place).name
            picture, mask = render_part(seed, None if kind == "good" else kind, design)
            write_image(folder / name / place / f"{seed}.jpg", picture)
            if mask.any():
                (masks := folder / name / "ground_truth" / kind).mkdir(parents=True, exist_ok=True)
                Image.fromarray(mask).save(masks / f"{seed}_mask.png")


if __name__ == "__main__":
    main()
