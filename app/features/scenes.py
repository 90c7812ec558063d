"""Frames that do not belong: flashes, inserts and other shots, across which flow means nothing."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from app.features.flow import STEPS

THUMBNAIL = (16, 16)
ALIKE_CORRELATION = 0.6
ALIKE_DIFFERENCE = 0.1  # of the frames' brightness: for plain frames, whose correlation says nothing
MAIN_SHARE = 0.4  # with less than this in one scene, the camera is sweeping and every frame belongs


class Scene(NamedTuple):
    indices: np.ndarray  # of the largest set of frames that are joined by a chain of alike ones
    unbroken: bool  # every frame is like the one before it


def main_scene(greys: Mapping[int, np.ndarray]) -> Scene:
    indices = np.array(sorted(greys))
    small = [cv2.resize(greys[index], THUMBNAIL, interpolation=cv2.INTER_AREA).ravel() for index in indices]
    linked = alike(np.stack(small)).astype(np.float32)
    unbroken = bool(linked.diagonal(1).all())
    for _ in range(len(indices).bit_length()):
        linked = np.minimum(_products(linked), 1)
    scene = indices[linked[linked.sum(1).argmax()] > 0]
    return Scene(scene if len(scene) >= max(2, MAIN_SHARE * len(indices)) else indices, unbroken)


def alike(thumbnails: np.ndarray) -> np.ndarray:
    """(n, n) for (n, pixels): whether two frames could be from one shot."""
    level = thumbnails.mean(1, dtype=np.float32)
    pattern = thumbnails - level[:, None]
    products = _products(pattern) / thumbnails.shape[1]
    variance = products.diagonal()
    squared_difference = variance[:, None] + variance - 2 * products + np.square(level[:, None] - level)
    tolerance = ALIKE_DIFFERENCE * (level[:, None] + level) / 2 + 1
    return (products > ALIKE_CORRELATION * np.sqrt(variance[:, None] * variance)) | (squared_difference < tolerance**2)


def _products(rows: np.ndarray) -> np.ndarray:
    """rows @ rows.T without BLAS, whose threads would go on spinning long after so small a job."""
    return np.einsum("ik,jk->ij", rows, rows)


def steps_within(scene: np.ndarray) -> np.ndarray:
    """(STEPS, 2) pairs of neighbours in a scene, without those that straddle a long interruption."""
    pairs = np.stack([scene[:-1], scene[1:]], 1)
    gaps = np.diff(scene)
    pairs = pairs[gaps <= max(3, np.percentile(gaps, 25))]
    return pairs[np.linspace(0, len(pairs) - 1, STEPS).round().astype(int)]
