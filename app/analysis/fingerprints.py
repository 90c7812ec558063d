"""Tiny pictures of files, for the audits that must not depend on the model that they audit."""

import functools
from collections.abc import Callable

import cv2
import numpy as np

from ..media.preview import thumbnail
from ..media.reader import open_footage
from ..media.source import Source
from ..progress import tracked

SIDE = 32
READ_SIDE = 128
MOMENTS = np.linspace(0.1, 0.9, 5)  # shares of a clip's length
OFFSETS_SECONDS = np.linspace(-0.1, 0.1, 7)  # a copy at another frame rate shows the same frame a little off
PICTURES_KEPT, MOVIES_KEPT = 2000, 500
COPY_DIFFERENCE = 0.5  # in any one spot, as a share of the picture's contrast
CONTRAST_FLOOR = 3.0  # levels: below this, there is only noise to compare
COPY_MOTION_CORRELATION = 0.9


def _middle_frame(source: Source) -> np.ndarray:
    return thumbnail(open_footage(source), READ_SIDE)


class Fingerprints:
    """Each is made once. `picture` gives a file's middle frame, from wherever that is cheapest."""

    def __init__(self, picture: Callable[[Source], np.ndarray] | None = None) -> None:
        self.picture = picture or functools.lru_cache(PICTURES_KEPT)(_middle_frame)
        self._stills: dict[Source, np.ndarray] = {}
        self._verdicts: dict[tuple[Source, Source], bool] = {}

    def still(self, source: Source) -> np.ndarray:
        """(SIDE, SIDE, 3) levels from 0 to 255."""
        if source not in self._stills:
            self._stills[source] = _sketch(self.picture(source))
        return self._stills[source]

    def cover(self, sources: set[Source]) -> None:
        """Make the stills that are missing, with progress, and forget all other files."""
        self._stills = {source: still for source, still in self._stills.items() if source in sources}
        self._verdicts = {pair: verdict for pair, verdict in self._verdicts.items() if sources.issuperset(pair)}
        if missing := sources - self._stills.keys():
            for source in tracked(missing, len(missing), "Looking at the pictures"):
                self.still(source)

    def same_images(self, one: Source, other: Source) -> bool:
        return bool(_worst_spot(self.still(one), self.still(other)) < COPY_DIFFERENCE)

    def same_clips(self, pairs: list[tuple[Source, Source]]) -> list[bool]:
        """Whether each pair is one clip. Only here are clips decoded, so ask about likely pairs alone."""
        if new := [pair for pair in pairs if pair not in self._verdicts]:
            movie = functools.lru_cache(MOVIES_KEPT)(_movie)
            for one, other in tracked(new, len(new), "Checking for copies"):
                self._verdicts[one, other] = _same_movies(movie(one), movie(other))
        return [self._verdicts[pair] for pair in pairs]


def _sketch(picture: np.ndarray) -> np.ndarray:
    """Blurred enough that resizing and compression leave no trace."""
    small = cv2.resize(picture.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 0.8)


def _movie(source: Source) -> np.ndarray:
    """(moments, offsets, SIDE, SIDE, 1) grey levels."""
    footage = open_footage(source)
    indices = footage.indices_at(MOMENTS[:, None] * footage.duration_seconds + OFFSETS_SECONDS)
    distinct, places = np.unique(indices, return_inverse=True)
    fingerprints = np.stack([_sketch(frame.rgb(READ_SIDE)) for frame in footage.frames(distinct.tolist())])
    return fingerprints.mean(-1, keepdims=True)[places.reshape(indices.shape)]


def _worst_spot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of (..., SIDE, SIDE, channels) pictures. Files from one fixed camera differ only where the subject is."""
    plane = (-3, -2)
    contrast = np.maximum(one.std(plane).mean(-1), other.std(plane).mean(-1)).clip(CONTRAST_FLOOR)
    difference = one - other
    return np.abs(difference - difference.mean(plane, keepdims=True)).mean(-1).max((-2, -1)) / contrast


def _same_movies(one: np.ndarray, other: np.ndarray) -> bool:
    """At most moments they share a frame; and what changes between those frames, however small, is alike."""
    spots = _worst_spot(one[:, :, None], other[:, None]).reshape(len(one), -1)
    if np.median(spots.min(1)) > COPY_DIFFERENCE:
        return False
    offsets = np.divmod(spots.argmin(1), len(OFFSETS_SECONDS))
    matched = (movie[np.arange(len(movie)), chosen] for movie, chosen in zip((one, other), offsets, strict=True))
    ours, theirs = ((frames - frames.mean(0)).ravel() for frames in matched)
    changes = np.abs(ours).max(), np.abs(theirs).max()
    if max(changes) < CONTRAST_FLOOR:
        return True
    return bool(min(changes) > 0 and np.corrcoef(ours, theirs)[0, 1] > COPY_MOTION_CORRELATION)
