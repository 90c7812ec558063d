import shutil
from dataclasses import replace

import pytest

from app.errors import InputError
from app.media.source import Item
from app.project.example_set import ExampleSet
from app.ui import editor, settings, teaching
from app.ui.panels import Action
from app.ui.recognise import classes, welcome
from tests.support.worked import action, items, leaf, source


def labels(visitor):
    return [item.label for item in visitor.examples.items]


def test_examples_outlive_their_files(visitor, tmp_path):
    copy = shutil.copyfile(leaf("oak"), tmp_path / "mine.jpg")
    visitor.add([Item(source(copy), "oak"), *items(leaf("maple"))])
    copy.unlink()
    assert visitor.examples.items[0].source.path.read_bytes() == leaf("oak").read_bytes()
    assert visitor.lens().classifier.predict([visitor.check(source(leaf("oak")))])[0].label == "oak"


def test_bad_and_repeated_files_are_named_and_the_rest_go_on(visitor, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    visitor.add(items(leaf("oak")))
    again = [Item(source(tmp_path / "notes.jpg"), "oak"), Item(source(leaf("oak")), "OAK"), *items(leaf("maple"))]
    unreadable, repeated, contradictory = visitor.add([*again, Item(source(leaf("oak")), "maple")])
    assert (
        unreadable.startswith("notes.jpg") and "already has" in repeated and "both “oak” and “maple”" in contradictory
    )
    assert labels(visitor) == ["oak", "maple", "maple"]


def test_a_set_that_cannot_be_read_replaces_nothing(visitor, tmp_path):
    (tmp_path / "empty.mp4").touch()
    visitor.add(items(leaf("oak")))
    assert visitor.add([Item(source(tmp_path / "empty.mp4"), "x")], first=welcome.without_examples)
    assert labels(visitor) == ["oak"]


def test_adding_one_example_describes_only_that_one(visitor, monkeypatch):
    visitor.add(items(leaf("oak"), leaf("maple")))
    before, describer, asked = visitor.lens().classifier, visitor.lens().recogniser.describer, []
    assert visitor.lens().classifier is before
    describe = describer.describe
    monkeypatch.setattr(describer, "describe", lambda sources: describe(asked.append(s.name) or s for s in sources))
    visitor.add(items(leaf("birch")))
    assert set(asked) == {"birch-1.jpg"} and visitor.lens().classifier.support[:2] == before.support


@pytest.mark.parametrize(
    ("bound", "message"),
    [({"examples": 1}, "2 examples"), ({"classes": 3}, "4 classes"), ({"visitor_bytes": 9}, "limit")],
)
def test_bounds_refuse_before_anything_changes(visitor, bound, message):
    visitor.files.bounds = replace(visitor.files.bounds, **bound)
    with pytest.raises(InputError, match=message):
        visitor.add(items(leaf("oak"), leaf("maple")))
    assert visitor.examples == ExampleSet()


def test_class_names():
    examples = ExampleSet({}).adding(items(leaf("oak"), leaf("maple"))).described({"oak": " lobed\nleaf "})
    renamed = examples.renamed("oak", "  Red   oak ")
    assert (renamed.classes, renamed.descriptions) == (("Red oak", "maple"), {"Red oak": "lobed leaf"})
    assert renamed.items[0].label == "Red oak" and renamed.with_class("red OAK") == renamed
    assert examples.renamed("oak", "Maple").by_class().keys() == {"maple"}
    for name in ("", "x" * 201):
        with pytest.raises(InputError):
            examples.renamed("oak", name)
    assert ExampleSet({"Class 2": "id"}).with_class().classes == ("Class 2", "Class 3")


def test_scratch_folders_keep_only_the_latest(visitor):
    folders = [visitor.files.scratch("tab", keep=2) for _ in range(3)]
    assert [folder.exists() for folder in folders] == [False, True, True]


def test_trim_and_rectangle(visitor):
    visitor.add(items(action("wave")))

    def edit(**fields):
        usual = {"left": "0", "top": "0", "width": "100", "height": "100", "duration": "2", "start": "0", "end": "2"}
        which = {"key": visitor.examples.key_of(visitor.examples.items[0]), "class": visitor.examples.ids["wave"]}
        editor.change_example(visitor, Action(which | usual | fields))
        edited = visitor.examples.items[0].source
        return edited.trim, edited.rectangle

    assert edit(start="0.5", left="50", width="80") == ((0.5, 2), (0.5, 0, 0.5, 1))
    for bad in ({"start": "2"}, {"start": "90", "end": "99"}, {"width": "nan"}, {"top": "100"}, {"left": None}):
        with pytest.raises(InputError):
            edit(**bad)
    assert edit() == (None, None)


def test_saving_needs_examples(visitor):
    with pytest.raises(InputError, match="no examples"):
        classes.save(visitor, Action({}))


def test_a_large_class_is_folded_until_asked(visitor):
    crops = [replace(source(leaf("oak")), rectangle=(0, 0, 1, 1 - index / 50)) for index in range(14)]
    with visitor.keeping(crops) as kept:
        visitor.edit_examples("adding", lambda _: ExampleSet({}).adding(Item(crop, "oak") for crop in kept))
    assert classes.draw(visitor).count("<img") == 10 and ">+4<" in classes.draw(visitor)
    classes.unfold(visitor, Action({"class": visitor.examples.ids["oak"]}))
    assert classes.draw(visitor).count("<img") == 14


def test_files_follow_a_class_that_is_renamed_while_they_are_read(visitor, monkeypatch):
    def rename_meanwhile(*arguments):
        monkeypatch.undo()
        teaching.rename(visitor, "first", "tree")
        teaching.rename(visitor, "first", " oak ")
        return visitor.read(*arguments)

    monkeypatch.setattr(visitor, "read", rename_meanwhile)
    visitor.add([Item(source(leaf("oak")), "Class 1")], into="first")
    assert (labels(visitor), visitor.examples.classes) == (["oak"], ("oak", "Class 2"))


def test_a_saved_set_opens_as_it_was_saved_whatever_was_renamed_since(visitor, uploaded):
    visitor.add(items(leaf("oak"), leaf("maple")), first=welcome.without_examples)
    saved = uploaded(classes.save(visitor, Action({})).path)
    classes.remove_class(visitor, Action({"class": visitor.examples.ids["oak"]}))
    teaching.rename(visitor, visitor.examples.ids["maple"], "oak")
    classes.import_collection(visitor, Action({"files": saved}))
    assert [(item.source.name, item.label) for item in visitor.examples.items] == [
        ("oak-1.jpg", "oak"),
        ("maple-1.jpg", "maple"),
    ]


def test_a_saved_set_brings_back_its_settings(visitor, uploaded):
    visitor.add(items(leaf("oak"), leaf("maple")))
    settings.choose(visitor, "choosing", model="saml", sensitivity=0.8)
    chosen, saved = visitor.settings, uploaded(classes.save(visitor, Action({})).path)
    visitor.project.clear()
    assert visitor.settings != chosen
    classes.import_collection(visitor, Action({"files": saved}))
    assert visitor.settings == chosen


def test_a_file_that_is_corrected_twice_moves(visitor):
    visitor.add(items(leaf("oak"), leaf("maple")))
    for label in ("oak", "maple", "maple"):
        teaching.teach(visitor, source(leaf("birch")), label)
    assert labels(visitor) == ["oak", "maple", "maple"]
    assert visitor.project.undo() == "teaching birch-1.jpg as “maple”"
    assert labels(visitor) == ["oak", "maple", "oak"]
