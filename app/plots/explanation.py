"""All the evidence for one query against one example, as HTML."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from ..features.features import Features
from ..media.footage import ArrayFrame, Footage
from ..media.reader import open_footage
from ..media.source import Source
from ..recognition.evidence import Evidence, RegionMap
from ..recognition.margin import Margin
from ..recognition.method import Classifier, Example
from ..recognition.novelty import unmatched_regions
from .alignment import scale_plots
from .diagrams import film_diagram, map_diagram, region_diagram
from .margin import margin_bars
from .markup import render
from .pictures import frames_at
from .relation import relation_figure

STILL_SIDE = 480
CLIP_SIDE = 260
STRIP_SIDE = 130
STRIP_FRAMES = 8


@dataclass(frozen=True)
class Query:
    """What is asked about. It needs no file: the footage may be a disturbed copy, or a camera's last seconds."""

    name: str
    footage: Footage
    features: Features

    @classmethod
    def of(cls, source: Source, features: Features) -> "Query":
        return cls(source.name, open_footage(source), features)


@dataclass(frozen=True)
class Pictures:
    """The frames of one file that the evidence is drawn on."""

    mapped: list[np.ndarray]  # one for each frame of its RegionMap
    strip: dict[float, np.ndarray]  # small ones, by their seconds


@dataclass(frozen=True)
class Comparison:
    """Why `label` rather than `rival`, with the maps and plots of the query against `example`."""

    classifier: Classifier
    query: Query
    example: Example
    label: str
    rival: str | None
    unknown: bool = False  # the answer was "none of these"

    @cached_property
    def explanation(self) -> Margin:
        return self.classifier.explain(self.query.features, self.label, self.rival)

    @cached_property
    def evidence(self) -> Evidence:
        return self.classifier.evidence(self.query.features, self.example.features)

    @cached_property
    def pictures(self) -> tuple[Pictures, Pictures]:
        """The query's, then the example's."""
        regions = self.evidence.regions
        return (
            self._read(self.query.footage, regions.query if regions else None),
            self._read(open_footage(self.example.item.source), regions.example if regions else None),
        )

    @cached_property
    def html(self) -> Markup:
        regions, motion = self.evidence.regions, self.evidence.motion
        ours, theirs = self.pictures
        doubtful = self.unknown or self.rival is None
        return render(
            "explanation.html",
            comparison=self,
            evidence=self.evidence,
            explanation=self.explanation,
            bars=margin_bars(self.explanation, self.classifier.examples),
            maps=regions and region_diagram(regions, ours.mapped, theirs.mapped),
            relation=regions and relation_figure(regions.relation),
            unmatched=regions and doubtful and map_diagram(regions.query, ours.mapped, self.unmatched()),
            film=motion and film_diagram(motion.fused.matches, ours.strip, theirs.strip),
            scales=motion and scale_plots(motion),
        )

    def _read(self, footage: Footage, side: RegionMap | None) -> Pictures:
        mapped = side.seconds if side else np.zeros(0)
        count = STRIP_FRAMES if self.evidence.motion else 0
        strip = (np.arange(count) + 0.5) / STRIP_FRAMES * footage.duration_seconds
        frames = frames_at(footage, np.concatenate([mapped, strip]), STILL_SIDE if len(mapped) == 1 else CLIP_SIDE)
        small = (ArrayFrame(frame).rgb(STRIP_SIDE) for frame in frames[len(mapped) :])
        return Pictures(frames[: len(mapped)], dict(zip(strip.tolist(), small, strict=True)))

    def unmatched(self) -> np.ndarray:
        """(frames, rows, columns) from 0 to 1: how unlike its best partner, in any close example, each region is."""
        return unmatched_regions(self.classifier, self.query.features, moving=self.evidence.motion is not None)
