"""Measure inspection from 1 and from 5 good pictures, on sets in the MVTec layout.

python -m benchmarks.inspection SET... [--also SET...] [--leave-out]
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import cv2
import numpy as np

from app.analysis.inspections import GOOD, auroc
from app.cli.common import add_model_options
from app.lens import Lens
from app.media.source import Item, Source
from app.recognition.differences import GoodPictures, Recipe, heat_of, score_of
from app.recognition.limits import limit_of, weighed
from benchmarks.common import lens_for

SHOTS, DRAWS = (1, 5), (0, 5, 10)  # how many good pictures are examples, and where each draw of them starts
DEFECTIVE = 24  # of each set, at most
MASK_SIDE = 256
TIES, AGREEING = (0.0, 0.5, 1.0), (1, 3)
MARGINS: list[Any] = np.arange(1, 5, 0.25).tolist()  # for the deviations, and for the nudges
FALSE_ALARMS = 5  # %: the limit is the lowest that keeps to it on the sets that choose


@dataclass(frozen=True)
class Draw:
    """The comparisons that one draw of examples needs, from which any recipe follows."""

    queries: list[np.ndarray]
    familiarities: list[float]
    left_out: list[np.ndarray]
    nudged: np.ndarray

    def judge(self, recipe: Recipe) -> tuple[list[np.ndarray], float]:
        """Each query's heat, and the limit."""
        nudge, *left_out = (score_of(heat_of(distances, recipe)) for distances in (self.nudged, *self.left_out))
        limit, queries = limit_of(left_out, nudge, recipe), zip(self.queries, self.familiarities, strict=True)
        return [weighed(heat_of(distances, recipe), limit, whole) for distances, whole in queries], limit


class PartSet:
    def __init__(self, folder: Path, lens: Lens) -> None:
        defective = [file for file in sorted(folder.glob("test/*/*")) if file.parent.name != GOOD]
        files = sorted(folder.glob(f"test/{GOOD}/*")) + random.Random(0).sample(
            defective, min(DEFECTIVE, len(defective))
        )
        self.name, self.is_bad = folder.name, np.array([file.parent.name != GOOD for file in files])
        self.masks = np.array([_mask(folder, file) for file in files])
        if self.masks[self.is_bad].mean() > 0.5:  # some sets draw their defects black on white
            self.masks[self.is_bad] ^= True
        queries, good = (
            lens.read_items([Item(Source(file, file.name), GOOD) for file in own], {})
            for own in (files, sorted(folder.glob(f"train/{GOOD}/*"))[: max(DRAWS) + max(SHOTS)])
        )
        self.draws: dict[int, list[Draw]] = {shot: [] for shot in SHOTS}
        self._figures: dict[tuple[Recipe, int], np.ndarray] = {}
        for shot, first in product(SHOTS, DRAWS):
            inspector = lens.recogniser.inspector(lens.recogniser.fit(good[first : first + shot]))
            assert inspector
            patches = [inspector.describer.describe_one(query.item.source) for query in queries]
            whole = [said.familiarity for said in inspector.whole.predict([query.features for query in queries])]
            own, lone = inspector.good, GoodPictures(inspector.good.pictures[:1], Recipe())
            draw = Draw(list(map(own.compare, patches)), whole, own.left_out(), lone.compare(inspector.nudged))
            self.draws[shot].append(draw)

    def figures(self, recipe: Recipe, shot: int) -> np.ndarray:
        """In %: AUROC, defects caught and false alarms."""
        if (recipe, shot) in self._figures:
            return self._figures[recipe, shot]
        rows = []
        for heats, limit in (draw.judge(recipe) for draw in self.draws[shot]):
            scores = np.array(list(map(score_of, heats)))
            good, bad = scores[~self.is_bad], scores[self.is_bad]
            rows.append([auroc(good, bad), (bad > limit).mean(), (good > limit).mean()])
        return self._figures.setdefault((recipe, shot), 100 * np.mean(rows, 0))

    def pixel_auroc(self, recipe: Recipe, shot: int) -> float:
        """In %, over the pixels of all the queries together. NaN without masks."""
        if not self.masks.any():
            return np.nan
        judged = (draw.judge(recipe)[0] for draw in self.draws[shot])
        maps = (np.array([cv2.resize(heat, (MASK_SIDE, MASK_SIDE)) for heat in heats]) for heats in judged)
        return 100 * fmean(auroc(pixels[~self.masks], pixels[self.masks]) for pixels in maps)


def _mask(folder: Path, file: Path) -> np.ndarray:
    masks = (folder / "ground_truth" / file.parent.name).glob("*")
    own = next((mask for mask in masks if mask.stem.removesuffix("_mask") == file.stem), None)
    pixels = cv2.imread(str(own), cv2.IMREAD_GRAYSCALE) if own else None
    if pixels is None:
        return np.zeros((MASK_SIDE, MASK_SIDE), bool)
    return cv2.resize(pixels, (MASK_SIDE, MASK_SIDE), interpolation=cv2.INTER_AREA) > 127


def choose(sets: Sequence[PartSet], recipes: Sequence[Recipe]) -> Recipe:
    """The best mean AUROC on these sets, then the lowest limits that keep to FALSE_ALARMS."""

    def mean(recipe: Recipe, shot: int) -> np.ndarray:
        return np.mean([own.figures(recipe, shot) for own in sets], 0)

    best = max(recipes, key=lambda recipe: sum(mean(recipe, shot)[0] for shot in SHOTS))
    for name, shot in (("deviations", max(SHOTS)), ("nudges", 1)):
        for margin in MARGINS:
            if mean(best := replace(best, **{name: margin}), shot)[2] <= FALSE_ALARMS:
                break
    return best


def report(sets: Sequence[PartSet], recipes: Sequence[Recipe]) -> None:
    def cells(row: np.ndarray) -> str:
        return " | ".join(" / ".join(f"{value:.1f}" for value in pair) for pair in row.T)

    rows = [
        np.array([[*own.figures(recipe, shot), own.pixel_auroc(recipe, shot)] for shot in SHOTS])
        for own, recipe in zip(sets, recipes, strict=True)
    ]
    print("| Set | AUROC | Caught | False alarms | Pixel AUROC | Recipe |")
    for own, recipe, row in zip(sets, recipes, rows, strict=True):
        print(f"| {own.name} | {cells(row)} | {recipe} |")
    print(f"| Mean | {cells(np.ma.masked_invalid(rows).mean(0).filled(np.nan))} | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders with train/good, test/KIND and any ground_truth")
    parser.add_argument("--also", nargs="+", type=Path, default=[], help="more sets, reported apart")
    parser.add_argument("--leave-out", action="store_true", help="also judge each set by a recipe from the others")
    add_model_options(parser)
    args = parser.parse_args()
    lens = lens_for(args)
    groups = [[PartSet(folder, lens) for folder in group] for group in (args.sets, args.also) if group]
    for group in groups:
        report(group, [Recipe()] * len(group))
    if args.leave_out:
        sets = [own for group in groups for own in group]
        recipes = [Recipe(*values) for values in product(TIES, AGREEING)]
        print("Chosen on all the sets:", choose(sets, recipes))
        for group in groups:
            report(group, [choose([other for other in sets if other is not own], recipes) for own in group])


if __name__ == "__main__":
    main()
