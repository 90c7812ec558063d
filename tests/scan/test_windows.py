"""Cuts and windows, which need no network."""

import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.features.shots import find_shots
from app.media.footage import ArrayFootage
from app.temporal.windows import SLACK, slide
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
@given(first=st.integers(15, 200), second=st.integers(15, 200), middle=st.sampled_from([1.0, 2.0, 2.83]))
def test_windows_cover_each_shot_and_never_cross_a_cut(first, second, middle):
    lengths = (middle / 1.41, middle, middle * 1.41)
    trims = [window.trim for window in slide(footage_of(moving_scene(first, SIZE) + other_scene(second)), lengths)]
    cut = first / FPS
    assert not any(start < cut - 1e-6 and cut + 1e-6 < end for start, end in trims)
    for second_on in (np.arange(first + second) + 0.5) / FPS:
        assert any(start <= second_on <= end for start, end in trims)
    assert max(end - start for start, end in trims) <= SLACK * lengths[-1] + 0.25


def test_a_shot_as_long_as_the_examples_is_taken_whole():
    trims = [window.trim for window in slide(footage_of(moving_scene(50, SIZE)), (1.41, 2.0, 2.83))]
    assert trims.count((0, 2.0)) == 1


def test_a_frame_that_stays_for_minutes_makes_few_windows():
    times = np.array([0, 0.04, 0.08, 600, 600.04])
    assert len(list(slide(ArrayFootage([scene(0.5, SIZE)] * 5, times, 600.08), (1.0, 2.0)))) < 20


def test_the_frames_held_do_not_grow_with_the_recording():
    held, most = weakref.WeakSet(), 0
    for window in slide(footage_of([scene(0.5, SIZE)] * 1500), (1.0, 2.0)):
        held.update(window.moments)
        most = max(most, len(held))
    assert most < 3 * FPS


def test_images_are_compared_with_single_frames():
    windows = list(slide(footage_of(moving_scene(50, SIZE)), ()))
    assert len(windows) == 4
    assert all(window.footage.duration_seconds == 0 for window in windows)
    assert (windows[0].trim[0], windows[-1].trim[1]) == (0, 2.0)
