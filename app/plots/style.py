"""One look for every figure, readable on a light page and on a dark one."""

import html

import plotly.graph_objects as go

QUERY_COLOUR = "#6d6af0"
EXAMPLE_COLOUR = "#12a594"
MATCH_COLOUR = "#ff7a2f"
TEXT_COLOUR = "#7d8597"
GRID_COLOUR = "rgba(125, 133, 151, 0.22)"
CLEAR = "rgba(0, 0, 0, 0)"
LIKENESS_SCALE = ["#141238", "#2f2f86", "#2f6fb4", "#3fb6b8", "#e6f7d4"]  # from unlike to alike
CLASS_COLOURS = [
    *("#6d6af0", "#12a594", "#f08c1a", "#e5488a", "#2f9be8"),
    *("#7fb321", "#a85fe0", "#e5533d", "#b08950", "#5f8296"),
]


def class_colour(index: int) -> str:
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def plain(text: str) -> str:
    """A person's text for a Plotly label, which would otherwise render tags, links and `%{...}` fields."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def styled(figure: go.Figure, *, height: int) -> go.Figure:
    """Give a figure the shared look. Anything that its layout already sets is kept."""
    axis = {"gridcolor": GRID_COLOUR, "zeroline": False, "automargin": True, "title": {"standoff": 6}}
    figure.layout.height = height
    figure.layout.template = {
        "layout": {
            "font": {"family": "IBM Plex Sans, system-ui, sans-serif", "size": 11, "color": TEXT_COLOUR},
            "paper_bgcolor": CLEAR,
            "plot_bgcolor": CLEAR,
            "colorway": CLASS_COLOURS,
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "dragmode": False,  # so that a finger on a figure still scrolls the page
            "hovermode": "closest",
            "xaxis": axis,
            "yaxis": axis,
        }
    }
    return figure
