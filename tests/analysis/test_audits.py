import random
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from app.analysis.audits import audit
from app.analysis.duplicates import ACROSS, LEAK, WITHIN, find_duplicates
from app.analysis.fingerprints import Fingerprints
from app.analysis.labels import confused_pairs, outliers, suspect_labels
from app.analysis.shortcut import find_shortcut
from app.analysis.sweeps import mislabelled
from app.media.source import Item
from tests.support.media import moving_scene, read_all, write_clip, write_image
from tests.support.studies import WIDTH, at, clusters, described, study_of
from tests.support.worked import ASSETS, items, leaf, source


@pytest.mark.parametrize("seed", range(3))
def test_swapped_labels_are_the_suspects(seed):
    examples = clusters(8, 12, seed=seed)
    spoilt = mislabelled(examples, 0.1, random.Random(seed))
    truth = {wrong: right.label for wrong, right in zip(spoilt, examples, strict=True) if wrong != right}
    found = {suspect.item: suspect.suggested for suspect in suspect_labels(study_of(spoilt))}
    assert len(found.items() & truth.items()) >= 0.8 * max(len(truth), len(found))


def test_a_hard_set_does_not_have_its_mistakes_blamed_on_its_labels():
    study = study_of(clusters(6, 15, spread=0.45))
    assert len(study.mistakes) > 15 and len(suspect_labels(study)) <= 2


def test_a_test_item_can_be_a_suspect():
    first, *rest = clusters(3, 4, seed=1)
    study = study_of(clusters(3, 4), [replace(first, item=replace(first.item, label="c2")), *rest])
    assert [(s.item.name, s.suggested) for s in suspect_labels(study)] == [(first.name, "c0")]


def test_an_example_like_nothing_else_is_an_outlier():
    examples, stray = clusters(3, 8), at(-torch.ones(WIDTH), "c1", "stray")
    assert not outliers(study_of(examples))
    assert [outlier.item for outlier in outliers(study_of([*examples, stray]))] == [stray]


def test_one_class_under_two_names_is_a_confused_pair():
    examples = clusters(3, 10)
    twins = [replace(example, item=replace(example.item, label="twin")) for example in clusters(1, 10, seed=1)]
    assert not confused_pairs(study_of(examples).outcomes)
    assert [pair.labels for pair in confused_pairs(study_of([*examples, *twins]).outcomes)] == [("c0", "twin")]


def test_the_worked_leaves_raise_no_alarm():
    leaves = described(items(*sorted((ASSETS / "leaves" / "examples").glob("*/*.jpg"))))
    assert audit(study_of(leaves), Fingerprints()).count == 0


def test_resized_and_reencoded_images_are_duplicates(tmp_path):
    def copy(label, under):
        small = cv2.resize(read_all(leaf(label))[0], None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
        return Item(source(write_image(tmp_path / f"{label}.webp", small, quality=50)), under)

    originals = items(*(leaf(label, number) for label in ("oak", "maple", "birch") for number in (1, 2, 3)))
    examples = described([*originals, copy("oak", "oak"), copy("maple", "birch")])
    found = find_duplicates(study_of(examples, described([copy("birch", "birch")])), Fingerprints())
    assert [(pair.first.name, pair.second.name, pair.kind) for pair in found] == [
        ("oak-1.jpg", "oak.webp", WITHIN),
        ("maple-1.jpg", "maple.webp", ACROSS),
        ("birch-1.jpg", "birch.webp", LEAK),
    ]
    assert "inflates" in found[2].sentence


def test_a_slight_crop_is_a_near_duplicate(tmp_path):
    crop = write_image(tmp_path / "oak" / "crop.png", read_all(leaf("oak"), rectangle=(0.03, 0.03, 0.97, 0.97))[0])
    leaves = items(*(leaf(label, number) for label in ("oak", "maple", "birch") for number in (1, 2, 3)), crop)
    found = find_duplicates(study_of(described(leaves)), Fingerprints())
    assert [(pair.first.name, pair.second.name) for pair in found] == [("oak-1.jpg", "crop.png")]


def test_a_clip_is_a_copy_at_another_size_and_rate_but_not_when_reversed(tmp_path):
    frames = moving_scene(48)
    forwards = write_clip(tmp_path / "on" / "a.mp4", frames, 24)
    small = (cv2.resize(frame, (120, 90), interpolation=cv2.INTER_AREA) for frame in frames[::2])
    copy = write_clip(tmp_path / "on" / "b.avi", small, 12, codec="mpeg4")
    backwards = write_clip(tmp_path / "back" / "c.mp4", frames[::-1], 24)
    found = find_duplicates(study_of(described(items(forwards, copy, backwards))), Fingerprints())
    assert [(pair.first.name, pair.second.name) for pair in found if pair.copy] == [("a.mp4", "b.avi")]


@pytest.mark.parametrize("by_class", [True, False])
def test_the_shortcut_is_found_only_where_scenes_go_with_classes(by_class):
    rng = np.random.default_rng(0)
    scenes = rng.integers(0, 200, (3, 8, 8, 3))
    examples = [replace(e, features=replace(e.features, duration_seconds=1.0)) for e in clusters(3, 6)]
    pictures = {}
    for number, example in enumerate(examples):
        picture = scenes[number // 6 if by_class else number % 3] + rng.integers(0, 40, (8, 8, 3))
        picture[3:5, 3:5] = 100 * (number // 6)  # the subject always tells the class
        pictures[example.item.source] = picture.astype(np.uint8).repeat(8, 0).repeat(8, 1)
    shortcut = find_shortcut(examples, Fingerprints(pictures.__getitem__))
    assert (shortcut and shortcut.accuracy) == (1.0 if by_class else None)
