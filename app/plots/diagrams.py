"""A query's frames beside an example's, with lines between what was paired. A template draws a FrameDiagram as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..recognition.evidence import Match, Place, RegionEvidence, RegionMap
from .pictures import data_url, heat_layers

Point = tuple[float, float]

WIDTH = 960
TILE_GAP = 6
MAX_ROW_HEIGHT = 250
MAX_STILL_HEIGHT = 420


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    def at(self, x: float, y: float) -> Point:
        """The point at these fractions of the box."""
        return self.x + x * self.width, self.y + y * self.height

    def part(self, window: Sequence[float]) -> "Box":
        x, y, width, height = window
        return Box(*self.at(x, y), width * self.width, height * self.height)


@dataclass(frozen=True)
class Tile:
    box: Box
    picture: str  # a data URL
    seconds: float | None  # None for a still
    window: Box | None = None  # what the layers cover
    layers: Mapping[str, str] = field(default_factory=dict)  # heat maps as data URLs, by name


@dataclass(frozen=True)
class Link:
    start: Point
    end: Point
    strength: float  # from 0 to 1
    title: str


@dataclass(frozen=True)
class FrameDiagram:
    tiles: list[Tile]
    links: list[Link]
    side_by_side: bool = False  # otherwise the query is above the example
    width: float = WIDTH

    @property
    def height(self) -> float:
        return max(tile.box.y + tile.box.height for tile in self.tiles)


def region_diagram(regions: RegionEvidence, query: list[np.ndarray], example: list[np.ndarray]) -> FrameDiagram:
    """Both files' heat maps on the frames of `RegionMap.seconds`, with the strongest region pairs joined."""
    side_by_side = len(query) == len(example) == 1
    ours, theirs = _pair(query[0], example[0]) if side_by_side else _rows(query, example, gap=34)

    def point(boxes: list[Box], place: Place) -> Point:
        return boxes[place.frame].at(place.x, place.y)

    links = [
        Link(point(ours, pair.query), point(theirs, pair.example), 1 - rank / len(regions.pairs), f"{pair.cosine:.2f}")
        for rank, pair in enumerate(regions.pairs)
    ]
    tiles = _mapped(ours, query, regions.query, _layers(regions.query))
    return FrameDiagram(
        tiles + _mapped(theirs, example, regions.example, _layers(regions.example)), links, side_by_side
    )


def map_diagram(side: RegionMap, frames: list[np.ndarray], values: np.ndarray) -> FrameDiagram:
    """One file's frames under a (frames, rows, columns) map that runs from 0 to 1. A lone one is shown plain too."""
    layers = {"only": heat_layers(values, peak=1.0)}
    if len(frames) > 1:
        return FrameDiagram(_mapped(_row(frames, 0), frames, side, layers), [])
    (plain,), mapped = _pair(frames[0], frames[0])
    return FrameDiagram([Tile(plain, data_url(frames[0]), None), *_mapped(mapped, frames, side, layers)], [], True)


def film_diagram(
    matches: Sequence[Match], query: Mapping[float, np.ndarray], example: Mapping[float, np.ndarray]
) -> FrameDiagram:
    """Two film strips, each of frames by their seconds, with a line for each pair of moments that was scored."""
    ours, theirs = _rows(list(query.values()), list(example.values()), gap=84)
    strongest = max((abs(match.value) for match in matches), default=0) or 1

    def point(boxes: list[Box], strip: Mapping[float, np.ndarray], seconds: float, edge: float) -> Point:
        return float(np.interp(seconds, list(strip), [box.at(0.5, 0)[0] for box in boxes])), boxes[0].at(0, edge)[1]

    links = [
        Link(
            point(ours, query, match.query_seconds, 1),
            point(theirs, example, match.example_seconds, 0),
            abs(match.value) / strongest,
            f"{match.query_seconds:.1f} s with {match.example_seconds:.1f} s: {match.value:+.3f}",
        )
        for match in matches
    ]
    moments = [*query.items(), *example.items()]
    tiles = [Tile(box, data_url(frame), seconds) for box, (seconds, frame) in zip(ours + theirs, moments, strict=True)]
    return FrameDiagram(tiles, links)


def _layers(side: RegionMap) -> dict[str, list[np.ndarray]]:
    return {"attention": heat_layers(side.attention), "contribution": heat_layers(side.contribution)}


def _mapped(
    boxes: list[Box], frames: list[np.ndarray], side: RegionMap, layers: Mapping[str, list[np.ndarray]]
) -> list[Tile]:
    return [
        Tile(
            box,
            data_url(frame),
            float(side.seconds[index]) if side.seconds.any() else None,
            box.part(side.windows[index].tolist()),
            {name: data_url(pictures[index]) for name, pictures in layers.items()},
        )
        for index, (box, frame) in enumerate(zip(boxes, frames, strict=True))
    ]


def _aspect(frame: np.ndarray) -> float:
    return frame.shape[1] / frame.shape[0]


def _row(frames: list[np.ndarray], top: float) -> list[Box]:
    """Frames of one shape, centred across the diagram."""
    count, aspect = len(frames), _aspect(frames[0])
    width = min((WIDTH - TILE_GAP * (count - 1)) / count, MAX_ROW_HEIGHT * aspect)
    left = (WIDTH - count * width - TILE_GAP * (count - 1)) / 2
    return [Box(left + index * (width + TILE_GAP), top, width, width / aspect) for index in range(count)]


def _rows(upper: list[np.ndarray], lower: list[np.ndarray], *, gap: float) -> tuple[list[Box], list[Box]]:
    above = _row(upper, 0)
    return above, _row(lower, above[0].height + gap)


def _pair(left: np.ndarray, right: np.ndarray) -> tuple[list[Box], list[Box]]:
    """Two pictures of one height, on either side of the middle."""
    gap = 3 * TILE_GAP
    height = min(MAX_STILL_HEIGHT, (WIDTH - gap) / (_aspect(left) + _aspect(right)))
    widths = height * _aspect(left), height * _aspect(right)
    start = (WIDTH - sum(widths) - gap) / 2
    return [Box(start, 0, widths[0], height)], [Box(start + widths[0] + gap, 0, widths[1], height)]
