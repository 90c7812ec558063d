"""An answer's evidence as files."""

from pathlib import Path

from PIL import Image

from ..features.features import Features
from ..media.atomic import atomic_write
from ..media.source import Source
from ..recognition.method import Classifier, Prediction
from .explanation import Comparison, Query
from .markup import offline_page, render
from .pictures import heat_layers, overlay


def write_explanation(
    folder: Path, classifier: Classifier, source: Source, features: Features, prediction: Prediction
) -> Path:
    """Write one query's attention maps as PNG, and all its evidence as one offline page, whose path is returned."""
    label, rival, *_ = [*prediction.probabilities, None]
    assert label is not None
    example = classifier.closest(features, label)
    comparison = Comparison(classifier, Query.of(source, features), example, label, rival, prediction.unknown)
    _write_maps(folder, comparison)
    body = render("answer_and_why.html", comparison=comparison, prediction=prediction)
    page = folder / "explanation.html"
    with atomic_write(page) as file:
        file.write(offline_page(source.name, body).encode())
    return page


def _write_maps(folder: Path, comparison: Comparison) -> None:
    regions = comparison.evidence.regions
    if regions is None:
        return
    sides = zip(("query", "example"), (regions.query, regions.example), comparison.pictures, strict=True)
    for whose, side, pictures in sides:
        for number, parts in enumerate(zip(pictures.mapped, heat_layers(side.attention), side.windows, strict=True), 1):
            with atomic_write(folder / f"{whose}-attention-{number}.png") as file:
                Image.fromarray(overlay(*parts)).save(file, "png")
