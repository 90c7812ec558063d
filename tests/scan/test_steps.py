"""Cuts and steps, which need no network."""

import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.features.pieces import PIECE_STEPS, STEP_SECONDS, piece_inputs, pieces_of
from app.features.shots import find_shots
from app.media.footage import ArrayFootage
from tests.support.media import moving_scene, scene

FPS = 25
SIZE = (64, 48)


def footage_of(frames, fps=FPS):
    return ArrayFootage(frames, np.arange(len(frames)) / fps, len(frames) / fps)


def other_scene(count):
    return [255 - frame[::-1] for frame in moving_scene(count, SIZE)]


def test_a_cut_is_found_at_its_frame():
    shots = find_shots(footage_of(moving_scene(30, SIZE) + other_scene(20) + moving_scene(25, SIZE)))
    assert np.allclose(shots, [(0, 1.2), (1.2, 2.0), (2.0, 3.0)])


def test_a_jump_within_one_scene_is_a_cut():
    assert len(find_shots(footage_of(moving_scene(40, SIZE) * 2))) == 2


@pytest.mark.parametrize(
    "frames",
    [
        pytest.param(
            moving_scene(20, SIZE) + [np.full((48, 64, 3), 255, np.uint8)] + [scene(1, SIZE)] * 20, id="flash"
        ),
        pytest.param([frame for frame in moving_scene(4, SIZE) for _ in range(6)], id="repeated frames"),
        pytest.param([np.roll(scene(0.5, SIZE), 5 * step, 1) for step in range(40)], id="fast pan"),
        pytest.param([(scene(0.5, SIZE) * (step / 40)).astype(np.uint8) for step in range(40)], id="fade"),
        pytest.param([scene(0.5, SIZE)] * 2, id="two frames"),
    ],
)
def test_these_are_not_cuts(frames):
    assert len(find_shots(footage_of(frames))) == 1


@settings(max_examples=25, deadline=None, derandomize=True)
@given(first=st.integers(15, 200), second=st.integers(15, 200), fps=st.sampled_from([2, 12, 25, 30]))
def test_steps_tile_the_recording_and_start_anew_at_a_cut(first, second, fps):
    pieces = list(pieces_of(footage_of(moving_scene(first, SIZE) + other_scene(second), fps)))
    steps = [step for piece in pieces for step in piece]
    edges = [0, *(step.end_seconds for step in steps)]
    assert [step.start_seconds for step in steps] == edges[:-1] and edges[-1] == (first + second) / fps
    assert [step.start_seconds for step in steps if step.opens_shot] == [0, first / fps]
    assert np.diff(edges).max() < 1.5 * STEP_SECONDS + 1.01 / fps
    assert all(len(piece) < 1.5 * PIECE_STEPS and not any(s.opens_shot for s in piece[1:]) for piece in pieces)


def test_a_frame_that_stays_for_minutes_makes_few_steps():
    times = np.array([0, 0.04, 0.08, 600, 600.04])
    (piece,) = pieces_of(ArrayFootage([scene(0.5, SIZE)] * 5, times, 600.08))
    assert len(piece) <= 3 and piece[-1].end_seconds == 600.08


def test_the_steps_held_do_not_grow_with_the_recording():
    held, most = [], 0
    for piece in pieces_of(footage_of([scene(0.5, SIZE)] * 1500)):
        held += map(weakref.ref, piece)
        most = max(most, sum(step() is not None for step in held))
    assert most < 2 * PIECE_STEPS


def test_an_image_is_one_step_in_which_nothing_moves():
    (piece,) = pieces_of(ArrayFootage.still(scene()))
    inputs = piece_inputs(piece)
    assert len(inputs.pictures) == 1 and not inputs.velocity.any()
