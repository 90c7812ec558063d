"""Why a query got its answer: the evidence against one example, as arrays, figures, HTML and files."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
from markupsafe import Markup

from ..errors import InputError
from ..media.atomic import atomic_write
from ..media.footage import ArrayFrame, Footage
from ..media.reader import open_footage
from ..recognition.answer import Answer
from ..recognition.evidence import Evidence, RegionMap
from ..recognition.margin import Margin
from ..recognition.method import Classifier, Example
from ..recognition.novelty import unmatched_regions
from ..recognition.prototypes import prototype_labels
from .alignment import scale_plots
from .diagrams import film_diagram, map_diagram, region_diagram
from .margin import margin_bars
from .markup import notebook_frame, offline_page, render
from .pictures import frames_at, heat_layers, overlay, png_of
from .relation import relation_figure

STILL_SIDE = 480
CLIP_SIDE = 260
STRIP_SIDE = 130
STRIP_FRAMES = 8
MAP_PARTS = ("attention", "contribution")
PAGE = "explanation.html"


@dataclass(frozen=True)
class Pictures:
    """The frames of one file that the evidence is drawn on."""

    mapped: list[np.ndarray]  # one for each frame of its RegionMap
    strip: dict[float, np.ndarray]  # small ones, by their seconds


class Explanation:
    """Why `label` rather than `rival`, with the maps and plots of the query against `example`.

    Each part is worked out when it is first asked for, from the classifier and the features that made `answer`.
    """

    def __init__(
        self,
        classifier: Classifier,
        answer: Answer,
        *,
        label: str | None = None,
        rival: str | None = None,
        example: Example | None = None,
        footage: Footage | None = None,
    ) -> None:
        """By default: the answer's class, the likeliest other, and that class's closest example."""
        for name in filter(None, (label, rival)):
            if name not in answer.probabilities:
                raise InputError(f"There is no class “{name}” to compare with.")
        assert answer.features
        self.classifier, self.answer, self.features = classifier, answer, answer.features
        self.label = label or answer.label
        self.rival = next((name for name in (rival, *answer.probabilities) if name and name != self.label), None)
        self.example = example or classifier.closest(self.features, self.label)
        self._footage = footage  # of a query that has no file: a disturbed copy, or a camera's last seconds

    def about(self, label: str, rival: str | None = None, example: Example | None = None) -> "Explanation":
        """The same answer, seen from other classes or beside another example."""
        return type(self)(
            self.classifier, self.answer, label=label, rival=rival, example=example, footage=self._footage
        )

    def against(self, other: str) -> "Explanation":
        """Why not this other class, beside its closest example."""
        turned = self.about(other)
        return self.about(self.label, self.rival if other == self.label else other, turned.example)

    @property
    def sentence(self) -> str:
        return self.margin.sentence(self.classifier.closest(self.features, self.label).name)

    @property
    def maps(self) -> dict[str, np.ndarray]:
        """(frames, rows, columns) for the query, and for the example; empty for a model without regions."""
        if (regions := self.evidence.regions) is None:
            return {}
        sides = {"": regions.query, "example_": regions.example}
        return {whose + name: getattr(side, name) for whose, side in sides.items() for name in MAP_PARTS}

    @property
    def plots(self) -> dict[str, go.Figure]:
        """SAML's relation matrix and, for two clips, Manta's alignment at each scale."""
        regions, motion = self.evidence.regions, self.evidence.motion
        relation = {"Relation matrix": relation_figure(regions.relation)} if regions else {}
        return relation | {plot.title: plot.figure for plot in (scale_plots(motion) if motion else ())}

    @property
    def prototypes_say(self) -> str:
        return prototype_labels(self.classifier.examples, [self.features])[0]

    def picture(self) -> np.ndarray:
        """(height, width, 3) the query's frames under their attention maps, side by side."""
        if not (overlays := self._overlays()):
            raise InputError(self.evidence.why_missing)
        return np.concatenate(overlays["query"], 1)

    def png(self) -> bytes:
        return png_of(self.picture())

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the maps as PNG files, and all the evidence as one offline page, whose path is returned."""
        for name, content in (self._files() | {PAGE: self._page().encode(errors="replace")}).items():
            with atomic_write(Path(folder, name)) as file:
                file.write(content)
        return Path(folder, PAGE)

    def _repr_html_(self) -> str:
        return notebook_frame(self._page())

    def __repr__(self) -> str:
        return f"Explanation({self.answer.file!r}: {self.sentence})"

    def _files(self) -> dict[str, bytes]:
        return {
            f"{whose}-attention-{number}.png": png_of(picture)
            for whose, pictures in self._overlays().items()
            for number, picture in enumerate(pictures, 1)
        }

    def _page(self) -> str:
        return offline_page(self.answer.file, render("answer_and_why.html", why=self))

    def _overlays(self) -> dict[str, list[np.ndarray]]:
        if (regions := self.evidence.regions) is None:
            return {}
        sides = zip(("query", "example"), (regions.query, regions.example), self.pictures, strict=True)
        return {
            whose: list(map(overlay, own.mapped, heat_layers(side.attention), side.windows))
            for whose, side, own in sides
        }

    @cached_property
    def footage(self) -> Footage:
        return self._footage or open_footage(self.answer.source)

    @cached_property
    def margin(self) -> Margin:
        return self.classifier.explain(self.features, self.label, self.rival)

    @cached_property
    def evidence(self) -> Evidence:
        return self.classifier.evidence(self.features, self.example.features)

    @cached_property
    def pictures(self) -> tuple[Pictures, Pictures]:
        """The query's, then the example's."""
        regions = self.evidence.regions
        return (
            self._read(self.footage, regions.query if regions else None),
            self._read(open_footage(self.example.item.source), regions.example if regions else None),
        )

    @cached_property
    def html(self) -> Markup:
        regions, motion = self.evidence.regions, self.evidence.motion
        ours, theirs = self.pictures
        doubtful = self.answer.unknown or self.rival is None
        return render(
            "explanation.html",
            why=self,
            evidence=self.evidence,
            margin=self.margin,
            bars=margin_bars(self.margin, self.classifier.examples),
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
        return unmatched_regions(self.classifier, self.features, moving=self.evidence.motion is not None)
