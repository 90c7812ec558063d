import json
import random
import shutil
from itertools import product

import pytest
from scipy.stats import hypergeom

from app import Lens
from app.analysis.choosing import POOL
from app.analysis.spot_checks import CONFIDENCE, Estimate
from app.cli import main
from app.errors import InputError
from app.recognition.likeness import ALL_PAIRS_UP_TO
from tests.support.studies import clusters
from tests.support.worked import ASSETS, UNSORTED, action, leaf, truth_of


def test_the_first_files_reach_every_class(capsys):
    main(["suggest", str(UNSORTED), "--count", "10", "--json"])
    rows = json.loads(capsys.readouterr().out)
    assert [list(row) for row in rows] == [["file"]] * 10 and len({row["file"] for row in rows}) == 10
    assert len({truth_of(row["file"]) for row in rows}) == 5
    assert Lens().suggest(UNSORTED, 4) == [row["file"] for row in rows[:4]]


def test_a_large_folder_goes_by_pooled_vectors_of_a_sample():
    files = clusters(7, 100)
    files = random.Random(0).sample(files, len(files))
    assert len(files) > POOL > ALL_PAIRS_UP_TO
    order, groups = Lens().choose([file.features for file in files], [], 7)
    assert len({files[place].label for place in order}) == 7
    assert all(len({files[place].label for place in group}) == 1 for group in groups)


def test_with_examples_it_turns_to_what_has_no_class_yet():
    known = ("oak", "maple", "ginkgo")
    lens = Lens().fit({label: [ASSETS / "leaves" / "examples" / label] for label in known})
    assert {truth_of(name) for name in lens.suggest(UNSORTED, 2)} == {"birch", "horse chestnut"}


def test_examples_copies_and_unreadable_files_are_not_suggested(tmp_path):
    for name, file in {
        "a.jpg": leaf("oak"),
        "b.jpg": leaf("birch"),
        "c.jpg": leaf("birch"),
        "d.mp4": action("wave"),
    }.items():
        shutil.copyfile(file, tmp_path / name)
    (tmp_path / "e.jpg").write_text("not a picture")
    problems, lens = [], Lens().fit({"oak": [leaf("oak")], "maple": [leaf("maple")]})
    names = {name[-5:] for name in lens.suggest(tmp_path, 10, on_problem=problems.append)}
    assert names in ({"b.jpg", "d.mp4"}, {"c.jpg", "d.mp4"}) and "e.jpg" in problems[0]


@pytest.mark.parametrize("model", ["default", "saml"])
def test_one_file_and_a_bad_count(model):
    lens = Lens(model=model)
    assert lens.suggest([leaf("oak")], 3) == [str(leaf("oak"))]
    with pytest.raises(InputError, match="count"):
        lens.suggest(UNSORTED, 0)


def test_the_interval_covers_the_unchecked_files_however_few_they_or_the_checks_are():
    for checks, others, share in product((1, 10, 30), (5, 300), (0.3, 0.7, 0.9, 0.99)):
        total, all_right = checks + others, round(share * (checks + others))
        estimates = [Estimate.of([True] * right + [False] * (checks - right), others) for right in range(checks + 1)]
        covering = [e.right for e in estimates if e.low <= (all_right - e.right) / others <= e.high]
        assert hypergeom.pmf(covering, total, all_right, checks).sum() >= CONFIDENCE
    assert Estimate.of([True] * 30, 5000).low > 0.88
