"""An output replaces only a writable file of its own kind, and that is checked before any work."""

import csv
import shutil

import pytest

from app.cli import main
from tests.support.worked import leaf


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for place, label in (
        ("ex/oak/1.jpg", "oak"),
        ("ex/maple/1.jpg", "maple"),
        ("q/a.jpg", "birch"),
        ("q/b.jpg", "oak"),
    ):
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(leaf(label), tmp_path / place)
    (tmp_path / "labels.csv").write_text("file,label\nq/a.jpg,birch\nq/b.jpg,oak\n")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "predict --support ex --csv q/a.jpg q/b.jpg",
        "predict --support ex --csv labels.csv q/b.jpg",
        "predict --support ex --csv out --sort-into out q",
        "predict --support ex --csv out.zip --sort-into out.zip q",
        "learn ex -o q/a.jpg",
        "learn labels.csv -o q/a.jpg",
        "report --support ex -o q/a.jpg",
    ],
)
def test_nothing_else_is_destroyed(folder, command, capsys):
    before = contents(folder)
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert contents(folder) == before and "name" in capsys.readouterr().err


def test_a_saved_set_is_replaced_unless_it_is_read_only(folder, capsys):
    main(["learn", "ex", "-o", "set.lens"])
    first = contents(folder)
    main(["learn", "labels.csv", "-o", "set.lens"])
    (folder / "set.lens").chmod(0o444)
    second = contents(folder)
    with pytest.raises(SystemExit, match="2"):
        main(["learn", "ex", "-o", "set.lens"])
    assert contents(folder) == second != first and "read-only" in capsys.readouterr().err


def test_the_table_s_last_column_is_what_the_screen_says(folder):
    for sensitivity, answer in (("0", "oak"), ("1", "none of these")):
        main(["predict", "--support", "ex", "--csv", "out.csv", "--sensitivity", sensitivity, str(leaf("oak", 2))])
        with (folder / "out.csv").open(encoding="utf-8-sig") as file:
            (row,) = csv.DictReader(file)
        assert row["label"] == "oak" and list(row.items())[-1] == ("answer", answer)
