"""The layouts through the commands, with real weights."""

import json
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from app import Lens
from app.cli import main
from tests.support.collections import frame_files, make_folder
from tests.support.media import read_all
from tests.support.worked import ASSETS, leaf
from tests.training.makers import SMALL_SAML, train, write_glyphs

ACTIONS = ASSETS / "actions"


def as_frames(clip, folder):
    return make_folder(folder, frame_files("img_{}.png", read_all(clip)))


def test_folders_of_frames_are_answered_as_their_clips_are(tmp_path, capsys):
    clips = {label: sorted((ACTIONS / "examples" / label).iterdir()) for label in ("walk left", "walk right")}
    for label, files in clips.items():
        as_frames(files[0], tmp_path / "set" / label / "v1")
    query = as_frames(clips["walk right"][1], tmp_path / "query")
    words = ["predict", "--support", str(tmp_path / "set"), str(query), "--json", "--sort-into"]
    for into in ("sorted", "sorted", "sorted.zip"):
        main([*words, str(tmp_path / into)])
        printed = capsys.readouterr()
    (answer,) = json.loads(printed.out)
    (expected,) = Lens().fit({label: files[0] for label, files in clips.items()}).predict(clips["walk right"][1])
    assert (answer["file"], answer["label"]) == (str(query), expected.label) == (str(query), "walk right")
    assert answer["probabilities"] == pytest.approx(expected.probabilities, abs=0.05)
    assert "2 classes, 2 clips" in printed.err and printed.err.count("at 25 a second") == 2
    copies = {f"walk right/query/{frame.name}" for frame in query.iterdir()}
    assert {p.relative_to(tmp_path / "sorted").as_posix() for p in tmp_path.glob("sorted/**/*.png")} == copies
    with ZipFile(tmp_path / "sorted.zip") as archive:
        assert set(archive.namelist()) == copies


def test_a_report_is_on_the_test_split_and_its_table_is_not_then_taken_for_labels(tmp_path, capsys):
    for label in ("oak", "maple"):
        for split, file in zip(("train", "train", "test"), sorted(leaf(label).parent.iterdir()), strict=True):
            make_folder(tmp_path, {f"{split}/{label}/{file.name}": file.read_bytes()})
    main(["report", "--support", str(tmp_path), "--json", "--csv", str(tmp_path / "judged.csv")])
    judged = (tmp_path / "judged.csv").read_text("utf-8-sig").splitlines()[1:]
    assert [row.split("/")[0] for row in judged] == ["test", "test"]
    capsys.readouterr()
    main(["learn", str(tmp_path), "--dry-run"])
    reading, *classes = capsys.readouterr().out.splitlines()
    assert reading == Lens().fit(tmp_path).reading and "a model's answers" in reading
    assert [line.split() for line in classes] == [["2", "maple"], ["2", "oak"]]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse a name that is not Unicode")
def test_names_that_the_console_or_utf_8_cannot_hold(tmp_path):
    make_folder(tmp_path / "set", {"かえで/1.jpg": leaf("maple").read_bytes(), "dub/1.jpg": leaf("oak").read_bytes()})
    query = shutil.copy(leaf("maple"), tmp_path / os.fsdecode(b"\xe9rable.jpg"))
    words = [
        sys.executable,
        "-m",
        "app",
        "predict",
        "--support",
        tmp_path / "set",
        query,
        "--explain",
        tmp_path / "why",
    ]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ran = subprocess.run(words, capture_output=True, env=environment, cwd=ASSETS.parent, check=True)
    assert rb"\u304b" in ran.stdout
    assert len(list(tmp_path.glob("why/*/*.html"))) == 1


def test_training_takes_the_splits_whose_classes_differ(tmp_path):
    glyphs = write_glyphs(tmp_path / "all", classes=6, files=3)
    for number, split in enumerate(["train", "train", "valid", "valid", "test", "test"]):
        shutil.move(glyphs / f"glyph {number}", make_folder(glyphs, {f"{split}/": b""}) / split)
    results = train("saml", tmp_path / "model", glyphs, *SMALL_SAML, "--episodes", "2", "--way", "2", "--shots", "1")
    assert list(results["classes"].values()) == [["glyph 0", "glyph 1"], ["glyph 2", "glyph 3"], ["glyph 4", "glyph 5"]]
