import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from app.cli import main
from tests.support.worked import ASSETS, leaf, zipped

LEAVES = ASSETS / "leaves" / "examples"


def run(capsys, *words):
    main([str(word) for word in words])
    return capsys.readouterr().out


def test_evaluate_gives_fractions_beside_prototypes(capsys):
    words = "evaluate", LEAVES, "--way", 3, "--shot", 2, "--episodes", 20
    result = json.loads(run(capsys, *words, "--json"))
    assert 0.7 < result["interval"][0] <= result["accuracy"] <= result["interval"][1] <= 1
    assert 1 / 3 < result["prototypes"]["accuracy"] <= 1 and result["queries"] == 60
    assert f"{result['accuracy']:.1%}" in run(capsys, *words)


@pytest.mark.parametrize(("option", "cause"), [("--way=9", "need 9 classes"), ("--episodes=0", "1 or more")])
def test_evaluate_refuses_what_cannot_be_drawn(capsys, option, cause):
    with pytest.raises(SystemExit, match="2"):
        run(capsys, "evaluate", LEAVES, option)
    assert cause in capsys.readouterr().err


def test_report_finds_a_misfiled_example(capsys, tmp_path):
    support = shutil.copytree(LEAVES, tmp_path / "set")
    (support / "maple").rename(support / "=maple & co")
    misfiled = (support / "ginkgo" / "ginkgo-1.jpg").rename(support / "=maple & co" / "x.jpg")
    page, table = tmp_path / "report.html", tmp_path / "all.csv"
    words = "report", "--support", support, "-o", page, "--csv", table, "--sweep", "labels", "--json"
    found = json.loads(run(capsys, *words))

    assert [(Path(s["file"]), s["suggested"]) for s in found["suspect_labels"]] == [(misfiled, "ginkgo")]
    assert Path(found["mistakes"][0]["file"]) == misfiled
    assert found["accuracy"] == pytest.approx(1 - len(found["mistakes"]) / 15)
    assert found["sweeps"][0]["points"][0]["accuracy"] == pytest.approx(found["accuracy"])
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == 15 and "'=maple & co" in {row["label"] for row in rows}
    body = page.read_text(encoding="utf-8").rpartition("<body")[2]
    assert "=maple &amp; co" in body and str(tmp_path) not in body
    assert {address[:5] for address in re.findall(r'(?:src|href)="([^"]*)', body)} == {"data:"}


def test_report_tells_a_test_item_from_the_example_that_it_copies(capsys, tmp_path):
    tests = zipped(tmp_path / "tests.zip", leaf("oak"), leaf("birch"))
    found = json.loads(run(capsys, "report", "--support", LEAVES, "--test", tests, "--json"))
    assert found["judged_on"] == "test" and found["items"] == 2
    assert [str(leaf("oak")), str(tests / "oak" / "oak-1.jpg")] in found["duplicates"]


def test_report_works_with_a_trained_model_and_invents_no_duplicates(capsys, tmp_path):
    words = "report", "--support", LEAVES, "--model", "saml", "-o", tmp_path / "report.html", "--json"
    found = json.loads(run(capsys, *words))
    assert found["items"] == 15 and not found["duplicates"]
