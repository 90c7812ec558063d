"""Marks, corrections and measures, which need no network."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InputError
from app.media.source import Source
from app.plots.timeline import curves
from app.temporal import corrections
from app.temporal.agreement import compare
from app.temporal.segments import Segment, clock, painted, totals
from app.temporal.timeline import Timeline

NONE = "none of these"


def spans(segments):
    return [(*segment.trim, segment.label) for segment in segments]


def timeline_of(chances_of_a, marks=()):
    """Steps of one second."""
    a, edges = np.array(chances_of_a, float), np.arange(len(chances_of_a) + 1.0)
    is_marked = np.array([any(m.trim[0] <= at + 0.5 < m.trim[1] for m in marks) for at in edges[:-1]])
    return Timeline(Source(Path("r.mp4"), "r.mp4"), ["a"], edges, np.stack([1 - a, a], 1), is_marked, marks)


@settings(derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 10), st.sampled_from("abc"))))
def test_a_later_mark_replaces_just_what_it_covers(strokes):
    expected, found = [None] * 30, [None] * 30
    for start, length, label in strokes:
        expected[start : start + length] = label * length
    marks = painted([], (Segment((start, start + length), label) for start, length, label in strokes))
    for mark in marks:
        found[slice(*mark.trim)] = mark.label * mark.seconds
    assert found == expected and all(a.end_seconds <= b.start_seconds for a, b in pairwise(marks))


def test_marks_stand_as_made_over_what_was_found():
    marks = corrections.marked([], [((1.3, 2.9), "a"), ((6.2, 8), NONE)])
    segments = timeline_of([0, 1, 1, 1, 0, 1, 1, 1], marks).segments
    assert spans(segments) == [(1.3, 2.9, "a"), (3, 4, "a"), (5, 6, "a")]
    assert [segment.by_person for segment in segments] == [True, False, False]
    assert totals(segments) == {"a": (3, pytest.approx(3.6))}


def test_the_most_doubtful_stretch_comes_first_and_a_marked_one_never():
    chances = [0, 0.7, 0.7, 0, *[0] * 10, *[0.45] * 5, *[0] * 10, 1, 1]
    assert spans(timeline_of(chances).doubts)[:2] == [(14, 19, NONE), (1, 3, "a")]
    assert spans(timeline_of(chances, [Segment((14, 19), NONE)]).doubts) == [(1, 3, "a")]


def test_corrections():
    a, b, c = segments = [Segment((0, 4), "a"), Segment((4, 8), "b"), Segment((10, 12), "c")]
    assert corrections.resized(b, (5, 7), segments) == [((0, 5), "a"), ((7, 8), NONE), ((5, 7), "b")]
    assert corrections.merged(b, segments) == [((4, 12), "b")]
    assert spans(corrections.marked([], corrections.split(a, 1))) == [(0, 1, "a"), (1, 4, "a")]
    assert spans(corrections.deleted([a], b.trim)) == [(0, 4, "a"), (4, 8, NONE)]
    assert corrections.deleted([a], a.trim) == []
    for refused in (lambda: corrections.merged(c, segments), lambda: corrections.split(a, 4)):
        with pytest.raises(InputError):
            refused()


def test_agreement_matches_each_segment_once():
    true = [Segment((0, 4), "a"), Segment((8, 12), "b")]
    said = [Segment((0, 2), "a"), Segment((2, 5), "a"), Segment((8, 8.5), "b"), Segment((9, 12), "a")]
    agreement = compare(said, true, 16)
    assert list(agreement.figures.values()) == [4.5 / 8, 2 / 6, 1 / 8]
    assert agreement.confusions == [("b", "a", 3), (NONE, "a", 1), ("b", NONE, 0.5)]
    assert (agreement + compare([], [], 8)).background_labelled == 1 / 16
    assert compare(true, true, 12).segment_f1 == 1 and compare(true[:1], true[:1], 4).background_labelled is None


def test_a_brief_action_shows_in_hours_of_timeline():
    assert curves(timeline_of([0] * 5000 + [1] + [0] * 5000)) == {"a": "M0 10H5000.00V0H5001.00V10H10001.00V10Z"}


def test_clock():
    assert [clock(seconds) for seconds in (0, 59.96, 65.24, 3723)] == ["0:00.0", "1:00.0", "1:05.2", "1:02:03.0"]
