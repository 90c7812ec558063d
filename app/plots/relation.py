"""SAML's relation matrix."""

import numpy as np
import plotly.graph_objects as go

from .style import LIKENESS_SCALE, MATCH_COLOUR, styled


def relation_figure(relation: np.ndarray) -> go.Figure:
    """Every (query region, example region) pair, with each query region's best partner marked."""
    matrix = go.Heatmap(
        z=relation.T.astype(np.float32),
        colorscale=LIKENESS_SCALE,
        colorbar={"thickness": 8, "outlinewidth": 0, "xpad": 4, "ypad": 0},
        hovertemplate="query region %{x}, example region %{y}: %{z:.2f}<extra></extra>",
    )
    partners = go.Scatter(
        y=relation.argmax(1), mode="markers", marker={"color": MATCH_COLOUR, "size": 4}, hoverinfo="skip"
    )
    across, up = ([-0.5, count - 0.5] for count in relation.shape)
    layout = {
        "xaxis": {"title": {"text": "query region"}, "range": across, "showgrid": False},
        "yaxis": {"title": {"text": "example region"}, "range": up, "showgrid": False},
        "showlegend": False,
    }
    return styled(go.Figure([matrix, partners], layout), height=300)
