"""The tab's handlers, without a browser."""

import pytest

from app.errors import InputError
from app.ui import explore
from app.ui.example_set import key_of
from app.ui.explore import fixes, stress
from app.ui.explore.state import findings_of, view_of
from app.ui.panels import Action
from tests.support.worked import items, leaf, zipped

CLASSES = ("oak", "maple", "ginkgo")
MARKUP = "<img src=x onerror=alert(1)>"


def act(visitor, action, file=None, **fields):
    if file:
        (item,) = (item for item in findings_of(visitor).study.items if item.name.endswith(file))
        fields["key"] = key_of(item.item)
    return {**explore.ACTIONS, "open": fixes.open_item}[action](visitor, Action(fields))


def labels(visitor):
    return sorted(test.label for test in findings_of(visitor).study.tests)


@pytest.fixture
def upload(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    (tmp_path / "up").mkdir()
    return lambda *files: [{"path": str(zipped(tmp_path / "up" / "t.zip", *files)), "name": "t.zip"}]


@pytest.fixture
def tested(visitor, upload):
    visitor.add(items(*(leaf(label, number) for label in CLASSES for number in (1, 2))))
    act(visitor, "add-tests", files=upload(*(leaf(label, 3) for label in CLASSES)))
    return visitor


def test_a_test_item_that_becomes_an_example_stops_counting(tested):
    act(tested, "promote", "oak-3.jpg")
    assert labels(tested) == ["ginkgo", "maple"] and len(tested.examples.items) == 7
    act(tested, "undo")
    assert labels(tested) == ["ginkgo", "maple", "oak"]


def test_undo_takes_back_both_kinds_of_fix_in_order(tested):
    act(tested, "relabel", "oak-3.jpg", value="maple")
    act(tested, "remove", "oak-1.jpg")
    act(tested, "remove", "ginkgo-3.jpg")
    states = []
    for _ in range(3):
        act(tested, "undo")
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
    tested.change("renaming", lambda examples: examples.renamed("oak", MARKUP))
    act(tested, "relabel", "maple-1.jpg", value=MARKUP)
    act(tested, "disturbance", value="mirror")
    act(tested, "sweep", name="labels", items="all")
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
    assert next(stress.draw(visitor)).why.classifier is visitor.lens().classifier
