"""Labelled files with their contents, for a pickle that is opened on another machine."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..media.scratch import Scratch
from ..media.source import Item


class PackedFiles(NamedTuple):
    items: list[Item]
    contents: dict[Path, bytes]  # without any file that has gone: predicting needs only its features


def pack_files(items: list[Item]) -> PackedFiles:
    contents = {}
    for path in dict.fromkeys(item.source.path for item in items):
        with suppress(FileNotFoundError):
            contents[path] = path.read_bytes()
    return PackedFiles(items, contents)


def unpack_files(packed: PackedFiles) -> list[Item]:
    scratch = Scratch()
    scratch.folder.mkdir(parents=True)
    places = {path: scratch.folder / str(number) for number, path in enumerate(packed.contents)}
    for path, content in packed.contents.items():
        places[path].write_bytes(content)
    return [
        replace(item, source=replace(item.source, path=places.get(item.source.path, item.source.path), owner=scratch))
        for item in packed.items
    ]
