"""Splits, classes in names, and the files that only go with the examples."""

import pytest

from app import InputError
from app.collections.options import UnclearError
from app.papers.training.splits import stated_split


def labelled(collection):
    return {item.source.path.read_bytes().decode(): item.label for item in collection.items}


def pets(folder):
    return {f"{folder}/{label}/1.jpg": label for label in ("cat", "dog")}


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train", "test"),
        ("Training", "Testing"),
        ("data/train", "data/valid"),
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("training_set", "test_set"),
        ("TrainImages", "ValImages"),
        ("train2017", "val2017"),
        ("support", "query"),
        ("pets-train", "pets-eval"),
    ],
)
def test_the_training_split_is_the_examples_and_another_is_the_test(read, train, test):
    collection = read([*pets(train), *pets(test)])
    assert (labelled(collection), labelled(collection.test), collection.problems) == (pets(train), pets(test), [])
    assert "held out" in collection.reading


def test_splits_inside_each_class(read):
    collection = read([f"{label}/{split}/1.jpg" for label in ("cat", "dog") for split in ("train", "test")])
    assert labelled(collection) == {"cat/train/1.jpg": "cat", "dog/train/1.jpg": "dog"}
    assert collection.test.classes == ["cat", "dog"]


def test_a_subset_can_be_chosen(read):
    files = [*pets("train"), *pets("val"), *pets("test")]
    assert labelled(read(files).test) == pets("test")
    assert labelled(read(files, subset="val")) == pets("val")
    assert list(labelled(read(files, subset="all"))) == files


@pytest.mark.parametrize("loose", ["test/0.jpg", "test/unknown/0.jpg", "test/images/0.jpg"])
def test_an_unlabelled_split_is_neither_a_class_nor_a_test(read, loose):
    collection = read([*pets("train"), loose])
    assert (labelled(collection), collection.test) == (pets("train"), None)
    assert "1 test file not used" in collection.reading


def test_good_parts_and_their_defects(read):
    collection = read(["train/good/1.png", "test/good/1.png", "test/crack/1.png", "ground_truth/crack/1_mask.png"])
    assert (collection.classes, collection.test.classes, collection.problems) == (["good"], ["crack", "good"], [])
    assert "1 mask left out" in collection.reading


@pytest.mark.parametrize("classes", [("car", "train"), ("invalid", "valid"), ("mask", "no_mask"), ("0", "1")])
def test_a_class_may_have_the_name_of_a_split_or_a_mask(read, classes):
    collection = read([f"{label}/1.jpg" for label in classes])
    assert (tuple(collection.classes), collection.is_plain) == (classes, True)


def test_splits_of_other_classes_are_for_training_and_not_for_a_report(read):
    collection = read([f"train/{c}/1.jpg" for c in "abcd"] + [f"test/{c}/1.jpg" for c in "yz"])
    assert (collection.test, list(collection.disjoint_splits)) == (None, ["test"])
    split = stated_split("abcdyz", 0, [], ["y", "z"])
    assert (split.test, sorted(split.training + split.validation)) == (["y", "z"], list("abcd"))


@pytest.mark.parametrize("pattern", ["{}.{}.jpg", "train/{}_0{}.jpg", "images/{} ({}).JPG", "{1}-{0}.mp4", "{}{}.png"])
def test_classes_in_names(read, pattern):
    expected = {pattern.format(label, number): label for label in ("Lime", "red_onion") for number in (1, 2)}
    assert labelled(read(list(expected))) == expected


@pytest.mark.parametrize(
    ("files", "readings"),
    [
        (["cat/1.jpg", "dog/1.jpg", "test/1.jpg"], [["cat", "dog"], ["cat", "dog", "test"]]),
        (["train/cat/1.jpg", "train/dog/1.jpg", "new/1.jpg"], [["cat", "dog"], ["new", "train"]]),
        (["pets/cat_1.jpg", "pets/dog_1.jpg"], [["pets"], ["cat", "dog"]]),
        (["train/1.jpg", "train/2.jpg"], [["train"]]),
        (["beach.jpg", "home.jpg"], [["beach", "home"]]),
    ],
)
def test_each_way_out_of_a_doubt_gives_its_reading(read, files, readings):
    with pytest.raises(UnclearError) as doubt:
        read(files)
    assert [read(files, **{c.option: c.value}).classes for c in doubt.value.choices] == readings
    assert all(choice.flag in str(doubt.value) for choice in doubt.value.choices)


def test_a_class_in_a_name_keeps_its_own_digits(read):
    names = [f"{label}_2020_0{number}.mp4" for label in ("7up", "wave1", "wave2") for number in (1, 2)]
    assert read(names).classes == ["7up", "wave1", "wave2"]


@pytest.mark.parametrize("names", ["IMG_1 DSC_2 VID_3", "a3f9c2 b07e11 c9d4e5", "0101_1 0101_2 0102_1 0102_2"])
def test_cameras_hashes_and_dates_name_no_classes(read, names):
    with pytest.raises(InputError, match="no classes found"):
        read([f"{name}.jpg" for name in names.split()])


def test_side_files_are_not_examples(read):
    kept = ["a/GX01.MP4", "a/IMG_1.HEIC", "b/DSC1.JPG"]
    collection = read(
        [*kept, "a/GL01.LRV", "a/GX01.THM", "a/IMG_1.MOV", "b/DSC1.NEF", "b/DJI_1.lrf", "a/GX01_thumb.jpg"]
    )
    assert (list(labelled(collection)), collection.problems) == (kept, [])
    assert "6 side files left out" in collection.reading
