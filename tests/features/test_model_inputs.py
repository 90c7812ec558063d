import numpy as np
import pytest

from app.features.model_inputs import model_inputs
from tests.support.motion import ball, conveyor, footage_of, texture


def movement(frames, fps=25):
    return model_inputs(footage_of(frames, fps)).movement


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("noise", [0, 4])
def test_an_object_on_a_plain_background_is_not_taken_for_the_camera(direction, noise):
    found = movement(ball(4 * direction, noise=noise))
    assert found.flow[:, 0].mean() * direction > 0.1
    assert np.abs(found.pace[1:]).max() < 0.1
    assert (np.diff(found.subject.windows[:, 0]) * direction > 0).all()


@pytest.mark.parametrize("direction", [1, -1])
def test_a_subject_that_fills_the_frame_keeps_its_motion(direction):
    assert movement(conveyor(3 * direction)).flow[:, 0].mean() * direction > 0.5


def test_speed_is_counted_in_seconds_not_frames():
    usual, doubled_rate, slow = movement(ball(4)), movement(ball(2, count=60), fps=50), movement(ball(1))
    assert doubled_rate.pace[0] == pytest.approx(usual.pace[0], abs=0.15)
    assert usual.pace[0] - slow.pace[0] == pytest.approx(np.log(4), abs=0.4)


def test_a_frozen_clip_is_a_still_and_a_flat_one_is_blank():
    frozen, flat = (
        model_inputs(footage_of([picture] * 10)) for picture in (texture(0), np.full((90, 120, 3), 77, np.uint8))
    )
    assert (frozen.movement, frozen.blank, frozen.duration_seconds) == (None, False, 0.4)
    assert flat.blank


def test_a_fade_in_does_not_wash_the_clip_out():
    faded = [(frame * min(1, step / 8)).astype(np.uint8) for step, frame in enumerate(ball(4))]
    assert np.median(model_inputs(footage_of(faded)).picture.pixels) == 200


def test_frames_from_other_shots_are_passed_over():
    frames = ball(8, count=16)
    strangers = [0, 3, 4, 7, 8, 11, 14, 15]
    found = movement([texture(step) if step in strangers else frame for step, frame in enumerate(frames)])
    assert found.flow[:, 0].mean() > 0.1
    assert not set((found.subject.seconds * 25).round().astype(int)) & set(strangers)


@pytest.mark.parametrize("shape", [(2, 2), (4, 300), (300, 4)])
@pytest.mark.parametrize("count", [2, 3, 40])
def test_any_shape_and_length_can_be_glimpsed(shape, count):
    frames = list(np.random.default_rng(0).integers(0, 256, (count, *shape, 3), np.uint8))
    found = model_inputs(footage_of(frames))
    assert found.picture.pixels.shape[0] == 1
    assert found.movement is None or np.isfinite(found.movement.flow).all()
