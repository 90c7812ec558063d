"""How well the audits and the attention maps do on any labelled collections, with faults planted in them.

python -m benchmarks.audits COLLECTION... [--draws 5] [--copies 12] [--hidden 40]
"""

import argparse
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from PIL import Image

from app.analysis.audits import audit
from app.analysis.duplicates import find_duplicates
from app.analysis.fingerprints import Fingerprints
from app.analysis.growth import sample
from app.analysis.labels import suspect_labels
from app.analysis.study import Study
from app.analysis.sweeps import mislabelled
from app.cli.common import add_model_options, scratch_folder, warn
from app.lens import Lens
from app.media.footage import ArrayFrame, Footage, Frame
from app.media.preview import thumbnail, write_preview
from app.media.reader import open_footage
from app.media.source import Source
from app.recognition.evidence import RegionMap
from app.recognition.method import Example
from benchmarks.common import lens_for

SWAPPED_SHARE = 0.1
COPY_SCALE = 0.6
COPY_QUALITY = 60
HIDDEN_SHARE = 0.2  # of the patches that a map covers
READ_SIDE = 360


def as_it_is(study: Study, fingerprints: Fingerprints) -> str:
    found = audit(study, fingerprints)
    copies = sum(duplicate.copy for duplicate in found.duplicates)
    shortcut = f"{found.shortcut.accuracy:.0%} against {found.shortcut.chance:.0%}" if found.shortcut else "none"
    return (
        f"{len(found.suspects)} suspects, {len(found.outliers)} outliers, {copies} copies, "
        f"{len(found.duplicates) - copies} near duplicates, {len(found.confused)} confused pairs; shortcut: {shortcut}"
    )


def planted_labels(study: Study, draws: int) -> str:
    examples, recalls, precisions = study.classifier.examples, [], []
    for seed in range(draws):
        spoilt = mislabelled(examples, SWAPPED_SHARE, random.Random(seed))
        swapped = set(spoilt) - set(examples)
        suspects = {suspect.item for suspect in suspect_labels(study.of_examples(spoilt))}
        recalls.append(len(swapped & suspects) / max(len(swapped), 1))
        precisions.append(len(swapped & suspects) / max(len(suspects), 1))
    return (
        f"{fmean(recalls):.0%} found (worst {min(recalls):.0%}); "
        f"{fmean(precisions):.0%} of the suspects were swapped (worst {min(precisions):.0%})"
    )


def planted_copies(study: Study, fingerprints: Fingerprints, lens: Lens, count: int, folder: Path) -> str:
    """Smaller and re-encoded; a clip also gets another frame rate."""
    examples, planted = study.classifier.examples, {}
    for number, original in enumerate(sample(examples, count, random.Random(0))):
        footage = open_footage(original.item.source)
        source = Source(folder / f"copy-{number}", f"copy of {original.name}")
        side = round(COPY_SCALE * min(thumbnail(footage, 10_000).shape[:2]))
        if footage.duration_seconds:
            write_preview(footage, source.path, short_side=side)
        else:
            Image.fromarray(thumbnail(footage, side)).save(source.path, "jpeg", quality=COPY_QUALITY)
        planted[original] = Example(
            replace(original.item, source=source), lens.recogniser.describer.describe_one(source)
        )
    found = find_duplicates(study.of_examples([*examples, *planted.values()]), fingerprints)
    return f"{sum(planted.get(pair.first) == pair.second for pair in found)} of {len(planted)} found"


class Hidden(Footage):
    """Some patches of a map are painted over in the frame's mean colour. A frame goes by the map nearest in time."""

    def __init__(self, footage: Footage, side: RegionMap, hidden: np.ndarray) -> None:
        self.times, self.duration_seconds = footage.times, footage.duration_seconds
        self.footage, self.side, self.hidden = footage, side, hidden

    def frames(self, indices: Iterable[int]) -> Iterator[Frame]:
        wanted = list(indices)
        for index, frame in zip(wanted, self.footage.frames(wanted), strict=True):
            picture, nearest = frame.rgb(READ_SIDE).copy(), np.abs(self.side.seconds - self.times[index]).argmin()
            x, y, width, height = (self.side.windows[nearest] * (picture.shape[1::-1] * 2)).round().astype(int)
            window = picture[y : y + height, x : x + width]
            mask = cv2.resize(self.hidden[nearest], window.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            window[mask > 0] = picture.mean((0, 1))
            yield ArrayFrame(picture)


def faithfulness(study: Study, lens: Lens, count: int) -> str:
    """The fall in the true class's margin, over items that are recognised when left out."""
    rng, falls = np.random.default_rng(0), []
    for item in sample([outcome.item for outcome in study.outcomes if outcome.right], count, random.Random(0)):
        judge = study.judge_of(item)
        regions = judge.evidence(item.features, judge.closest(item.features, item.label).features).regions
        if regions is None:
            return "this model has no attention maps"
        attention, footage = regions.query.attention, open_footage(item.item.source)
        copies = [
            Hidden(footage, regions.query, _top(ranking, round(HIDDEN_SHARE * attention.size)))
            for ranking in (attention, rng.random(attention.shape))
        ]
        logits = judge.judge([item.features, *lens.recogniser.describer.describe_footage(copies)]).logits.numpy()
        own = judge.labels.index(item.label)
        margins = logits[:, own] - np.delete(logits, own, axis=1).max(1)
        falls.append(margins[0] - margins[1:])
    top, at_random = np.mean(falls, axis=0)
    return f"the margin falls by {top:.2f}, against {at_random:.2f} at random: {top / at_random:.1f} times"


def _top(values: np.ndarray, count: int) -> np.ndarray:
    mask = np.zeros(values.size, np.uint8)
    mask[values.ravel().argsort()[-count:]] = 1
    return mask.reshape(values.shape)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=5, help="of swapped labels; 0 skips a measure")
    parser.add_argument("--copies", type=int, default=12, help="files to plant a copy of")
    parser.add_argument("--hidden", type=int, default=40, help="files in which to hide regions")
    add_model_options(parser)
    args = parser.parse_args(argv)
    for path in args.collections:
        lens, fingerprints = lens_for(args), Fingerprints()
        with scratch_folder() as scratch:
            study = lens.fit(path, on_problem=warn).study()
            print(f"{path.name}: {len(study.mistakes)} mistakes in {len(study.outcomes)}")
            print("  as it is:", as_it_is(study, fingerprints), flush=True)
            if args.draws:
                print(f"  {SWAPPED_SHARE:.0%} of labels swapped:", planted_labels(study, args.draws), flush=True)
            if args.copies:
                print("  copies:", planted_copies(study, fingerprints, lens, args.copies, scratch), flush=True)
            if args.hidden:
                print(f"  top {HIDDEN_SHARE:.0%} hidden:", faithfulness(study, lens, args.hidden), flush=True)


if __name__ == "__main__":
    main()
