"""Manta's alignment of two clips: a figure for each scale, and one for their fusion."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..recognition.evidence import Alignment, MotionEvidence
from .style import EXAMPLE_COLOUR, LIKENESS_SCALE, MATCH_COLOUR, QUERY_COLOUR, styled

MOMENTS = "query %{x:.2f} s, example %{y:.2f} s"


@dataclass(frozen=True)
class ScalePlot:
    title: str
    alignment: Alignment
    share: float | None  # of the fusion's value; None for the fusion, and where the scales differ in sign
    figure: go.Figure


@dataclass(frozen=True)
class _Ranges:
    cosine: tuple[float, float]
    gate: tuple[float, float]  # in whole tenths around the values, which seldom go near 0 or 1
    strongest_match: float

    @classmethod
    def of(cls, alignments: list[Alignment]) -> "_Ranges":
        cosines = np.stack([alignment.cosines for alignment in alignments])
        gates = np.concatenate([gate for each in alignments for gate in (each.query_gate, each.example_gate)])
        return cls(
            (float(cosines.min()), float(cosines.max())),
            (int(10 * gates.min()) / 10, min(int(10 * gates.max()) + 1, 10) / 10),
            max((abs(match.value) for each in alignments for match in each.matches), default=0) or 1,
        )


def scale_plots(motion: MotionEvidence) -> list[ScalePlot]:
    """The scales from the finest, then their fusion, all on the same ranges."""
    alignments = [*motion.scales, motion.fused]
    ranges = _Ranges.of(alignments)
    has_shares = all(scale.value * motion.fused.value > 0 for scale in motion.scales)
    return [
        ScalePlot(
            "Fused" if alignment.scale is None else f"Scale {alignment.scale}",
            alignment,
            alignment.value / motion.fused.value if has_shares and alignment.scale is not None else None,
            _figure(alignment, _axis(motion.query_seconds), _axis(motion.example_seconds), ranges),
        )
        for alignment in alignments
    ]


def _axis(seconds: np.ndarray) -> np.ndarray:
    """A short clip repeats its steps, and a heat map needs a place for each."""
    if (np.diff(seconds) > 0).all():
        return seconds
    return np.linspace(seconds[0], max(seconds[-1], seconds[0] + 0.01), len(seconds))


def _figure(alignment: Alignment, query: np.ndarray, example: np.ndarray, ranges: _Ranges) -> go.Figure:
    likeness = go.Heatmap(
        name="cosine",
        x=query,
        y=example,
        z=alignment.cosines.T.astype(np.float32),
        zmin=ranges.cosine[0],
        zmax=ranges.cosine[1],
        colorscale=LIKENESS_SCALE,
        showscale=False,
        hovertemplate=MOMENTS + "<br>cosine %{z:.2f}<extra></extra>",
    )
    path = go.Scatter(
        name="DTW path",
        x=query[alignment.dtw_path[:, 0]],
        y=example[alignment.dtw_path[:, 1]],
        mode="lines",
        line={"color": "#ff5fa8", "width": 2},
        hoverinfo="skip",
    )
    gates = [
        _gate("query", query, alignment.query_gate, QUERY_COLOUR),
        _gate("example", example, alignment.example_gate, EXAMPLE_COLOUR),
    ]
    layout = {
        "xaxis": {"title": {"text": "query (s)"}, "range": [query[0], query[-1]], "showgrid": False},
        "yaxis": {"title": {"text": "example (s)"}, "range": [example[0], example[-1]], "domain": [0.38, 1]},
        "xaxis2": {"anchor": "y2", "ticksuffix": " s", "showgrid": False, "nticks": 4},
        "yaxis2": {"title": {"text": "gate"}, "range": ranges.gate, "tickvals": ranges.gate, "domain": [0, 0.19]},
        "showlegend": False,
    }
    return styled(go.Figure([likeness, path, _matches(alignment, ranges.strongest_match), *gates], layout), height=290)


def _matches(alignment: Alignment, strongest: float) -> go.Scatter:
    values = [match.value for match in alignment.matches]
    return go.Scatter(
        name="scored matches",
        x=[match.query_seconds for match in alignment.matches],
        y=[match.example_seconds for match in alignment.matches],
        customdata=values,
        mode="markers",
        marker={
            "size": [3 + 10 * (abs(value) / strongest) ** 0.5 for value in values],
            "color": MATCH_COLOUR,
            "opacity": 1,
            "line": {"color": "white", "width": 1},
        },
        hovertemplate=MOMENTS + "<br>adds %{customdata:.4f}<extra></extra>",
    )


def _gate(whose: str, seconds: np.ndarray, gate: np.ndarray, colour: str) -> go.Scatter:
    return go.Scatter(
        name=f"{whose} gate",
        x=seconds,
        y=gate,
        xaxis="x2",
        yaxis="y2",
        mode="lines",
        line={"color": colour, "width": 2},
        hovertemplate=whose + " gate at %{x:.2f} s: %{y:.2f}<extra></extra>",
    )
