"""Findings as one HTML file that opens offline."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..analysis.findings import Findings
from ..analysis.fingerprints import middle_frame
from ..media.atomic import atomic_write
from ..media.footage import ArrayFrame
from ..media.source import Source
from .findings import FindingsView
from .markup import offline_page, render
from .pictures import data_url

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
        findings_view=FindingsView(findings, tuple(study.classifier.labels), address),
        model=model,
        shown=doubtful[:GALLERY_ITEMS],
        doubtful=len(doubtful),
        explained=study.mistakes[:EXPLAINED_MISTAKES],
    )
    with atomic_write(path) as file:
        file.write(offline_page("Failure report", body).encode())
