import numpy as np
import pytest

from app.analysis.disturbances import DISTURBANCES
from app.analysis.sweeps import sweep, sweeps_for
from app.errors import InputError
from app.media.footage import ArrayFootage
from tests.support.media import difference, moving_scene
from tests.support.studies import described, study_of
from tests.support.worked import action, items, leaf

FRAMES = moving_scene(80, (80, 60))
CLIP = ArrayFootage(FRAMES, np.arange(80) / 40, 2.0)


def disturbed(name, strength, indices=range(80), footage=CLIP):
    return np.stack([frame.rgb(1000) for frame in DISTURBANCES[name].apply(footage, strength).frames(indices)])


@pytest.mark.parametrize("name", DISTURBANCES)
def test_each_grows_from_nothing_and_spares_the_original(name):
    changes = [difference(disturbed(name, strength), FRAMES) for strength in (0, 0.3, 1)]
    assert changes[0] == 0 < changes[1] and (changes[1] < changes[2] or not DISTURBANCES[name].gradual)
    assert difference(FRAMES, moving_scene(80, (80, 60))) == 0


@pytest.mark.parametrize("name", DISTURBANCES)
def test_the_preview_shows_the_frames_that_the_model_sees(name):
    assert np.array_equal(disturbed(name, 0.6, [3, 3, 70]), disturbed(name, 0.6)[[3, 3, 70]])


@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_single_pixel_can_be_disturbed(name):
    assert disturbed(name, 1, [0], ArrayFootage.still(np.zeros((1, 1, 3), np.uint8))).shape == (1, 1, 1, 3)


def test_order_changes_keep_every_frame():
    assert np.array_equal(disturbed("reverse", 1), FRAMES[::-1])
    assert sorted(frame.tobytes() for frame in disturbed("shuffle", 1)) == sorted(frame.tobytes() for frame in FRAMES)


def test_mirroring_turns_left_into_right():
    walks = [described(items(action("walk left", n), action("walk right", n))) for n in (1, 2)]
    points = sweep(study_of(*walks), "mirror").points
    assert [(point.at, point.accuracy) for point in points] == [(0, 1), (1, 0)]


def test_images_are_not_offered_what_needs_a_clip():
    study = study_of(described(items(leaf("oak"), leaf("oak", 2), leaf("maple"))))
    assert "noise" in sweeps_for(study) and "shuffle" not in sweeps_for(study)
    with pytest.raises(InputError, match="needs clips"):
        sweep(study, "shuffle")
