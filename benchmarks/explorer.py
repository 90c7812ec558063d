"""Seconds for which the failure explorer's handlers work, once the examples are described and compared.

python -m benchmarks.explorer COLLECTION [--classes 20] [--examples 25]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

from app.bounds import LOCAL
from app.cli.common import add_model_options, options_of, scratch_folder
from app.collections.reading import read_collection
from app.loading import Settings
from app.media.source import Item, Source
from app.project.project import Project
from app.registry import ModelRegistry
from app.ui import explore
from app.ui.explore.fixes import open_item
from app.ui.explore.state import findings_of, key_of_item, view_of
from app.ui.files import Files
from app.ui.panels import Action
from app.ui.recognise.welcome import without_examples
from app.ui.visitor import Visitor

CROP = 0.15  # of each side, for every time round a class that has too few files


def chosen_items(items: Sequence[Item], classes: int, examples: int) -> list[Item]:
    """A class with too few files is filled up with crops of them."""
    chosen = []
    for label in list(dict.fromkeys(item.label for item in items))[:classes]:
        sources = [item.source for item in items if item.label == label]
        for number, source in enumerate(islice(cycle(sources), examples)):
            side = (1 - CROP) ** (number // len(sources))
            chosen.append(Item(Source(source.path, source.name, None, (0, 0, side, side) if side < 1 else None), label))
    return chosen


def redraw(visitor: Visitor, action: str | None = None, **fields: str) -> None:
    """What the server does for one click."""
    if action:
        {**explore.ACTIONS, "undo": lambda *_: visitor.project.undo()}[action](visitor, Action(fields))
    findings_view = view_of(visitor)
    explore.draw_summary(visitor, findings_view, None)
    list(explore.draw_view(visitor, findings_view))


def audit(visitor: Visitor) -> None:
    """What follows once the figures and the view have been sent."""
    explore.working_out(visitor, findings_of(visitor), "audits").wait()
    explore.draw_summary(visitor, view_of(visitor), None)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--classes", type=int, default=20)
    parser.add_argument("--examples", type=int, default=25, help="in each class")
    add_model_options(parser)
    args = parser.parse_args(argv)
    with scratch_folder() as scratch:
        registry = ModelRegistry(Settings().changed(**options_of(args)), hosted=False)
        visitor = Visitor(Project(scratch / "project", name="Timing"), Files(scratch / "visitor", LOCAL), registry)
        visitor.add(
            chosen_items(read_collection(args.collection, scratch).items, args.classes, args.examples),
            first=without_examples,
        )
        print(f"{len(visitor.examples.items)} examples of {len(visitor.lens().classes)} classes")

        def hardest() -> dict[str, str]:
            outcome = findings_of(visitor).study.hardest_first[0]
            return {"key": key_of_item(outcome.item), "value": outcome.rival}

        steps: dict[str, Callable[[], object]] = {
            "open the tab": lambda: redraw(visitor),
            "figures": lambda: redraw(visitor, "view", value="figures"),
            "map": lambda: redraw(visitor, "view", value="map"),
            "open an item": lambda: open_item(visitor, Action(hardest())),
            "audits": lambda: redraw(visitor, "view", value="audits"),
            "mistakes": lambda: redraw(visitor, "view", value="mistakes"),
            "relabel": lambda: redraw(visitor, "relabel", **hardest()),
            "remove": lambda: redraw(visitor, "remove", **hardest()),
            "undo": lambda: redraw(visitor, "undo"),
        }
        for title, step in steps.items():
            started = time.perf_counter()
            step()
            shown = time.perf_counter() - started
            audit(visitor)
            print(f"{title:14}{shown:6.2f} s; with the audits, {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
