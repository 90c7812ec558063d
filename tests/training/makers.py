"""Small labelled collections, and the words that train on them quickly."""

import json
import os
from pathlib import Path

import cv2
import numpy as np

from app import cli
from tests.support.media import write_clip, write_image

ROOT = Path(__file__).parents[2]
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
BRIEF = ["--validate-every", "10", "--validation-episodes", "10", "--test-episodes", "20", "--device", "cpu"]
SMALL_SAML = ["--side", "40", "--grid", "3", "--queries", "2", *BRIEF]
SMALL_MANTA = ["--backbone", "dinov2-s", "--side", "42", "--frames", "4", "--width", "16", "--queries", "2", *BRIEF]


def glyph(kind, variant, side=48):
    """One class's strokes, in an unsteady hand."""
    points = np.random.default_rng(kind).uniform(0.1, 0.9, (5, 2))
    points += np.random.default_rng([kind, variant]).normal(0, 0.015, points.shape)
    page = np.full((side, side, 3), 255, np.uint8)
    return cv2.polylines(page, [(points * side).astype(np.int32)], False, (0, 0, 0), 3)


def write_glyphs(folder, classes, files):
    for kind in range(classes):
        for variant in range(files):
            write_image(folder / f"glyph {kind}" / f"{variant}.png", glyph(kind, variant))
    return folder


def write_sliding_glyphs(folder, classes, files):
    for kind in range(classes):
        for variant in range(files):
            frames = [np.roll(glyph(kind, variant), 2 * step, axis=kind % 2) for step in range(6)]
            write_clip(folder / f"slide {kind}" / f"{variant}.mp4", frames)
    return folder


def train(kind, folder, *words):
    """Run the command, and return what it recorded."""
    cli.main(["train", kind, *map(str, words), "-o", str(folder)])
    return json.loads((folder / "results.json").read_bytes())


def environment(**changes):
    return os.environ | ONE_THREAD | {name: str(value) for name, value in changes.items()}
