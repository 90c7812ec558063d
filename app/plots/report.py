"""Where a set of examples fails: as figures, as lines of text, as JSON, and as one HTML file that opens offline."""

import functools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..analysis.findings import Findings
from ..analysis.fingerprints import Fingerprints
from ..analysis.inspections import InspectionFindings
from ..analysis.scores import Estimate
from ..analysis.study import Outcome, Study
from ..analysis.sweeps import SWEEPS, sweep, sweeps_for
from ..media.atomic import atomic_write
from ..media.footage import ArrayFrame
from ..media.outputs import PREDICTIONS, REPORT, check_output
from .findings import FindingsView
from .markup import notebook_frame, offline_page, render
from .pictures import data_url

PICTURE_SIDE = 96
GALLERY_ITEMS = 60
EXPLAINED_MISTAKES = 3
TITLE = "Failure report"

Found = TypeVar("Found", Findings, InspectionFindings)


class BaseReport(ABC, Generic[Found]):
    def __init__(self, findings: Found, model: str) -> None:
        self.findings: Found = findings
        self.model = model

    def to_json(self) -> dict[str, Any]:
        return self.findings.to_json()

    def save(self, path: str | os.PathLike[str]) -> None:
        """The HTML file holds thumbnails and names within the collections, but no path."""
        check_output(Path(path), REPORT)
        page = self._page().encode(errors="replace")
        with atomic_write(Path(path)) as file:
            file.write(page)

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        """Every prediction."""
        check_output(Path(path), PREDICTIONS)
        self.findings.write_csv(Path(path))

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return notebook_frame(self._page())

    @abstractmethod
    def _page(self) -> str: ...

    @abstractmethod
    def _lines(self) -> Iterator[str]: ...


class Report(BaseReport[Findings]):
    @classmethod
    def of(cls, study: Study, model: str, sweeps: Iterable[str] | None, sweep_items: int | None) -> "Report":
        """With None for `sweeps`, all that apply."""
        findings = Findings(study, Fingerprints())
        for name in sweeps_for(study) if sweeps is None else sweeps:
            findings.sweeps[name] = sweep(study, name, limit=sweep_items)
        return cls(findings, model)

    @property
    def accuracy(self) -> Estimate:
        return self.findings.scores.accuracy

    @property
    def mistakes(self) -> list[Outcome]:
        """The most confident first. Each has its `.item`, with the `.label` that it was given, and its `.answer`."""
        return self.findings.study.mistakes

    def _page(self) -> str:
        study, picture = self.findings.study, self.findings.fingerprints.picture
        address = functools.cache(lambda source: data_url(ArrayFrame(picture(source)).rgb(PICTURE_SIDE)))
        doubtful = [outcome for outcome in study.hardest_first if not outcome.right or outcome.near_miss]
        body = render(
            "report.html",
            findings_view=FindingsView(self.findings, tuple(study.classifier.labels), address),
            model=self.model,
            shown=doubtful[:GALLERY_ITEMS],
            doubtful=len(doubtful),
            explained=study.mistakes[:EXPLAINED_MISTAKES],
        )
        return offline_page(TITLE, body)

    def _lines(self) -> Iterator[str]:
        study, audits = self.findings.study, self.findings.audits
        judged = "test items" if study.has_tests else "examples, each left out"
        yield f"Accuracy on {len(study.outcomes)} {judged}: {self.findings.scores.accuracy}"
        yield f"Plain prototypes: {self.findings.scores.prototypes}"
        yield from study.caveats()
        yield from (f"{one.item.name}: {one.sentence}" for found in (audits.suspects, audits.outliers) for one in found)
        yield from (f"{pair.first.name} and {pair.second.name}: {pair.sentence}" for pair in audits.duplicates)
        yield from (pair.sentence for pair in audits.confused)
        if audits.shortcut:
            yield audits.shortcut.sentence
        for name, swept in self.findings.sweeps.items():
            yield f"{SWEEPS[name]}: " + ", ".join(
                f"{point.accuracy:.0%} right at {point.at:g}" for point in swept.points
            )
