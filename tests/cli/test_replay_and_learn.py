import json
import shutil

import pytest

from app.cli import main
from tests.support.worked import leaf

LABELS = ("ginkgo", "maple")


@pytest.fixture
def folder(tmp_path):
    for label in LABELS:
        (tmp_path / "set" / label).mkdir(parents=True)
        shutil.copy(leaf(label), tmp_path / "set" / label / "1.jpg")
        shutil.copy(leaf(label, 2), tmp_path / f"{label}.jpg")
    return tmp_path


def answers(capsys, *words):
    main([str(word) for word in words])
    return capsys.readouterr().out


def test_replay_and_a_saved_set_answer_as_predict_does(folder, capsys):
    queries = [folder / f"{label}.jpg" for label in LABELS]
    expected = json.loads(answers(capsys, "predict", "--json", "--support", folder / "set", *queries))
    assert [answer["label"] for answer in expected] == list(LABELS)

    episode = {"support": {label: [f"set/{label}/1.jpg"] for label in LABELS}, "queries": [q.name for q in queries]}
    (folder / "episodes.jsonl").write_text(f"{json.dumps(episode)}\r\n\r\n" * 2, encoding="utf-8-sig")
    replayed = [json.loads(line) for line in answers(capsys, "replay", folder / "episodes.jsonl").splitlines()]

    answers(capsys, "learn", folder / "set", "-o", folder / "leaves.lens")
    shutil.rmtree(folder / "set")
    saved = json.loads(answers(capsys, "predict", "--json", "--support", folder / "leaves.lens", *queries))

    assert len(replayed) == 2
    for found in (*replayed, saved):
        for answer, reference in zip(found, expected, strict=True):
            assert answer["probabilities"] == pytest.approx(reference["probabilities"], abs=1e-5)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 1"),
        ('{"support": {"a": "x.jpg"}, "queries": []}', "an episode has the form"),
        ('{"support": {"a": []}, "queries": []}', "“a” has no files"),
        ('{"support": {"a": ["gone.jpg"]}, "queries": []}', "gone.jpg"),
    ],
)
def test_a_bad_episode_is_refused_in_one_line(tmp_path, capsys, line, message):
    (tmp_path / "episodes.jsonl").write_text(line)
    with pytest.raises(SystemExit, match="2"):
        main(["replay", str(tmp_path / "episodes.jsonl")])
    (error,) = capsys.readouterr().err.splitlines()
    assert message in error


def test_a_class_with_no_readable_file_is_an_error_and_nothing_is_saved(folder, capsys):
    (folder / "set" / "maple" / "1.jpg").write_text("not a picture")
    with pytest.raises(SystemExit, match="2"):
        main(["learn", str(folder / "set"), "-o", str(folder / "leaves.lens")])
    assert "“maple” could be read" in capsys.readouterr().err
    assert not (folder / "leaves.lens").exists()


@pytest.mark.parametrize(
    "words",
    [
        ["learn", "labels.csv", "-o", "labels.csv"],
        ["learn", "set", "-o", "set/maple/1.jpg"],
        ["report", "--support", "labels.csv", "--csv", "labels.csv"],
        ["report", "--support", "set", "--test", "labels.csv", "-o", "labels.csv"],
    ],
)
def test_an_output_never_replaces_an_input(folder, words, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "labels.csv").write_text("file,label\nginkgo.jpg,ginkgo\nmaple.jpg,maple\n")
    before = (folder / words[-1]).read_bytes()
    with pytest.raises(SystemExit, match="2"):
        main(words)
    assert "name another file" in capsys.readouterr().err and (folder / words[-1]).read_bytes() == before


def test_a_set_that_is_saved_among_its_examples_can_be_saved_again(folder):
    for _ in range(2):
        main(["learn", str(folder / "set"), "-o", str(folder / "set" / "leaves.lens")])
    assert (folder / "set" / "leaves.lens").stat().st_size
