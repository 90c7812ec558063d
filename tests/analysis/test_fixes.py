"""The tab's handlers, without a browser."""

import csv

import pytest

from app.errors import InputError
from app.media.source import Item
from app.project.example_set import key_of
from app.ui import explore, settings
from app.ui.explore import fixes, gallery, stress
from app.ui.explore.state import SWEEPING, findings_of, key_of_item, view_of
from app.ui.panels import Action
from tests.support.worked import items, leaf, source, zipped

CLASSES = ("oak", "maple", "ginkgo")
MARKUP = "<img src=x onerror=alert(1)>"


def act(visitor, action, file=None, **fields):
    if file:
        (item,) = (item for item in findings_of(visitor).study.items if item.name.endswith(file))
        fields["key"] = key_of_item(item)
    return {**explore.ACTIONS, "open": fixes.open_item}[action](visitor, Action(fields))


def labels(visitor):
    return sorted(test.label for test in findings_of(visitor).study.tests)


@pytest.fixture
def upload(tmp_path, uploaded):
    return lambda *files: uploaded(zipped(tmp_path / "t.zip", *files))


@pytest.fixture
def tested(visitor, upload):
    visitor.add(items(*(leaf(label, number) for label in CLASSES for number in (1, 2))))
    act(visitor, "add-tests", files=upload(*(leaf(label, 3) for label in CLASSES)))
    return visitor


def test_a_test_item_that_becomes_an_example_stops_counting(tested):
    act(tested, "promote", "oak-3.jpg")
    assert labels(tested) == ["ginkgo", "maple"] and len(tested.examples.items) == 7
    tested.project.undo()
    assert labels(tested) == ["ginkgo", "maple", "oak"]


def test_undo_takes_back_both_kinds_of_fix_in_order(tested):
    act(tested, "relabel", "oak-3.jpg", value="maple")
    act(tested, "remove", "oak-1.jpg")
    act(tested, "remove", "ginkgo-3.jpg")
    states = []
    for _ in range(3):
        tested.project.undo()
        states.append((len(tested.examples.items), labels(tested)))
    moved = ["ginkgo", "maple", "maple"]
    assert states == [(5, moved), (6, moved), (6, ["ginkgo", "maple", "oak"])]


def test_an_unreadable_collection_leaves_the_last_one(tested, upload, tmp_path):
    (broken := tmp_path / "oak" / "broken.jpg").parent.mkdir()
    broken.write_bytes(b"no picture")
    with pytest.raises(InputError, match=r"broken\.jpg"):
        act(tested, "add-tests", files=upload(broken))
    assert "oak-3.jpg" in act(tested, "open", "oak-3.jpg")


def test_a_fix_keeps_the_map(tested):
    before = findings_of(tested).layout
    act(tested, "relabel", "oak-1.jpg", value="maple")
    assert findings_of(tested).layout == before


def test_names_stay_text_in_every_view(tested):
    act(tested, "drop-tests")
    tested.edit_examples("renaming", lambda examples: examples.renamed("oak", MARKUP))
    act(tested, "relabel", "maple-1.jpg", value=MARKUP)
    act(tested, "disturbance", value="mirror")
    act(tested, "sweep", name="labels", items="all")
    tested.jobs.get(SWEEPING).wait()
    pages = [act(tested, "open", "maple-1.jpg"), *(trial.card for trial in stress.draw(tested))]
    for view in ("mistakes", "audits", "figures", "map", "sweeps"):
        act(tested, "view", value=view)
        pages += explore.draw_view(tested, view_of(tested))
    pages.append(act(tested, "report").path.read_text(encoding="utf-8"))
    assert "&lt;img src=x" in pages[0] and not any(MARKUP in page for page in pages)


def test_one_example_a_class_says_what_is_missing_and_can_still_be_stressed(visitor):
    visitor.add(items(leaf("oak"), leaf("maple")))
    with pytest.raises(InputError, match="only one example"):
        findings_of(visitor)
    assert "judged against itself" in next(stress.draw(visitor)).card


def test_a_test_item_that_is_also_an_example_is_stressed_without_itself(tested):
    tested.add(items(leaf("oak", 3)))
    (test,) = (test for test in tested.work.tests if test.label == "oak")
    act(tested, "stress", value=key_of(test.source))
    trial = next(stress.draw(tested))
    assert "left out" in trial.card and len(trial.why.classifier.examples) == len(tested.examples.items) - 1


def test_undo_after_a_test_collection_takes_back_only_that(tested):
    assert tested.project.undo() == "adding 3 test items"
    assert not tested.work.tests and len(tested.examples.items) == 6


@pytest.mark.parametrize("tests_first", [True, False])
def test_files_in_both_collections_are_duplicates_in_either_order(visitor, upload, tests_first):
    examples = [leaf(label, number) for label in CLASSES for number in (1, 2)]
    steps = [
        lambda: act(visitor, "add-tests", files=upload(*examples[::2], *(leaf(label, 3) for label in CLASSES))),
        lambda: visitor.add(items(*examples)),
    ]
    for step in steps if tests_first else steps[::-1]:
        step()
    findings = findings_of(visitor)
    assert len(findings.study.tests) == 6 and sum(pair.copy for pair in findings.audits.duplicates) == 3


def test_a_promoted_item_that_is_removed_is_gone(tested):
    act(tested, "promote", "oak-3.jpg")
    act(tested, "remove", "oak-3.jpg")
    assert not any(item.name.endswith("oak-3.jpg") for item in findings_of(tested).study.items)


def test_a_sweep_outlasts_a_move_of_the_sensitivity(tested):
    act(tested, "sweep", name="blur", items="all")
    settings.choose(tested, "during", sensitivity=0.2)
    findings_of(tested)
    tested.jobs.get(SWEEPING).wait()
    settings.choose(tested, "after", sensitivity=0.7)
    assert list(findings_of(tested).sweeps) == ["blur"]


def test_a_sweep_stops(tested):
    act(tested, "sweep", name="noise", items="all")
    job = tested.jobs.get(SWEEPING)
    tested.jobs.stop(job.id)
    assert job.wait(60) and job.is_stopped and not findings_of(tested).sweeps


def test_an_old_filter_does_not_hide_new_data(tested, upload):
    gallery.draw(tested, view_of(tested))
    act(tested, "filter-label", value="oak")
    assert "maple-3.jpg" not in gallery.draw(tested, view_of(tested))
    act(tested, "cell", label="oak", predicted="maple")
    gallery.draw(tested, view_of(tested))
    act(tested, "add-tests", files=upload(leaf("maple", 3), leaf("birch", 3)))
    assert "maple-3.jpg" in gallery.draw(tested, view_of(tested))


def test_the_table_marks_rows_that_are_not_counted(tested, upload):
    act(tested, "add-tests", files=upload(leaf("maple", 3), leaf("birch", 3)))
    with act(tested, "predictions").path.open(encoding="utf-8-sig") as file:
        assert {row["label"]: row["counted"] for row in csv.DictReader(file)} == {"maple": "true", "birch": "false"}


def test_merging_takes_the_test_items_along(tested):
    act(tested, "merge", label="oak", value="maple")
    assert labels(tested) == ["ginkgo", "maple", "maple"] and "oak" not in tested.examples.classes


def test_one_picture_under_two_labels_is_not_advised_to_be_deleted(visitor):
    visitor.add(
        [*items(leaf("oak"), leaf("oak", 2), leaf("maple"), leaf("maple", 2)), Item(source(leaf("oak")), "maple")]
    )
    act(visitor, "view", value="audits")
    *_, audits = explore.draw_view(visitor, view_of(visitor))
    assert "Check both labels" in audits and "One of each pair is enough" not in audits
