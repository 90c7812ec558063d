"""Findings as one HTML file that opens offline."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from app.analysis.findings import Findings
from app.analysis.sketches import middle_frame
from app.media.atomic import atomic_write
from app.media.footage import ArrayFrame
from app.media.source import Source
from app.plots.exhibit import Exhibit
from app.plots.markup import offline_page, render
from app.plots.pictures import data_url

PICTURE_SIDE = 96
GALLERY_ITEMS = 60
EXPLAINED_MISTAKES = 3


def write_report(
    path: Path, findings: Findings, *, model: str, picture: Callable[[Source], np.ndarray] = middle_frame
) -> None:
    """It holds thumbnails and names within the collections, but no path."""
    study = findings.study
    address = functools.cache(lambda source: data_url(ArrayFrame(picture(source)).rgb(PICTURE_SIDE)))
    doubtful = [outcome for outcome in study.hardest_first if not outcome.right or outcome.near_miss]
    body = render(
        "report.html",
        exhibit=Exhibit(findings, tuple(study.classifier.labels), address),
        model=model,
        shown=doubtful[:GALLERY_ITEMS],
        doubtful=len(doubtful),
        explained=study.mistakes[:EXPLAINED_MISTAKES],
    )
    with atomic_write(path) as file:
        file.write(offline_page("Failure report", body).encode())
