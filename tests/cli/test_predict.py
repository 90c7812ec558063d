import csv
import json
import shutil
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pytest

from app import Answer
from app.cli import main
from app.media.source import Source
from app.sorting import SortedFolders
from tests.support.media import write_image
from tests.support.worked import ASSETS, leaf

SUPPORT = ASSETS / "leaves" / "examples"
MAPLE = ASSETS / "leaves" / "queries" / "easy.jpg"


@pytest.fixture
def predict(capsys):
    def run(*arguments, support=SUPPORT):
        """The exit status, stdout, and the lines of stderr."""
        status = 0
        try:
            main(["predict", "--support", str(support), *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        return status, printed.out, printed.err.splitlines()

    return run


@pytest.fixture
def inbox(tmp_path):
    """Two different maples under one name, an oak and a blank picture."""
    for place, file in {"a/leaf.jpg": MAPLE, "b/leaf.jpg": leaf("maple"), "oak.jpg": leaf("oak")}.items():
        (tmp_path / "inbox" / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, tmp_path / "inbox" / place)
    write_image(tmp_path / "inbox" / "blank.png", np.full((64, 64, 3), 200, np.uint8))
    return tmp_path / "inbox"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


SORTED = ["maple/leaf (2).jpg", "maple/leaf.jpg", "none of these/blank.png", "oak/oak.jpg"]


def test_json_is_one_list_in_the_order_given(predict):
    status, out, errors = predict(MAPLE, leaf("oak"), "--json")
    answers = json.loads(out)
    assert (status, errors) == (0, [])
    assert [(a["file"], a["label"], a["unknown"]) for a in answers] == [
        (str(MAPLE), "maple", False),
        (str(leaf("oak")), "oak", False),
    ]
    assert list(answers[0]) == ["file", "label", "probabilities", "familiarity", "unknown"]
    assert sum(answers[0]["probabilities"].values()) == pytest.approx(1)


def test_the_table_has_a_line_for_each_file(predict, inbox):
    _, out, _ = predict(inbox)
    assert [line.split("  ")[0] for line in out.splitlines()] == ["answer", "maple", "maple", "none of these", "oak"]


def test_unreadable_queries_are_named_and_the_rest_are_answered(predict, tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    status, out, errors = predict(tmp_path / "broken.jpg", MAPLE, tmp_path / "gone.png", "--json")
    assert status == 2
    assert [answer["label"] for answer in json.loads(out)] == ["maple"]
    assert len(errors) == 2 and "broken.jpg" in "".join(errors) and "gone.png" in "".join(errors)
    assert predict(tmp_path / "broken.jpg", "--json")[:2] == (2, "")


def test_one_class_and_the_sensitivity(predict, tmp_path):
    shutil.copytree(SUPPORT / "maple", tmp_path / "good" / "maple")
    stranger = ASSETS / "actions" / "queries" / "easy.mp4"

    def unknown(*options):
        answers = json.loads(predict(MAPLE, stranger, "--json", *options, support=tmp_path / "good")[1])
        assert all(answer["probabilities"] == {"maple": 1} for answer in answers)
        return [answer["unknown"] for answer in answers]

    assert unknown() == [False, True]
    assert unknown("--sensitivity", "0") == [False, False]
    assert unknown("--sensitivity", "1") == [True, True]


@pytest.mark.parametrize("value", ["1.5", "nan", "high"])
def test_a_bad_sensitivity_is_one_line(predict, value):
    status, _, (line,) = predict(MAPLE, "--sensitivity", value)
    assert status == 2 and value in line


def test_sorting_copies_and_can_be_run_again(predict, inbox, tmp_path):
    originals = contents(inbox)
    for _ in range(2):
        assert predict(inbox, "--sort-into", tmp_path / "sorted", "--csv", tmp_path / "answers.csv")[0] == 0
    copies = contents(tmp_path / "sorted")
    assert sorted(copies) == SORTED
    assert sorted(copies.values()) == sorted(originals.values())
    assert contents(inbox) == originals
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["unknown"] for row in csv.DictReader(file)] == ["false", "false", "true", "false"]


def test_sorting_replaces_no_file(predict, tmp_path):
    (tmp_path / "maple").mkdir()
    (tmp_path / "maple" / "easy.jpg").write_bytes(b"mine")
    predict(MAPLE, "--sort-into", tmp_path)
    assert contents(tmp_path) == {"maple/easy.jpg": b"mine", "maple/easy (2).jpg": MAPLE.read_bytes()}


def test_sorting_into_a_zip(predict, inbox, tmp_path):
    predict(inbox, "--sort-into", tmp_path / "sorted.zip")
    with ZipFile(tmp_path / "sorted.zip") as archive:
        assert sorted(archive.namelist()) == SORTED
    assert predict(inbox, "--sort-into", tmp_path / "sorted.zip")[0] == 2


@pytest.mark.parametrize(("option", "place"), [("--csv", "oak.jpg"), ("--sort-into", "sorted"), ("--explain", ".")])
def test_outputs_never_land_on_inputs(predict, inbox, option, place):
    originals = contents(inbox)
    status, out, (line,) = predict(inbox, option, inbox / place)
    assert (status, out) == (2, "") and line.startswith(f"error: {inbox / place}: ")
    assert contents(inbox) == originals


def test_any_class_name_gets_a_folder_of_its_own():
    labels = ["a/b", "a:b", "..", "CON"]
    layout = SortedFolders(labels)
    places = [next(layout.places(Answer({label: 1}, 1, False, Source(MAPLE, "x/y.jpg")))) for label in labels]
    assert places == ["a_b/y.jpg", "a_b (2)/y.jpg", "unnamed/y.jpg", "_CON/y.jpg"]


def test_explanations_of_files_with_one_name_stay_apart(predict, inbox, tmp_path):
    predict(inbox / "a", inbox / "b", "--explain", tmp_path / "why")
    assert {"1-leaf/explanation.html", "2-leaf/query-attention-1.png"} <= contents(tmp_path / "why").keys()


def test_it_imports_neither_gradio_nor_plotly():
    script = "import sys, app.cli.predict, app.cli.scan; sys.exit('gradio' in sys.modules or 'plotly' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=ASSETS.parent, check=True)
