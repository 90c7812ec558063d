"""Clips that are kept as folders of numbered pictures."""

import json
import shutil
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from app import InputError, open_collection, open_files
from app.collections.given import source_of
from app.collections.options import UnclearError
from app.collections.saved import MANIFEST, save_set
from app.media.reader import open_footage
from app.project.project import Project
from tests.support.collections import frame_files, make_folder, make_zip
from tests.support.media import moving_scene, read_all, scene

RIGHT = moving_scene(12, (64, 48))
CLIPS = frame_files("set/right/v1/{}.png", RIGHT) | frame_files("set/left/v2/img_{:05}.png", RIGHT[::-1])
RANDOM = np.random.default_rng(0)
UNRELATED = [np.kron(RANDOM.integers(0, 255, (6, 8, 3)), np.ones((8, 8, 1))).astype(np.uint8) for _ in range(12)]
IN_ONE_JIG = [scene(place, (64, 48)) for place in RANDOM.uniform(0.4, 0.5, 12)]


def test_each_folder_is_one_clip_in_natural_order(read):
    collection = read(CLIPS, fps=6)
    assert [item.source.name for item in collection.items] == ["left/v2", "right/v1"]
    assert collection.reading.startswith("2 classes, 2 clips") and "at 6 a second" in collection.reading
    assert np.array_equal(read_all(collection.items[1].source.path), RIGHT)
    assert open_footage(collection.items[1].source).duration_seconds == 2


@pytest.mark.parametrize("pictures", [UNRELATED, IN_ONE_JIG, RIGHT[:5]], ids=["unrelated", "one jig", "few"])
def test_numbering_alone_makes_no_clip(read, pictures):
    assert len(read(frame_files("a/b/c/{}.png", pictures)).items) == len(pictures)


def test_photos_among_clips_stay_photos_unless_an_option_says(read):
    files = CLIPS | frame_files("set/left/v3/{}.png", RIGHT[::-1]) | frame_files("set/left/v4/{}.png", UNRELATED)
    assert read(files).summary.startswith("2 classes, 3 clips and 12 images")
    assert "set/left/v4/ are photos" in read(files).reading
    assert [len(read(files, numbered=numbered).items) for numbered in ("frames", "photos")] == [4, 48]


def test_frames_directly_in_a_class_folder_are_asked_about(read):
    files = frame_files("right/{}.png", RIGHT) | frame_files("left/{}.png", RIGHT[::-1])
    with pytest.raises(UnclearError, match=r"--numbered frames.*--numbered photos"):
        read(files)
    assert [(i.label, i.source.name) for i in read(files, numbered="frames").items] == [("left",) * 2, ("right",) * 2]
    assert len(read(files, numbered="photos").items) == 24


@pytest.mark.parametrize("pattern", ["{label}_01/{{}}.png", "{label}/take1_{{}}.png {label}/take2_{{}}.png"])
def test_clips_named_by_their_folder_or_their_prefix(read, pattern):
    names = [name for label in ("up", "wave") for name in pattern.format(label=label).split()]
    collection = read({file: content for name in names for file, content in frame_files(name).items()})
    assert (collection.classes, len(collection.items)) == (["up", "wave"], len(names))


@pytest.mark.parametrize("text", ["right/v1 12 a\nleft/v2 12 b", "set/right/v1 a\nset/left/v2 b", "v1.avi a\nv2.avi b"])
@pytest.mark.parametrize("given", ["", "list.txt"])
def test_a_list_names_folders_of_frames(read, text, given):
    collection = read(CLIPS, {"list.txt": text}, given)
    assert (collection.classes, collection.problems) == (["a", "b"], [])
    assert np.array_equal(read_all(collection.items[0].source.path), RIGHT)


def test_frames_that_a_table_names_one_by_one_are_images(read):
    rows = "".join(f"{number}.png,{'early' if number < 7 else 'late'}\n" for number in range(1, 13))
    assert read(frame_files("{}.png"), {"t.csv": "file,label\n" + rows}).summary.startswith("2 classes, 12 images")


@pytest.mark.parametrize("make", [make_folder, make_zip])
def test_a_query_or_a_recording(tmp_path, make):
    path = make(tmp_path / "query", frame_files("{}.png", RIGHT))
    (query,) = open_files(path)
    assert (query.name, open_footage(query).duration_seconds) == (str(path), 12 / 25)
    recording = source_of(path, "recording")
    assert np.array_equal(read_all(recording.path), RIGHT)
    assert len(open_files(path, numbered="photos")) == 12
    with pytest.raises(InputError, match=r"12 files.*--numbered frames"):
        source_of(make(tmp_path / "photos", frame_files("{}.png", UNRELATED)), "recording")


def test_a_damaged_frame_is_named(read):
    clip = read(CLIPS | {"set/right/v1/5.png": b"?"}, numbered="frames").items[1].source
    with pytest.raises(InputError, match=r"5\.png"):
        read_all(clip.path)


def test_a_saved_set_keeps_frames_rate_and_trims(read, tmp_path):
    rows = {"t.csv": "file,label,start_frame,end_frame\nv1,early,0,6\nv1,late,6,12"}
    save_set(read(CLIPS, rows, fps=3), tmp_path / "a.lens", model={})
    late = (opened := open_collection(tmp_path / "a.lens")).items[1]
    assert (opened.reading, late.source.trim) == ("2 classes, 2 clips, from a saved set", (2, 4))
    assert np.array_equal(read_all(late.source.path, trim=late.source.trim), RIGHT[6:])
    with ZipFile(tmp_path / "a.lens") as archive:
        assert json.loads(archive.read(MANIFEST))["version"] == 2


def test_an_id_is_a_folder_and_not_a_frame(read):
    files = frame_files("all/7/{:05}.png", RIGHT) | frame_files("all/12/{:05}.png", RIGHT[:10])
    collection = read(files, {"train.csv": "7;swipe left\n12;swipe right"})
    assert [(i.source.name, i.label) for i in collection.items] == [("all/7", "swipe left"), ("all/12", "swipe right")]


def test_a_project_keeps_a_clip_of_frames(read, tmp_path):
    item = read(CLIPS, fps=6).items[1]
    project = Project(tmp_path / "project", name="mine")
    with project.files.copying([item.source]) as (kept,):
        project.change("adding", lambda work: replace(work, recording=kept))
    project.files.close()
    shutil.rmtree(tmp_path / "set")
    recording = Project(tmp_path / "project").now.work.recording
    assert (open_footage(recording).duration_seconds, recording.name) == (2, "right/v1")
    assert np.array_equal(read_all(recording.path), RIGHT)
