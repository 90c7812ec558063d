"""Recordings and long queries, with the real networks."""

import json
import threading

import numpy as np
import pytest

from app import Clip, Lens
from app.cli import main
from app.collections.given import source_of
from app.media.footage import ArrayFootage
from app.media.source import Source
from app.recognition.novelty import unmatched_regions
from app.temporal.durations import Durations
from app.temporal.live import RecentFrames
from app.temporal.scan import open_recording
from app.temporal.scanning import describe_windows
from app.temporal.segments import Segment
from benchmarks.recordings import join, pictures_of
from benchmarks.scan import overlap, tally
from tests.support.media import moving_scene, read_all, write_clip
from tests.support.worked import ASSETS, action, items, leaf, source

RECORDING = ASSETS / "actions" / "recording.mp4"
WALKS_LEFT = source(ASSETS / "actions" / "queries" / "easy.mp4")


def still_clip(path, picture, seconds):
    return source(write_clip(path, [picture[:240, :240]] * round(25 * seconds)))


def test_the_command_finds_the_worked_recordings_actions(capsys, tmp_path):
    table = tmp_path / "found.csv"
    main(["scan", "--support", str(ASSETS / "actions" / "examples"), str(RECORDING), "--json", "--csv", str(table)])
    printed = json.loads(capsys.readouterr().out)
    assert all(list(row) == ["start_seconds", "end_seconds", "label", "probability"] for row in printed)
    truth = json.loads((ASSETS / "examples.json").read_bytes())[0]["recording"]["segments"]
    found, true = (
        [Segment((row["start_seconds"], row["end_seconds"]), row["label"], 1) for row in rows]
        for rows in (printed, truth)
    )
    result = tally(found, true, [(16, 18)])
    assert result.hits == len(found) and result.f1 > 0.85
    assert result.other_labelled_seconds == 0
    assert len(table.read_text(encoding="utf-8-sig").splitlines()) == len(printed) + 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([leaf("oak")], "still image"), (["missing.mp4"], "missing.mp4"), ([RECORDING, "--csv", ASSETS], "a folder")],
)
def test_the_command_refuses_in_one_line(arguments, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["scan", "--support", str(ASSETS / "actions" / "examples"), *map(str, arguments)])
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_windows_share_views_and_still_agree_with_plain_descriptions(recogniser, actions, monkeypatch):
    extractor, seen = recogniser.method.extractor, []
    backbone = extractor.backbone()
    monkeypatch.setattr(extractor, "backbone", lambda: lambda pixels: seen.append(len(pixels)) or backbone(pixels))
    jumping = Source(RECORDING, "jumping", trim=(10, 14.2))
    windows = list(describe_windows(extractor, open_recording(jumping), (2.0, 2.83, 4.0)))
    assert len(windows) > 5 and sum(seen) < 2.5 * len(windows)  # alone, each would take five
    assert {p.label for p in actions.predict([window.features for window in windows])} == {"jumping jacks"}
    plain = recogniser.describer.describe_one(jumping)
    likeness = actions.similarity([plain], [windows[0].features, *actions.support])[0]
    assert likeness.argmax() == 0


def test_a_scan_that_is_closed_leaves_no_thread(recogniser):
    before = set(threading.enumerate())
    windows = describe_windows(recogniser.method.extractor, open_recording(source(RECORDING)), (2.0,))
    next(windows)
    windows.close()
    assert not [thread for thread in set(threading.enumerate()) - before if not thread.daemon]


def test_cuts_between_stills_make_no_action(lens):
    stills = [read_all(action(label))[10] for label in ("wave", "squat", "walk left")]
    scan = lens.new_scan(source_of(Clip([still for still in stills for _ in range(30)], 25), "stills"), [0.5]).run()
    assert not any(window.features.motion for window in scan.windows)
    assert scan.timeline.reached_seconds == pytest.approx(3.6)
    assert scan.segments(0.5) == []


def test_images_are_found_in_a_recording():
    lens = Lens(sensitivity=0).fit({"oak": leaf("oak"), "maple": leaf("maple")})
    frames = [read_all(leaf(label), 200)[0][:200, :200] for label in ("maple", "oak") for _ in range(25)]
    assert [(s.label, s.trim) for s in lens.scan(Clip(frames, 25))] == [("maple", (0, 1)), ("oak", (1, 2))]


def test_a_segment_is_explained_by_a_window_that_made_it(lens, monkeypatch):
    """Few windows are kept, as in a long recording; and nothing is described or predicted for the evidence."""
    monkeypatch.setattr("app.temporal.scan.WINDOWS_KEPT", 4)
    scan = lens.new_scan(Source(RECORDING, "part", trim=(9, 24)), [0.2, 0.5]).run()
    monkeypatch.setattr(lens.recogniser.method.extractor, "encode", pytest.fail)
    monkeypatch.setattr(lens.classifier, "judge", pytest.fail)
    segments = scan.segments(0.2) + scan.segments(0.5)
    assert {"jumping jacks", "walk left"} <= {segment.label for segment in segments}
    for segment in segments:
        why = lens.explain(segment)
        odds = why.answer.probabilities[why.label] / why.answer.probabilities[why.rival]
        assert why.label == why.answer.label == segment.label
        assert why.margin.margin == pytest.approx(np.log(odds), abs=1e-3)
        assert overlap(why.answer.stretch, tuple(9 + seconds for seconds in segment.trim)) > 0


def test_window_lengths_follow_the_examples():
    assert Durations(2.0, 2.2, [2.0, 2.0]).window_lengths == pytest.approx((1.41, 2, 2.83), abs=0.01)
    assert Durations(8.0, 30, [3.0, 8.0, 20.0]).window_lengths == pytest.approx((4, 8, 16))


def test_a_padded_query_is_judged_by_the_action_and_says_where(lens, tmp_path):
    before = source(write_clip(tmp_path / "ball.mp4", moving_scene(75)))
    after = still_clip(tmp_path / "leaf.mp4", read_all(leaf("oak"))[0], 2)
    _, true, _ = join([before, WALKS_LEFT, after], tmp_path / "padded.mp4")
    (answer,) = lens.predict(source(tmp_path / "padded.mp4"))
    assert answer.label == "walk left"
    assert answer.stretch == pytest.approx(true, abs=0.05)
    assert answer.to_json()["stretch"] == pytest.approx({"start_seconds": true[0], "end_seconds": true[1]}, abs=0.05)


def test_a_long_unbroken_query_is_searched_and_its_trim_is_respected(lens):
    (answer,) = lens.predict(Source(RECORDING, "part", trim=(15, 23.5)))
    assert answer.label == "walk left"
    assert overlap(answer.stretch, (20, 22.6)) > 0.3


def test_a_slow_clip_without_cuts_is_an_ordinary_query(lens, recogniser, actions, tmp_path):
    slow = source(write_clip(tmp_path / "slow.mp4", pictures_of(WALKS_LEFT), fps=13))
    (answer,) = lens.predict(slow)
    assert answer.stretch is None and "stretch" not in answer.to_json()
    assert answer.probabilities == actions.predict([recogniser.describer.describe_one(slow)])[0].probabilities


def test_with_one_class_the_map_glows_on_a_defect_only(recogniser):
    classifier = recogniser.fit(list(recogniser.examples(items(*(leaf("maple", n) for n in (1, 2, 3))), pytest.fail)))
    (good,) = read_all(ASSETS / "leaves" / "queries" / "easy.jpg")
    bad, (height, width) = good.copy(), good.shape[:2]
    bad[int(0.4 * height) : int(0.6 * height), int(0.4 * width) : int(0.6 * width)] = (20, 60, 250)
    described = recogniser.describer.describe_footage([ArrayFootage.still(picture) for picture in (good, bad)])
    clean, marked = (unmatched_regions(classifier, features, moving=False)[0] for features in described)
    middle = (slice(len(marked) // 3, -len(marked) // 3),) * 2
    assert marked[middle].max() > 0.4 > 0.1 > clean[middle].max()
    assert marked[middle].sum() > 0.6 * marked.sum()


def test_the_camera_keeps_only_its_last_seconds():
    recent, frames = RecentFrames(), moving_scene(100)
    for number, frame in enumerate(frames):
        recent.add(number / 10, frame)
        assert (recent.footage(2.0) is None) == (number < 10)
    assert recent.footage(2.0).duration_seconds == pytest.approx(2.0, abs=0.11)
    assert recent.footage(0).pictures == [frames[-1]]
    recent.add(0.0, frames[0])  # the camera was started again
    assert recent.footage(2.0) is None


def test_a_trained_model_scans_too():
    trained = Lens(model="saml", sensitivity=0).fit({"wave": action("wave"), "squat": action("squat")})
    frames = read_all(action("squat"))[:50] + read_all(action("wave"))[:50]
    assert [(s.label, s.trim) for s in trained.scan(Clip(frames, 25))] == [("squat", (0, 2)), ("wave", (2, 4))]
