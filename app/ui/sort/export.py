"""The piles as downloads."""

from ...errors import InputError
from ...media.names import natural_order
from ...progress import tracked
from ...sorting import Filed, SortedFolders, write_table, write_zip
from ..page import ActionHandler, Download
from ..panels import Action
from ..visitor import Visitor
from .piles import Tile, tiles_of
from .state import READING, arranging


def export_table(visitor: Visitor, action: Action) -> Download:
    tiles = [tile for tile in _sorted(visitor) if tile.answer]
    answers = [tile.answer.named(tile.entry.source.name) for tile in tiles if tile.answer]
    path = visitor.files.download("sorted.csv")
    write_table(path, answers, [tile.verdict for tile in tiles])
    return Download(path)


def export_zip(visitor: Visitor, action: Action) -> Download:
    files = [Filed(tile.entry.source, tile.verdict, by_person=bool(tile.label)) for tile in _sorted(visitor)]
    visitor.files.check_room(sum(file.source.path.stat().st_size for file in files))
    path, folders = visitor.files.download("sorted.zip"), SortedFolders(visitor.examples.classes)
    write_zip(path, folders, tracked(files, len(files), "Packing"), with_table=True)
    return Download(path)


def _sorted(visitor: Visitor) -> list[Tile]:
    """All of the files, as the latest examples sort them."""
    if job := arranging(visitor):
        visitor.wait_for(job)
    reading, tiles = visitor.jobs.get(READING), tiles_of(visitor)
    if not (reading and reading.succeeded and tiles and all(tile.verdict for tile in tiles)):
        raise InputError("Some of the files have not been sorted yet.")
    return sorted(tiles, key=lambda tile: natural_order(tile.entry.source.name))


ACTIONS: dict[str, ActionHandler] = {"table": export_table, "zip": export_zip}
