"""Every audit of a study, run so that one fault is not reported as several."""

from dataclasses import dataclass

from .duplicates import Duplicate, find_duplicates
from .fingerprints import Fingerprints
from .labels import ConfusedPair, Outlier, Suspect, confused_pairs, outliers, suspect_labels
from .shortcut import Shortcut, find_shortcut
from .study import Study


@dataclass(frozen=True)
class Audits:
    suspects: list[Suspect]
    outliers: list[Outlier]
    duplicates: list[Duplicate]
    confused: list[ConfusedPair]
    shortcut: Shortcut | None

    @property
    def count(self) -> int:
        return len([*self.suspects, *self.outliers, *self.duplicates, *self.confused]) + bool(self.shortcut)


def audit(study: Study, fingerprints: Fingerprints) -> Audits:
    fingerprints.cover({item.item.source for item in study.items})
    suspects, duplicates = suspect_labels(study), find_duplicates(study, fingerprints)
    doubted, repeats = {suspect.item for suspect in suspects}, {duplicate.second for duplicate in duplicates}
    return Audits(
        suspects=suspects,
        outliers=outliers(study, ignoring=doubted),
        duplicates=duplicates,
        confused=confused_pairs(study.outcomes, ignoring=doubted),
        shortcut=find_shortcut(
            [example for example in study.classifier.examples if example not in repeats], fingerprints
        ),
    )
