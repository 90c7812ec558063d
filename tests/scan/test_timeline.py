import csv

import pytest

from app.plots.timeline import MAX_POINTS, lanes, time_marks
from app.recognition.method import Prediction
from app.temporal.segments import Segment, clock, write_segments
from app.temporal.timeline import Timeline
from benchmarks.scan import tally


def timeline_of(*windows, seconds=20.0):
    timeline = Timeline(["a", "b"], seconds, (1.0, 2.0))
    for start, end, label, familiarity in windows:
        other = "b" if label == "a" else "a"
        timeline.add((start, end), Prediction({label: 0.9, other: 0.1}, familiarity, familiarity < 0.5))
    return timeline


def found(timeline, sensitivity=0.5):
    return [(round(s.trim[0], 2), round(s.trim[1], 2), s.label) for s in timeline.segments(sensitivity)]


def test_overlapping_windows_make_one_segment_and_the_unfamiliar_none():
    timeline = timeline_of((0, 2, "a", 0.9), (1, 3, "a", 0.9), (3, 5, "a", 0.1), (5, 7, "b", 0.8))
    assert found(timeline) == [(0, 3, "a"), (5, 7, "b")]
    assert timeline.segments()[0].probability == pytest.approx(0.9)


def test_the_sensitivity_moves_the_threshold_but_never_labels_what_was_not_scanned():
    timeline = timeline_of((0, 2, "a", 0.9), (2, 4, "b", 0.0))
    assert found(timeline, 0.95) == []
    assert found(timeline, 0) == [(0, 2, "a"), (2, 4, "b")]


def test_a_blip_is_dropped_and_a_brief_gap_is_bridged():
    timeline = timeline_of((0, 2, "a", 0.9), (2, 2.2, "b", 0.9), (2.2, 4, "a", 0.9), (9, 11, "a", 0.9))
    assert found(timeline) == [(0, 4, "a"), (9, 11, "a")]


def test_a_brief_action_shows_in_hours_of_timeline():
    timeline = timeline_of((5000, 5002, "b", 1.0), seconds=10_000.0)
    _, lane = lanes(timeline, timeline.segments())
    assert "V10H" in lane.outline and lane.outline.count("H") < MAX_POINTS
    assert lane.spans[0].left == pytest.approx(50)
    assert list(time_marks(10_000))[:3] == ["0:00", "30:00", "1:00:00"]


def test_clock():
    assert [clock(seconds) for seconds in (0, 59.96, 65.24, 3723)] == ["0:00.0", "1:00.0", "1:05.2", "1:02:03.0"]


def test_a_class_name_stays_text_in_the_table(tmp_path):
    write_segments(tmp_path / "found.csv", [Segment((1, 2.5), "=1+1", 0.75)])
    with (tmp_path / "found.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert row == {"start_seconds": "1", "end_seconds": "2.5", "label": "'=1+1", "probability": "0.75"}


def test_the_benchmark_matches_each_segment_once():
    true = [Segment((0, 4), "a", 1), Segment((8, 12), "b", 1)]
    said = [Segment((0, 2), "a", 1), Segment((2, 5), "a", 1), Segment((8, 9), "b", 1)]
    result = tally(said, true, [(4, 8)])
    assert (result.hits, result.f1, result.other_labelled_seconds) == (1, 0.4, 1)
