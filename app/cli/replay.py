"""`replay EPISODES.jsonl`: answer many small tasks over the same files."""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..collections.given import source_of
from ..errors import InputError
from ..lens import Lens
from ..media.source import Item, Source
from .common import add_model_options, options_of

FORM = '{"support": {"class": ["file", ...]}, "queries": ["file", ...]}'

Task = tuple[list[Item], list[Source]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("episodes", type=Path, help=f"one episode a line, with paths relative to this file: {FORM}")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    episodes = read_episodes(args.episodes)
    for answers in Lens(**options_of(args)).replay(episodes):
        print(json.dumps([answer.to_json() for answer in answers]))


def read_episodes(path: Path) -> list[Task]:
    @cache  # so that a folder of frames is packed once
    def source(file: str) -> Source:
        return replace(source_of(path.parent / file, "clip"), name=file)

    episodes = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if line.strip():
            try:
                episodes.append(_task(json.loads(line), source))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    return episodes


def _task(data: object, source: Callable[[str], Source]) -> Task:
    match data:
        case {"support": dict(support), "queries": queries} if support and all(
            isinstance(files, list) and all(isinstance(file, str) for file in files)
            for files in (*support.values(), queries)
        ):
            if empty := [label for label, files in support.items() if not files]:
                raise ValueError(f"the class “{empty[0]}” has no files")
            items = [Item(source(file), label) for label, files in support.items() for file in files]
            return items, list(map(source, queries))
    raise ValueError(f"an episode has the form {FORM}")
