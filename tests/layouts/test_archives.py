"""Tars, and archives inside folders or other archives."""

import tarfile
import zipfile
from pathlib import Path

import pytest

from app import InputError, open_collection, open_files
from app.collections.reading import read_collection
from app.media import archives
from tests.support.collections import contents, encoded, make_tar, make_zip, zipped
from tests.support.media import read_all, scene

PETS = {"cat/1.jpg": b"cat", "dog/1.jpg": b"dog"}
PET_CONTENTS = [("cat", b"cat"), ("dog", b"dog")]
SAVED = Path(__file__).parents[1] / "media" / "version_1.lens"


def test_an_archive_for_each_class(read, tmp_path):
    files = {"cat.zip": zipped({"1.jpg": b"cat"}), "dog.zip": zipped({"dog/1.jpg": b"dog", "__MACOSX/._1": b""})}
    for collection in (read(files), open_collection(make_zip(tmp_path / "all.zip", files))):
        assert (contents(collection), collection.problems) == (PET_CONTENTS, [])


def test_an_archive_beside_what_came_out_of_it_is_left_out(read):
    collection = read(PETS | {"download.zip": zipped(PETS)})
    assert contents(collection) == PET_CONTENTS
    assert "download.zip: left out" in collection.problems[0]


@pytest.mark.parametrize("name", ["cat/set.lens", "cat/set.zip"])
def test_a_saved_set_among_the_files_is_named(read, name):
    collection = read(PETS | {name: SAVED.read_bytes()})
    assert contents(collection) == PET_CONTENTS
    assert name in collection.problems[0] and "saved set" in collection.problems[0]


def test_no_archive_is_decoded_as_a_picture(tmp_path):
    files = {"1.jpg": encoded(scene(), "jpeg")}
    for path in (SAVED, make_zip(tmp_path / "a.jpg", files, zipfile.ZIP_STORED), make_tar(tmp_path / "b", files, "w")):
        with pytest.raises(InputError, match="not one clip or image"):
            read_all(path)
    with pytest.raises(InputError, match="saved set"):
        open_files(SAVED)


def test_a_tar_writes_only_ordinary_files_and_only_in_its_folder(tmp_path):
    odd = {
        tarfile.TarInfo(f"cat/{n}.jpg"): kind
        for n, kind in enumerate((tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE), 2)
    }
    for info, kind in odd.items():
        info.type, info.linkname = kind, "../dog/1.jpg"
    path = make_tar(tmp_path / "a.tgz", PETS | {"../out.jpg": b"x"} | dict.fromkeys(odd, b""))
    collection = read_collection(path, tmp_path / "scratch", confined=True)
    assert (contents(collection), len(collection.problems)) == (PET_CONTENTS, 4)
    assert {file.parent.parent for file in tmp_path.rglob("*.jpg")} == {tmp_path / "scratch"}


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_a_tar_that_is_cut_short_is_refused(tmp_path, mode):
    data = make_tar(tmp_path / "a", PETS, mode).read_bytes()
    (tmp_path / "a").write_bytes(data[:1024] if mode == "w" else data[:-12])
    with pytest.raises(InputError, match="cut short"):
        open_collection(tmp_path / "a")


@pytest.mark.parametrize(("limit", "value"), [("MAX_ZIP_ENTRIES", 50), ("MAX_UNPACKED_BYTES", 50_000)])
def test_a_tar_has_the_zips_limits(tmp_path, monkeypatch, limit, value):
    path = make_tar(tmp_path / "a", {f"cat/{number}.jpg": bytes(10_000) for number in range(60)})
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(InputError, match="over the limit"):
        read_collection(path, tmp_path / "scratch")
    assert not (tmp_path / "scratch").exists()


def test_archives_inside_one_share_its_limits(tmp_path, monkeypatch):
    path = make_zip(tmp_path / "a.zip", {f"{label}.zip": zipped({"1.jpg": bytes(30_000)}) for label in "abc"})
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(InputError, match="over the limit"):
        read_collection(path, tmp_path / "scratch")
    assert not list((tmp_path / "scratch").iterdir())
