"""Recordings and long queries, with the real networks."""

import json
import threading

import pytest

from app import Clip, Lens
from app.cli import main
from app.media.footage import ArrayFootage
from app.media.source import Source
from app.progress import Stopped, reporting_to
from app.recognition.novelty import unmatched_regions
from app.temporal.agreement import compare, overlap
from app.temporal.live import RecentFrames
from app.temporal.segments import Segment
from benchmarks.recordings import join, pictures_of
from tests.support.media import difference, moving_scene, read_all, write_clip
from tests.support.recordings import WORKOUT, table_of, write_recording
from tests.support.worked import ASSETS, action, items, leaf, source

EXAMPLES = ASSETS / "actions" / "examples"
RECORDING = ASSETS / "actions" / "recording.mp4"
WALKS_LEFT = source(ASSETS / "actions" / "queries" / "easy.mp4")


def still_clip(path, picture, seconds):
    return source(write_clip(path, [picture[:240, :240]] * round(25 * seconds)))


def scanned(capsys, *arguments):
    main(["scan", *map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


def test_the_command_finds_all_of_the_worked_recordings_actions(capsys, tmp_path):
    printed = scanned(capsys, "--support", EXAMPLES, RECORDING, "--csv", table := tmp_path / "found.csv")
    truth = json.loads((ASSETS / "examples.json").read_bytes())[0]["recording"]["segments"]
    found, true = (
        [Segment((row["start_seconds"], row["end_seconds"]), row["label"]) for row in rows] for rows in (printed, truth)
    )
    assert compare(found, true, 30, min_overlap=0.5).segment_f1 == 1
    assert not any(overlap(segment.trim, (16, 18)) for segment in found)  # a kick, which is no class
    assert {row["file"] for row in printed} == {str(RECORDING)}
    assert len(table.read_text(encoding="utf-8-sig").splitlines()) == len(printed) + 1


def test_one_marked_stretch_finds_its_repeats_and_comes_out_as_made(capsys, tmp_path, workout):
    first, *repeats = (segment for segment in WORKOUT if segment.label == "jumping jacks")
    rows = scanned(capsys, "--support", table_of(tmp_path / "one.csv", {workout: [first]}), workout)
    assert [row["labelled_by"] for row in rows] == ["person", "model", "model", "model"]
    trims = [(row["start_seconds"], row["end_seconds"]) for row in rows]
    assert trims[0] == first.trim
    assert all(overlap(found, true.trim) > 0.5 for found, true in zip(trims[1:], repeats, strict=True))


def test_annotated_recordings_teach_each_other_and_are_measured_without_their_own(capsys, tmp_path, workout):
    other = write_recording(tmp_path / "other.mp4", 8, WORKOUT[:4])
    table = table_of(tmp_path / "both.csv", {workout: WORKOUT, other: WORKOUT[:4]})
    options = ["--truth", table, "--export", tmp_path / "out.vtt", "--clips", tmp_path / "clips"]
    printed = scanned(capsys, "--annotated", table, workout, other, *options)
    assert printed["frame_accuracy"] > 0.75 and printed["segment_f1"] > 0.85 and printed["background_labelled"] < 0.4
    rows = printed["segments"]
    assert {(row["file"], row["labelled_by"]) for row in rows} == {(str(workout), "model"), (str(other), "model")}
    assert sorted(path.name for path in tmp_path.glob("*.vtt")) == ["out.other.vtt", "out.workout.vtt"]
    clips = {path.parent.name: path for path in sorted((tmp_path / "clips").glob("*/other *"))}
    (squat,) = (row for row in rows if (row["file"], row["label"]) == (str(other), "squat"))
    frames = read_all(other, trim=(squat["start_seconds"], squat["end_seconds"]))
    assert difference(read_all(clips["squat"]), frames) < 4
    assert [s.trim for s in Lens().scan(other, annotated=table)] == [s.trim for s in WORKOUT[:4]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([leaf("oak")], "still image"),
        (["missing.mp4"], "missing.mp4"),
        ([RECORDING, "--csv", ASSETS], "a folder"),
        ([RECORDING, "--export", "out.docx"], ".eaf"),
        ([RECORDING, "--truth", ASSETS / "examples.json"], "a start, an end and a label"),
        ([RECORDING, "--annotated", EXAMPLES], "a start and an end"),
    ],
)
def test_the_command_refuses_in_one_line(arguments, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["scan", "--support", str(EXAMPLES), *map(str, arguments)])
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_a_recording_is_described_once(lens, monkeypatch):
    before = lens.scan(RECORDING)
    monkeypatch.setattr(lens.recogniser.method.extractor, "encode_steps", pytest.fail)
    assert Lens().fit(EXAMPLES).scan(RECORDING) == before
    everything = lens.with_settings(lens.settings.changed(sensitivity=0)).scan(RECORDING)
    assert sum(segment.seconds for segment in everything) == pytest.approx(30)


def test_a_scan_that_is_stopped_keeps_its_start_and_leaves_no_thread(lens):
    def stop(what, done, total):
        if done:
            raise Stopped

    before, parts = set(threading.enumerate()), []
    with reporting_to(stop), pytest.raises(Stopped):
        lens.describe_recording(Source(RECORDING, "part", trim=(0, 29)), parts)
    assert 0 < parts[-1].edges[-1] < 10
    assert not [thread for thread in set(threading.enumerate()) - before if not thread.daemon]


def test_cuts_between_stills_make_no_action(lens):
    stills = [read_all(action(label))[10] for label in ("wave", "squat", "walk left")]
    assert lens.scan(Clip([still for still in stills for _ in range(30)], 25)) == []


def test_a_recording_of_nothing_but_one_action_is_that_action(lens):
    (segment,) = lens.scan(WALKS_LEFT)
    assert segment.label == "walk left" and segment.seconds > 2


def test_images_are_found_in_a_recording():
    lens = Lens(sensitivity=0).fit({"oak": leaf("oak"), "maple": leaf("maple")})
    frames = [read_all(leaf(label), 200)[0][:200, :200] for label in ("maple", "oak") for _ in range(25)]
    assert [(s.label, s.trim) for s in lens.scan(Clip(frames, 25))] == [("maple", (0, 1)), ("oak", (1, 2))]


def test_a_segment_is_explained_by_its_own_stretch(lens):
    segment = next(segment for segment in lens.scan(RECORDING) if segment.label == "jumping jacks")
    why = lens.explain(segment)
    assert why.label == why.answer.label == "jumping jacks" and why.answer.stretch == segment.trim
    assert why.maps and why.evidence.motion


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
