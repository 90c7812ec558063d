"""A run's curves, as a table and as a page that opens offline."""

import csv
import io
from pathlib import Path

from plotly.subplots import make_subplots

from ...media.atomic import atomic_write

TABLE_FILE, PAGE_FILE = "curves.csv", "curves.html"
PANELS = {"training loss": "Training loss", "validation": "Validation accuracy (%)", "DTW": "DTW score within a class"}


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())


def write_curves(folder: Path, history: list[dict[str, float]]) -> None:
    columns = {name: [round(row[name], 4) for row in history] for name in history[0]}
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    write_text(folder / TABLE_FILE, table.getvalue())
    write_text(folder / PAGE_FILE, _page(columns))


def _page(columns: dict[str, list[float]]) -> str:
    panels = {title: names for start, title in PANELS.items() if (names := [n for n in columns if n.startswith(start)])}
    figure = make_subplots(len(panels), 1, shared_xaxes=True, subplot_titles=list(panels), x_title="episode")
    for row, names in enumerate(panels.values(), 1):
        for name in names:
            figure.add_scatter(x=columns["episode"], y=columns[name], name=name, row=row, col=1)
    return figure.to_html(config={"displaylogo": False})
