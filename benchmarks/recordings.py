"""Recordings joined from a collection's clips, with the truth about what happens when."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from app.errors import InputError
from app.media.reader import open_footage
from app.media.source import Item, Source, Trim

WAYS = 5
SIZE = (320, 240)
FRAMES_PER_SECOND = 25


@dataclass(frozen=True)
class Task:
    support: list[Item]
    actions: list[Item]  # of the same classes, from other groups
    others: list[Item]  # of other classes


def draw_task(items: Sequence[Item], shots: int, rng: random.Random) -> Task:
    """Five classes. No action shares a group with an example of its class; both lists come shuffled."""
    members = defaultdict(list)
    for item in items:
        members[item.label].append(item)
    if len(members) <= WAYS:
        raise InputError(f"the collection needs more than {WAYS} classes, so that some are left to go between")
    classes = rng.sample(sorted(members), WAYS)
    support, actions = [], []
    for label in classes:
        group_of = {item: item.group or item.source.name for item in members[label]}
        groups = rng.sample(sorted(set(group_of.values())), len(set(group_of.values())))
        taught = groups[: min(shots, len(groups) - 1)]
        support += [rng.choice([item for item in members[label] if group_of[item] == group]) for group in taught]
        actions += [item for item in members[label] if group_of[item] not in taught]
    others = [item for item in items if item.label not in classes]
    return Task(support, rng.sample(actions, len(actions)), rng.sample(others, len(others)))


def pictures_of(source: Source, size: tuple[int, int] = SIZE, rate: int = FRAMES_PER_SECOND) -> Iterator[np.ndarray]:
    footage = open_footage(source)
    seconds = (np.arange(max(1, round(footage.duration_seconds * rate))) + 0.5) / rate
    for frame in footage.frames(footage.indices_at(seconds)):
        yield cv2.resize(frame.rgb(min(size)), size, interpolation=cv2.INTER_LINEAR)


def join(sources: Sequence[Source], path: Path, size: tuple[int, int] = SIZE) -> list[Trim]:
    """Write the clips one after another as H.264. Returns when each is on show."""
    trims, written = [], 0
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", Fraction(FRAMES_PER_SECOND), {"crf": "18", "preset": "veryfast"})
        stream.width, stream.height = size
        for source in sources:
            first = written
            for picture in pictures_of(source, size):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
                written += 1
            trims.append((first / FRAMES_PER_SECOND, written / FRAMES_PER_SECOND))
        container.mux(stream.encode(None))
    return trims
