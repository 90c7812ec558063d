"""Tiny pictures of files, for the audits that must not depend on the model that they audit."""

from collections.abc import Callable

import cv2
import numpy as np

from app.analysis.study import Track
from app.media.preview import thumbnail
from app.media.reader import open_footage
from app.media.source import Source

SIDE = 32
READ_SIDE = 128
MOVIE_FRAMES = 12


def middle_frame(source: Source) -> np.ndarray:
    return thumbnail(open_footage(source), READ_SIDE)


def _sketch(picture: np.ndarray) -> np.ndarray:
    """Blurred enough that resizing and compression leave no trace."""
    small = cv2.resize(picture.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 0.8)


class Sketches:
    """Each is made once. `picture` gives a file's middle frame, from wherever that is cheapest."""

    def __init__(self, picture: Callable[[Source], np.ndarray] = middle_frame) -> None:
        self._picture = picture
        self._stills: dict[Source, np.ndarray] = {}
        self._movies: dict[Source, np.ndarray] = {}

    def still(self, source: Source) -> np.ndarray:
        """(SIDE, SIDE, 3) levels from 0 to 255."""
        if source not in self._stills:
            self._stills[source] = _sketch(self._picture(source))
        return self._stills[source]

    def movie(self, source: Source) -> np.ndarray:
        """(MOVIE_FRAMES, SIDE, SIDE) grey levels, from equal stretches of a clip."""
        if source not in self._movies:
            footage = open_footage(source)
            frames = footage.frames(footage.spread(MOVIE_FRAMES))
            self._movies[source] = np.stack([_sketch(frame.rgb(READ_SIDE)).mean(2) for frame in frames])
        return self._movies[source]

    def cover(self, sources: set[Source], track: Track) -> None:
        """Make the stills that are missing, with progress, and forget the sketches of all other files."""
        self._stills, self._movies = (
            {source: kept[source] for source in sources & kept.keys()} for kept in (self._stills, self._movies)
        )
        if missing := sources - self._stills.keys():
            for source in track(missing, len(missing), "Looking at the pictures"):
                self.still(source)
