"""All that is known of a study, each part worked out when first asked for; and the same as JSON and CSV."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from ..collections.tables import write_csv
from ..errors import InputError
from ..recognition.method import Example
from .audits import Audits, audit
from .fingerprints import Fingerprints
from .growth import Point, growth_curve
from .likeness_map import LikenessMap, lay_out
from .scores import Scores, score
from .study import HeldOut, Outcome, Study
from .sweeps import Sweep

Namer = Callable[[Example], str]


class Findings:
    def __init__(self, study: Study, fingerprints: Fingerprints, layout: LikenessMap | None = None) -> None:
        """`layout` is an earlier map, which is kept if it has every item: a fix should not shuffle the picture."""
        if not study.outcomes:
            raise InputError(
                "No test item belongs to a class that has examples."
                if study.has_tests
                else "Each class has only one example, so none can be left out. Add more, or a test collection."
            )
        self.study, self.fingerprints, self.last_layout = study, fingerprints, layout or {}
        self.scores: Scores = score(study.outcomes, study.classifier.classes)
        self.sweeps: dict[str, Sweep] = {}

    @cached_property
    def audits(self) -> Audits:
        return audit(self.study, self.fingerprints)

    @cached_property
    def growth(self) -> list[Point]:
        return growth_curve(self.study)

    @cached_property
    def layout(self) -> LikenessMap:
        if not self._map_is_whole():
            self.last_layout = lay_out(self.study)
        return self.last_layout

    def has(self, part: str) -> bool:
        """Whether `audits`, `growth` or `layout`, the slow parts, has been worked out."""
        return part in vars(self) or (part == "layout" and self._map_is_whole())

    def _map_is_whole(self) -> bool:
        return all(item.features in self.last_layout for item in self.study.items)

    def to_json(self) -> dict[str, Any]:
        study, scores, name = self.study, self.scores, path_of
        return {
            **scores.accuracy.to_json(),
            "prototypes": scores.prototypes.to_json(),
            "judged_on": "test" if study.has_tests else "leave-one-out",
            "items": len(study.outcomes),
            "notes": study.caveats(),
            "classes": [asdict(row) for row in scores.classes],
            "confusion": [{"label": a, "predicted": b, "items": count} for (a, b), count in scores.confusion.items()],
            "mistakes": [_row(outcome, name) for outcome in study.mistakes],
            "near_misses": [_row(outcome, name) for outcome in study.hardest_first if outcome.near_miss],
            **_audits_json(self.audits, name),
            "reliability": [
                {"probability": held.probability, "accuracy": held.accuracy.value, "items": held.items}
                for held in scores.reliability
            ],
            "by_examples": [asdict(point) for point in self.growth],
            "sweeps": [asdict(sweep) for sweep in self.sweeps.values()],
        }

    def write_csv(self, path: Path) -> None:
        """Every prediction, including those for files of no known class, which the accuracy does not count."""
        parts = {"true": self.study.outcomes, "false": self.study.strangers}
        rows = [_row(o, lambda item: item.name) | {"counted": counted} for counted, part in parts.items() for o in part]
        write_csv(path, list(rows[0]), [list(row.values()) for row in rows])


def path_of(item: Example) -> str:
    """Starting as its collection's path does. A file from an archive is named within the archive."""
    source, scratch = item.item.source, item.item.source.owner
    if scratch and source.path.is_relative_to(scratch.folder):
        return str((scratch.origin or Path()) / source.name)
    if scratch and scratch.origin and source.path.is_relative_to(scratch.origin.absolute()):
        return str(scratch.origin / source.path.relative_to(scratch.origin.absolute()))
    return str(source.path)


def _named(item: Example, name: Namer) -> dict[str, Any]:
    return {"file": name(item), "label": item.label}


def _row(outcome: Outcome, name: Namer) -> dict[str, Any]:
    answer = outcome.answer
    return _named(outcome.item, name) | {
        "predicted": answer.label,
        "probability": answer.probability,
        "label_probability": answer.probabilities.get(outcome.item.label, 0.0),
        "unknown": answer.unknown,
        "prototypes": outcome.prototypes_say,
        "familiarity": answer.familiarity,
    }


def _audits_json(audits: Audits, name: Namer) -> dict[str, Any]:
    pairs = [[name(duplicate.first), name(duplicate.second)] for duplicate in audits.duplicates]
    return {
        "suspect_labels": [
            _named(s.item, name)
            | {"suggested": s.suggested, "probability": s.probability, "test_item": isinstance(s.item, HeldOut)}
            for s in audits.suspects
        ],
        "outliers": [_named(outlier.item, name) for outlier in audits.outliers],
        "duplicates": pairs,
        "duplicate_details": [
            {"files": files, "kind": duplicate.kind, "copy": duplicate.copy}
            for files, duplicate in zip(pairs, audits.duplicates, strict=True)
        ],
        "confused_pairs": [
            {"labels": pair.labels, "confused": len(pair.confused), "items": pair.items} for pair in audits.confused
        ],
        "shortcut": audits.shortcut and {"accuracy": audits.shortcut.accuracy, "chance": audits.shortcut.chance},
    }
