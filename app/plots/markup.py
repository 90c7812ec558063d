"""HTML from templates that escape every value, and the styles and scripts that it needs."""

import html
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import plotly
import plotly.graph_objects as go
from markupsafe import Markup

HERE = Path(__file__).parent
STYLES = [HERE / "static" / f"{name}.css" for name in ("base", "evidence", "findings", "inspection")]
FIGURES_SCRIPT = HERE / "static" / "figures.js"
PLOTLY_SCRIPT = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def figure_html(figure: go.Figure) -> Markup:
    """A place for a figure, which figures.js draws. Templates have this as the filter `figure`."""
    place = Markup('<div class="figure" style="height: {}px" data-figure="{}"></div>')
    return place.format(figure.layout.height or 320, figure.to_json())


def percent(share: float) -> str:
    """Rounded, but never to a certainty that the figure does not have. Templates have this as a filter."""
    return ">99%" if 0.995 <= share < 1 else "<1%" if 0 < share < 0.005 else f"{share:.0%}"


class Templates:
    """The templates in these folders, and those of the plots."""

    def __init__(self, *folders: Path) -> None:
        self.environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader([*folders, HERE / "templates"]),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.environment.filters |= {"figure": figure_html, "percent": percent}

    def render(self, template: str, /, **values: Any) -> Markup:
        return Markup(self.environment.get_template(template).render(values))


render = Templates().render


def inline(styles: Iterable[Path], scripts: Iterable[Path]) -> Markup:
    """The app's own CSS and JavaScript files, as elements of a document's head."""
    css, js = ("\n".join(path.read_text(encoding="utf-8") for path in paths) for paths in (styles, scripts))
    return Markup(f"<style>{css}</style><script>{js}</script>")


def offline_page(title: str, body: Markup) -> str:
    """A whole HTML document that needs no other file and no network."""
    return str(render("offline.html", title=title, body=body, head=inline(STYLES, [PLOTLY_SCRIPT, FIGURES_SCRIPT])))


def notebook_frame(page: str) -> str:
    """A whole document in a frame of its own, so that its styles and the notebook's stay apart."""
    frame = '<iframe sandbox="allow-scripts" style="width: 100%; height: 900px; border: 0" srcdoc="{}"></iframe>'
    return frame.format(html.escape(page))
