"""An answer's evidence as files."""

from pathlib import Path

from PIL import Image

from app.features.description import Description
from app.media.atomic import atomic_write
from app.media.source import Source
from app.plots.comparison import Comparison, Query
from app.plots.markup import offline_page, render
from app.plots.pictures import heat_layers, overlay
from app.recognition.method import Classifier, Prediction


def write_explanation(
    folder: Path, classifier: Classifier, source: Source, description: Description, prediction: Prediction
) -> Path:
    """Write one query's attention maps as PNG, and all its evidence as one offline page, whose path is returned."""
    label, rival, *_ = [*prediction.probabilities, None]
    assert label is not None
    example = classifier.closest(description, label)
    comparison = Comparison(classifier, Query.of(source, description), example, label, rival, prediction.unknown)
    _write_maps(folder, comparison)
    body = render("explanation.html", comparison=comparison, prediction=prediction)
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
