"""The cases that people try first, under default settings."""

import itertools

import numpy as np
import pytest

from assets.blades import TREES
from assets.clips import render_action
from tests.support.media import read_all
from tests.support.motion import ball, conveyor, texture
from tests.support.teaching import ask, describe, teach
from tests.support.worked import action, leaf

BLANK = np.full((120, 160, 3), 255, np.uint8)


def panned(path):
    """A clip of a picture, from a hand-held camera."""
    (picture,) = read_all(path)
    return [np.ascontiguousarray(picture[step : step + 360, step : step + 360]) for step in range(12)]


def test_two_classes_of_one_example(recogniser):
    classifier = teach(recogniser, {"ginkgo": [leaf("ginkgo")], "maple": [leaf("maple")]})
    for label in classifier.classes:
        answer = ask(recogniser, classifier, leaf(label, 2))
        assert (answer.label, answer.unknown) == (label, False)


def test_a_query_that_is_an_example_gets_its_class(recogniser):
    classifier = teach(recogniser, {label: [action(label)] for label in ("wave", "squat", "walk left")})
    for label, answer in zip(classifier.classes, classifier.predict(classifier.support), strict=True):
        assert (answer.label, answer.unknown) == (label, False)
        assert answer.probability > 0.9


def test_identical_classes_are_a_toss_up(recogniser):
    classifier = teach(recogniser, {"a": [leaf("oak")], "b": [leaf("oak")]})
    for query in (leaf("oak"), leaf("maple")):
        assert ask(recogniser, classifier, query).probability == pytest.approx(0.5, abs=0.01)
    assert not ask(recogniser, classifier, leaf("oak")).unknown


@pytest.mark.parametrize("make", [ball, conveyor])
def test_left_against_right(recogniser, make):
    classifier = teach(recogniser, {"left": [make(-4)], "right": [make(4)]})
    other = {"radius": 14, "height": 60, "colour": (30, 60, 190), "noise": 2} if make is ball else {"seed": 1}
    assert [ask(recogniser, classifier, make(speed, **other)).label for speed in (-3, 3)] == ["left", "right"]


def test_walking_left_against_right_in_other_scenes(recogniser):
    classifier = teach(recogniser, {label: [action(label)] for label in ("walk left", "walk right")})
    for label in classifier.classes:
        assert [ask(recogniser, classifier, action(label, number)).label for number in (2, 3)] == [label, label]


def test_slow_against_fast(recogniser):
    classifier = teach(recogniser, {"slow": [ball(1)], "fast": [ball(5)]})
    assert [ask(recogniser, classifier, ball(speed, radius=24)).label for speed in (1.3, 4)] == ["slow", "fast"]


def test_keeping_still_can_be_a_class(recogniser):
    classifier = teach(recogniser, {"parked": [ball(0)], "left": [ball(-4)], "right": [ball(4)]})
    answers = [ask(recogniser, classifier, ball(speed, radius=24)).label for speed in (0, -3, 3)]
    assert answers == ["parked", "left", "right"]


def test_a_frozen_clip_is_answered_as_its_picture_is(recogniser):
    classifier = teach(recogniser, {label: [action(label)] for label in ("wave", "squat")})
    picture = render_action("squat", 5)[20]
    assert ask(recogniser, classifier, [picture] * 12).probabilities == pytest.approx(
        ask(recogniser, classifier, picture).probabilities, abs=1e-4
    )
    assert "Nothing moves" in classifier.explain(describe(recogniser, [picture] * 12), "wave", "squat").notes[0]


@pytest.mark.parametrize("example", [leaf("oak"), action("wave")])
def test_a_blank_picture_is_none_of_these(recogniser, example):
    answer = ask(recogniser, teach(recogniser, {"a": [example], "b": [leaf("maple")]}), BLANK)
    assert (answer.unknown, answer.probability) == (True, 0.5)


def test_an_unrelated_picture_is_none_of_these(recogniser):
    classifier = teach(recogniser, {label: [leaf(label, n) for n in (1, 2, 3)] for label in ("oak", "maple")})
    assert ask(recogniser, classifier, texture(0)).unknown


def test_images_and_clips_meet_on_appearance_and_say_so(recogniser):
    labels = ("ginkgo", "maple")
    stills = teach(recogniser, {label: [leaf(label)] for label in labels})
    clips = teach(recogniser, {label: [panned(leaf(label))] for label in labels})
    mixed = teach(recogniser, {label: [leaf(label), panned(leaf(label, 3))] for label in labels})
    split = teach(recogniser, {"ginkgo": [leaf("ginkgo")], "maple": [panned(leaf("maple"))]})
    for label, rival in (labels, labels[::-1]):
        image, clip = describe(recogniser, leaf(label, 2)), describe(recogniser, panned(leaf(label, 2)))
        for classifier, query in [(stills, clip), (clips, image), (mixed, image), (mixed, clip), (split, clip)]:
            assert classifier.predict([query])[0].label == label
            assert "appearance" in classifier.explain(query, label, rival).notes[0]


def test_one_class_accepts_most_of_its_like_and_turns_the_rest_away(recogniser):
    alarms, stranger = [], describe(recogniser, texture(0))
    for tree, asked in itertools.product(TREES, (1, 2, 3)):
        classifier = teach(recogniser, {tree: [leaf(tree, number) for number in {1, 2, 3} - {asked}]})
        alarms.append(ask(recogniser, classifier, leaf(tree, asked)).unknown)
        assert classifier.predict([stranger])[0].unknown
    assert np.mean(alarms) <= 0.2
