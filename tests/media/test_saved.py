import errno
import json
import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.collections.reading import Collection, read_collection
from app.collections.saved import MANIFEST, save_set
from app.errors import InputError
from app.media.names import class_key, one_line
from app.media.source import Item, Source
from tests.support.media import read_all

VERSION_1 = Path(__file__).with_name("version_1.lens")
names = st.text(min_size=1, max_size=12).map(one_line).filter(bool)
halves = st.floats(0.01, 0.5)
parts = st.tuples(st.none() | st.tuples(halves, st.floats(1, 99)), st.none() | st.tuples(*[halves] * 4))


def whole(collection):
    items = [(replace(i.source, path=Path()), i.source.path.read_bytes(), i.label, i.group) for i in collection.items]
    return items, collection.classes, collection.descriptions


def with_manifest(path, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(change(json.loads(old.read(name)))) if name == MANIFEST else old.read(name))
    return path


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.lists(names, min_size=1, max_size=3, unique_by=class_key), st.data())
def test_a_set_opens_whole_when_its_sources_are_gone(labels, data):
    with tempfile.TemporaryDirectory() as temporary:
        root, items = Path(temporary), []
        for number, label in enumerate(labels * 2):
            (root / str(number)).write_bytes(data.draw(st.binary(max_size=2)))
            source = Source(root / str(number), data.draw(names | st.just("../../x")), *data.draw(parts))
            items.append(Item(source, label, data.draw(st.none() | st.text())))
        collection = Collection(items, [], {labels[0]: data.draw(st.text())})
        expected = whole(collection)
        save_set(collection, root / "set.lens", model={"backbone": "any"})
        for item in items:
            item.source.path.unlink()
        assert whole(read_collection(root / "set.lens", root / "scratch", confined=True)) == expected


def test_version_1_still_opens(tmp_path):
    collection = read_collection(VERSION_1, tmp_path)
    assert (collection.classes, collection.descriptions) == (["café", "動く"], {"動く": "a rolling ball"})
    still, clip = collection.items
    assert (still.group, still.source.rectangle, clip.source.trim) == ("g1", (0, 0, 0.5, 0.5), (0.04, 0.12))
    assert read_all(still.source.path, rectangle=still.source.rectangle)[0].shape == (12, 16, 3)
    assert len(read_all(clip.source.path, trim=clip.source.trim)) == 2


def test_later_fields_are_ignored_and_later_versions_refused(tmp_path):
    assert read_collection(with_manifest(tmp_path / "a", lambda m: m | {"new": 1, "model": {}}), tmp_path).items
    with pytest.raises(InputError, match="newer"):
        read_collection(with_manifest(tmp_path / "a", lambda m: {"version": 3}), tmp_path)


@pytest.mark.parametrize("field", [{"file": "../x"}, {"class": "?"}, {"trim": [1]}, {"name": 3}, {"group": []}])
def test_a_bad_manifest_is_refused(tmp_path, field):
    path = with_manifest(tmp_path / "a", lambda m: m | {"examples": [m["examples"][0] | field]})
    with pytest.raises(InputError, match="damaged"):
        read_collection(path, tmp_path)


def test_a_damaged_set_opens_whole_or_not_at_all(tmp_path):
    data, expected = VERSION_1.read_bytes(), whole(read_collection(VERSION_1, tmp_path))
    for place in range(0, len(data), 13):
        for damaged in (data[:place], data[:place] + bytes([data[place] ^ 0x55]) + data[place + 1 :]):
            (tmp_path / "a.lens").write_bytes(damaged)
            try:
                assert whole(read_collection(tmp_path / "a.lens", tmp_path, name="mine")) == expected
            except InputError as error:
                assert str(error).startswith("mine")


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    collection = read_collection(VERSION_1, tmp_path / "scratch")
    (tmp_path / "a.lens").write_bytes(b"old")
    monkeypatch.setattr(shutil, "copyfileobj", full)
    with pytest.raises(InputError, match=r"a\.lens: could not be written \(No space"):
        save_set(collection, tmp_path / "a.lens", model={})
    assert [file.read_bytes() for file in tmp_path.iterdir() if file.is_file()] == [b"old"]
