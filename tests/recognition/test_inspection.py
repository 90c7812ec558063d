"""One class of images, through the library and the commands."""

import csv
import json
import pickle
import shutil

import numpy as np
import pytest
from PIL import Image

from app import InputError, Lens
from app.analysis.inspections import auroc
from app.cli import main
from app.media.source import Item
from app.recognition import inspector
from app.recognition.limits import limit_for, lowered
from assets.parts import render_part
from benchmarks.drawn_parts import SETS
from tests.support.parts import GOOD_PARTS, part, write_test_parts
from tests.support.worked import action, leaf, source

EXAMPLES = sorted(GOOD_PARTS.glob("good/*"))


@pytest.fixture(scope="module")
def lens():
    return Lens().fit(GOOD_PARTS)


def test_the_verdict_the_familiarity_and_the_boxes_agree_at_every_sensitivity(lens):
    for answer in lens.predict([part("good"), part("chip")]):
        flagged = []
        for sensitivity in np.linspace(0, 1, 21).tolist():
            said = json.loads(json.dumps(answer.at_sensitivity(sensitivity).to_json(), allow_nan=False))
            over = said["score"] > said.get("limit", np.inf)
            assert said["unknown"] == over == bool(said["boxes"]) == (said["familiarity"] < sensitivity)
            flagged.append(over)
        assert flagged == sorted(flagged) and flagged[0] != flagged[-1]


def test_a_thin_crack_in_a_tall_picture_is_masked_at_the_pictures_size(tmp_path):
    design, _ = SETS["drawn_tall_cracks"]
    lens = Lens().fit({"good": [render_part(seed, None, design)[0] for seed in range(3)]})
    picture, crack = render_part(3, "crack", design)
    why = lens.explain(picture)
    why.save(tmp_path)
    mask = np.asarray(Image.open(tmp_path / "mask.png")) > 0
    assert Image.open(tmp_path / "heat.png").size[::-1] == mask.shape == crack.shape
    assert mask[crack].mean() > 0.7 and mask.mean() < 0.05
    assert why.maps["difference"].shape == (1, 51, 20)


@pytest.mark.parametrize("copies", [1, 3])
def test_one_example_or_near_copies_of_it_pass_a_good_part_and_flag_a_chip(copies):
    picture = np.asarray(Image.open(EXAMPLES[0]))
    shots = picture + np.random.default_rng(0).normal(0, 2, (copies, *picture.shape))
    lens = Lens().fit({"good": list(shots.clip(0, 255).astype(np.uint8))})
    assert [answer.unknown for answer in lens.predict([part("good"), part("chip")])] == [False, True]


def test_examples_that_say_nothing_of_their_variety_still_give_a_limit():
    black = np.zeros((3, 200, 3), np.uint8)
    for example in (EXAMPLES[0], black):
        answers = Lens().fit({"good": [example, example]}).predict([example, leaf("oak")])
        assert [answer.unknown for answer in answers] == [False, True]


def test_another_leaf_of_the_kind_passes_and_other_things_do_not():
    for count in (1, 2):
        lens = Lens().fit({"maple": [leaf("maple", number + 1) for number in range(count)]})
        queries = [leaf("maple", 3), part("good"), np.zeros((60, 80, 3), np.uint8)]
        assert [answer.unknown for answer in lens.predict(queries)] == [False, True, True]


def test_a_gross_defect_among_the_examples_does_not_hide_a_slighter_one(lens):
    taught = Lens().fit({"good": EXAMPLES, "none of these": [part("chip")]})
    queries = [part("good"), part("missing-hole")]
    assert [answer.unknown for answer in taught.predict(queries)] == [False, True]
    assert taught.predict(queries)[0].inspection == lens.predict(queries)[0].inspection


def test_examples_of_defects_lower_the_limit_only_where_that_misjudges_fewer():
    good = [1.0, 2.0, 3.0]
    assert lowered(6, good, [5.0, 9.0]) == 4
    assert lowered(6, good, [9.0]) == lowered(6, good, [0.5]) == lowered(6, good, []) == 6


def test_a_limit_for_a_false_alarm_rate_keeps_to_it():
    good, defective = np.random.default_rng(0).normal([[5], [6]], 1, (2, 40)).round(1).tolist()
    for rate in (0, 0.05, 0.1, 0.33):
        limit = limit_for(rate, good, defective)
        assert (
            np.greater(good, limit).mean() <= rate < np.greater_equal(good, max(s for s in good if s <= limit)).mean()
        )
    assert auroc([1, 2], [2, 3]) == 3.5 / 4


def test_of_many_examples_the_most_varied_are_kept(monkeypatch):
    monkeypatch.setattr(inspector, "KEPT_EXAMPLES", 2)
    lens = Lens().fit({"good": [*EXAMPLES, leaf("oak")]})
    kept = lens.recogniser.inspector(lens.classifier).good.pictures
    assert kept == [lens.recogniser.patch_describer.describe_one(source(file)) for file in (EXAMPLES[0], leaf("oak"))]


def test_a_pickle_and_a_replay_give_the_same_inspection(lens):
    (expected,) = lens.predict(part("scratch"))
    ((replayed,),) = lens.replay([([Item(source(file), "good") for file in EXAMPLES], [source(part("scratch"))])])
    (unpickled,) = pickle.loads(pickle.dumps(lens)).predict(part("scratch"))
    assert replayed.inspection.score == unpickled.inspection.score == expected.inspection.score


def test_clips_and_several_classes_are_not_inspected():
    for examples in ({"wave": [action("wave")]}, {"oak": [leaf("oak")], "maple": [leaf("maple")]}):
        assert "score" not in Lens().fit(examples).predict(leaf("oak", 2))[0].to_json()


def test_predict_says_it_in_the_words_of_the_job(tmp_path, capsys):
    table = tmp_path / "answers.csv"
    main(["predict", "--support", str(GOOD_PARTS), str(part("good")), str(part("chip")), "--csv", str(table)])
    _, passed, flagged = capsys.readouterr().out.splitlines()
    assert passed.startswith("looks like the examples") and flagged.startswith("differs here")
    good, chipped = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
    assert float(good["score"]) < float(good["limit"]) < float(chipped["score"])
    assert float(chipped["probability"]) < 0.5 < float(good["probability"]) and len(chipped["familiarity"]) > 10


def test_report_takes_the_mvtec_layout_and_its_limit_is_saved_with_the_set(tmp_path, capsys):
    layout, saved = tmp_path / "plates", tmp_path / "plates.lens"
    shutil.copytree(GOOD_PARTS, layout / "train")
    write_test_parts(layout / "test")
    outputs = ["-o", str(tmp_path / "report.html"), "--csv", str(tmp_path / "report.csv")]
    main(["report", "--support", str(layout), "--json", *outputs])
    found = json.loads(capsys.readouterr().out)
    assert (found["good"], found["defective"], found["auroc"], found["caught"]) == (3, 2, 1, 1)

    main(["report", "--support", str(layout), "--limit", "1.5", *outputs])
    assert "0% of the defects caught" in capsys.readouterr().out
    assert "Defects that passed" in (tmp_path / "report.html").read_text(encoding="utf-8")

    limit = found["limits"][0]["limit"]
    main(["learn", str(layout), "--limit", str(limit), "-o", str(saved)])
    assert Lens.load(saved).predict(part("good"))[0].inspection.limit == limit != found["limit"]
    assert Lens.load(saved, limit=0).predict(part("good"))[0].inspection.limit == found["limit"]


def test_what_cannot_be_reported_on_is_refused(lens):
    with pytest.raises(InputError, match="add a test collection"):
        lens.report()
    with pytest.raises(InputError, match="call its good pictures “good”"):
        lens.report({"fine": [part("good")], "chip": [part("chip")]})
    with pytest.raises(InputError, match="the limit must be a number"):
        Lens(limit=float("nan"))
