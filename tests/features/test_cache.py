import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch

from app.errors import InputError
from app.features.cache import Cache
from app.features.describer import Describer
from app.features.features import Features
from app.loading import ModelChoice, load_method
from tests.support.worked import action, leaf, source


def entry(value):
    return Features(1.5, torch.full((250,), float(value)))


@pytest.fixture(scope="module")
def extractor():
    return load_method(ModelChoice()).extractor


def test_a_file_is_described_once_by_its_content_and_comes_back_whole(extractor, tmp_path, monkeypatch):
    first = Describer(extractor, Cache(Features, tmp_path)).describe_one(source(action("wave")))
    monkeypatch.setattr(extractor, "prepare", None)
    renamed = shutil.copy(action("wave"), tmp_path / "other name.bin")
    again = Describer(extractor, Cache(Features, tmp_path)).describe_one(source(renamed))
    torch.testing.assert_close(again.to_tensors(), first.to_tensors(), atol=0, rtol=0)
    assert again.motion is not None


def test_another_rectangle_is_another_description(extractor):
    describer, whole = Describer(extractor, Cache(Features, None)), source(leaf("oak"))
    first, second = describer.describe([whole, replace(whole, rectangle=(0, 0, 0.5, 0.5))])
    assert first.pooled @ second.pooled < 0.99


def test_an_unreadable_file_keeps_its_place_among_the_rest(extractor, tmp_path):
    (tmp_path / "bad.jpg").write_text("not a picture")
    sources = [source(leaf("oak")), source(tmp_path / "bad.jpg"), source(leaf("maple"))]
    assert [type(result) for result in Describer(extractor, Cache(Features, None)).describe(sources)] == [
        Features,
        InputError,
        Features,
    ]


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-9] + b"\x01" + b[-8:], lambda b: b""])
def test_a_damaged_entry_is_a_miss(tmp_path, damage):
    Cache(Features, tmp_path).put("key", entry(1))
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert Cache(Features, tmp_path).get("key") is None


def test_a_disk_that_cannot_be_written_costs_nothing_but_time(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(Features, tmp_path / "file" / "cache")
    cache.put("key", entry(3))
    assert cache.get("key").pooled[0] == 3


def test_the_folder_stays_within_its_bound_and_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    cache = Cache(Features, tmp_path, disk_bytes=20_000)
    for number in range(60):
        cache.put(str(number), entry(number))
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 20_000
    assert Cache(Features, tmp_path).get("59").pooled[0] == 59
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_caches_that_share_a_folder_never_read_a_wrong_entry(tmp_path):
    def churn(_):
        hits = 0
        for number in list(range(8)) * 10:
            cache = Cache(Features, tmp_path, disk_bytes=15_000)
            found = cache.get(str(number))
            assert found is None or (found.pooled == number).all()
            hits += found is not None
            cache.put(str(number), entry(number))
        return hits

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(churn, range(3))) > 0
