"""The failure explorer's line plots."""

import math
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from ..analysis.growth import Point
from ..analysis.inspections import Inspected, OperatingPoint
from ..analysis.scores import Bin
from ..analysis.sweeps import WRONG_LABELS, Sweep
from .style import CLEAR, EXAMPLE_COLOUR, MATCH_COLOUR, QUERY_COLOUR, TEXT_COLOUR, plain, styled

HEIGHT = 270
SHARE_AXIS = {"range": [-0.03, 1.04], "tickformat": ".0%"}
LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
LABEL_CHARACTERS = 24
DOTTED = {"color": TEXT_COLOUR, "dash": "dot"}
DOTS_ALONE = {"orientation": "h", "boxpoints": "all", "pointpos": 0, "jitter": 0.7, "fillcolor": CLEAR} | {
    "line": {"width": 0},
    "hoveron": "points",
    "hovertemplate": "%{text}: %{x:.3f}<extra></extra>",
}


def growth_figure(points: Sequence[Point]) -> go.Figure:
    shots = [point.at for point in points]
    return _accuracy_figure(points, {"title": "examples a class", "type": "log", "tickvals": shots})


def sweep_figure(sweep: Sweep) -> go.Figure:
    title = "examples with a wrong label" if sweep.name == WRONG_LABELS else "strength"
    ticks = [point.at for point in sweep.points]
    return _accuracy_figure(sweep.points, {"title": title, "tickformat": ".0%", "tickvals": ticks})


def _accuracy_figure(points: Sequence[Point], axis: dict[str, object]) -> go.Figure:
    at = [point.at for point in points]
    lines = [
        _line("This model", at, [point.accuracy for point in points], color=QUERY_COLOUR, width=3),
        _line("Plain prototypes", at, [point.prototypes for point in points], color=TEXT_COLOUR, dash="dot"),
    ]
    return _figure(lines, axis, "accuracy")


def reliability_figure(bins: Sequence[Bin]) -> go.Figure:
    ideal = go.Scatter(x=[0, 1], y=[0, 1], mode="lines", name="Ideal", line=DOTTED)
    shares = [held.accuracy for held in bins]
    seen = _line("This model", [held.probability for held in bins], [s.value for s in shares], color=QUERY_COLOUR)
    seen.update(
        error_y={
            "array": [share.high - share.value for share in shares],
            "arrayminus": [share.value - share.low for share in shares],
            "thickness": 1,
        },
        customdata=[held.items for held in bins],
        hovertemplate="%{customdata} answers at about %{x:.0%}: %{y:.0%} right<extra></extra>",
    )
    return _figure([seen, ideal], {"title": "probability given", **SHARE_AXIS}, "share that is right")


def stress_figure(
    probabilities: Mapping[float, Mapping[str, float]], colours: Mapping[str, str], chosen: float
) -> go.Figure:
    """Probability against strength, for each class in `colours`, with the `chosen` strength marked."""
    strengths = sorted(probabilities)
    lines = [
        _line(plain(label[:LABEL_CHARACTERS]), strengths, [probabilities[s][label] for s in strengths], color=colour)
        for label, colour in colours.items()
    ]
    figure = _figure(lines, {"title": "strength", **SHARE_AXIS}, "probability")
    return figure.add_vline(chosen, line=DOTTED)


def roc_figure(points: Sequence[OperatingPoint], present: OperatingPoint) -> go.Figure:
    def trace(name: str, shown: Sequence[OperatingPoint], **look: object) -> go.Scatter:
        x, y, limits = zip(*((point.false_alarms, point.caught, point.limit) for point in shown), strict=True)
        hover = "limit %{customdata:.3f}: %{y:.0%} caught, %{x:.0%} false alarms<extra></extra>"
        return go.Scatter(x=x, y=y, name=name, customdata=limits, hovertemplate=hover, **look)

    lines = [
        trace("Any limit", points, mode="lines", line={"color": QUERY_COLOUR, "width": 3}),
        trace("The present limit", [present], mode="markers", marker={"color": MATCH_COLOUR, "size": 11}),
    ]
    return _figure(lines, {"title": "false alarms", **SHARE_AXIS}, "defects caught")


def scores_figure(outcomes: Sequence[Inspected], limit: float) -> go.Figure:
    """A row of dots for each label."""
    rows = [
        go.Box(
            x=[outcome.found.score for outcome in own],
            y=[plain(outcome.item.label[:LABEL_CHARACTERS]) for outcome in own],
            text=[plain(outcome.item.name) for outcome in own],
            marker={"color": colour, "opacity": 0.8},
            **DOTS_ALONE,
        )
        for is_good, colour in ((True, EXAMPLE_COLOUR), (False, MATCH_COLOUR))
        if (own := [outcome for outcome in outcomes if outcome.is_good == is_good])
    ]
    axes = {"xaxis": {"title": "score", "rangemode": "tozero"}, "yaxis": {"type": "category", "autorange": "reversed"}}
    figure = styled(go.Figure(rows, axes | {"showlegend": False}), height=HEIGHT)
    return figure.add_vline(limit, line=DOTTED) if math.isfinite(limit) else figure


def _line(name: str, x: Sequence[float], y: Sequence[float], **line: object) -> go.Scatter:
    return go.Scatter(x=x, y=y, name=name, mode="lines+markers", line=line, hovertemplate="%{y:.1%}")


def _figure(lines: list[go.Scatter], x_axis: Mapping[str, object], y_title: str) -> go.Figure:
    layout = {"xaxis": x_axis, "yaxis": {"title": y_title, **SHARE_AXIS}, "legend": LEGEND, "showlegend": True}
    return styled(go.Figure(lines, layout), height=HEIGHT)
