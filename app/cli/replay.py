"""`replay EPISODES.jsonl`: answer many small tasks over the same files."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..media.source import Item, Source
from ..recognition.method import Example
from ..temporal.answers import Answerer
from .common import add_model_options, compare_ahead, progress, recogniser_for

FORM = '{"support": {"class": ["file", ...]}, "queries": ["file", ...]}'


@dataclass(frozen=True)
class Episode:
    support: dict[str, list[str]]
    queries: list[str]

    @property
    def examples(self) -> list[str]:
        return [file for files in self.support.values() for file in files]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("episodes", type=Path, help=f"one episode a line, with paths relative to this file: {FORM}")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    episodes = read_episodes(args.episodes)
    recogniser = recogniser_for(args)
    sources = {file: Source(args.episodes.parent / file, file) for e in episodes for file in e.examples + e.queries}
    described = {}
    results = progress(recogniser.describer.describe(sources.values()), len(sources), "files")
    for file, result in zip(sources, results, strict=True):
        if isinstance(result, InputError):
            raise result
        described[file] = result
    compare_ahead(
        recogniser, (([described[f] for f in e.examples], [described[f] for f in e.queries]) for e in episodes)
    )
    answerer = Answerer(recogniser.describer, remember=None)
    for episode in progress(episodes, len(episodes), "episodes"):
        labelled = [(file, label) for label, files in episode.support.items() for file in files]
        classifier = recogniser.fit([Example(Item(sources[file], label), described[file]) for file, label in labelled])
        answers = answerer.answer(classifier, [(sources[file], described[file]) for file in episode.queries])
        print(json.dumps([answer.to_json() for answer in answers]))


def read_episodes(path: Path) -> list[Episode]:
    episodes = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if line.strip():
            try:
                episodes.append(_episode(json.loads(line)))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    return episodes


def _episode(data: object) -> Episode:
    match data:
        case {"support": dict(support), "queries": queries} if support and all(
            isinstance(files, list) and all(isinstance(file, str) for file in files)
            for files in (*support.values(), queries)
        ):
            if empty := [label for label, files in support.items() if not files]:
                raise ValueError(f"the class “{empty[0]}” has no files")
            return Episode(support, queries)
    raise ValueError(f"an episode has the form {FORM}")
