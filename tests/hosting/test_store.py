import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from secrets import token_hex
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from app.bounds import HOSTED, bytes_under
from app.collections.uploaded import uploaded_collection
from app.errors import InputError
from app.loading import Settings
from app.media.source import Source
from app.progress import tracked
from app.registry import ModelRegistry
from app.ui.guard import Guard
from app.ui.store import EMPTY_HANDED_SECONDS, Keeping, Store
from tests.support.worked import items, leaf, source


@pytest.fixture
def store(tmp_path, registry):
    bounds = replace(HOSTED, visitors=2, jobs=1, visitor_bytes=10**6, total_bytes=1000)
    return Store(tmp_path / "gradio", registry, bounds, Keeping())


def test_an_idle_visitor_is_deleted_and_a_busy_one_is_not(store):
    token = token_hex(16)
    idle, busy = store.visitor(token), store.visitor(token_hex(16))
    for visitor in (idle, busy):
        visitor.add(items(leaf("oak")))
        visitor.seen_at -= HOSTED.idle_seconds + 1
    with busy.jobs.handler():
        store.sweep()
    assert not idle.files.folder.exists() and busy.examples.items[0].source.path.exists()
    assert not store.visitor(token).examples.items


def test_an_expired_visitor_s_job_ends(store):
    visitor = store.visitor(token_hex(16))
    job = visitor.jobs.ensure("endless", None, lambda: max(tracked(itertools.count(), 1, "Counting")))
    visitor.seen_at -= HOSTED.idle_seconds + 1
    store.sweep()
    assert job.wait(60) and job.is_stopped


def test_unclaimed_uploads_are_swept(store):
    old, new = (store.cache_folder / name / "file" for name in ("old", "new"))
    for path in (old, new):
        path.parent.mkdir(parents=True)
        path.write_bytes(b"12345")
    os.utime(old.parent, (0, 0))
    store.sweep()
    assert not old.exists() and new.exists() and store.used_bytes >= 5


def test_a_folder_that_goes_while_the_disk_is_measured_is_passed_over(tmp_path, monkeypatch):
    for name in ("stays", "goes"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_bytes(b"12345")
    scandir = os.scandir

    def too_late(path):
        return scandir(tmp_path / "gone" if str(path).endswith("goes") else path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", too_late)
        assert bytes_under(tmp_path) == 5


def test_a_full_server_says_so_and_evicts_nobody_s_work(store):
    working, looking = store.visitor(token_hex(16)), store.visitor(token_hex(16))
    working.add(items(leaf("oak")))
    with pytest.raises(InputError, match="try again"):
        store.visitor(token_hex(16))
    for visitor in (working, looking):
        visitor.seen_at -= EMPTY_HANDED_SECONDS + 1
    store.visitor(token_hex(16))
    store.sweep()
    assert working.examples.items[0].source.path.exists()


def test_a_long_job_holds_up_only_its_own_visitor(store):
    slow, quick = store.visitor(token_hex(16)), store.visitor(token_hex(16))
    quick.add(items(leaf("oak"), leaf("maple")))
    slow.add(items(leaf("oak")))
    started, release = threading.Event(), threading.Event()

    def stall(examples):
        started.set()
        release.wait(120)
        return examples

    with ThreadPoolExecutor(1) as pool, slow.jobs.handler():
        job = pool.submit(slow.edit_examples, "stalling", stall)
        started.wait(120)
        with quick.jobs.handler():
            assert quick.lens().predict(source(leaf("maple")))[0].label == "maple"
        assert not job.done()
        release.set()
        with pytest.raises(InputError, match="wait"), slow.jobs.handler():
            pass


def test_a_zip_is_refused_by_its_unpacked_size(store, tmp_path):
    with ZipFile(tmp_path / "big.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("class/zeros.png", bytes(2 * 10**6))
    files = store.visitor(token_hex(16)).files
    with pytest.raises(InputError, match="limit"):
        uploaded_collection([Source(tmp_path / "big.zip", "big.zip")], files.scratch("test"), files.check_room)
    assert not list(files.folder.rglob("*.png"))


def test_uploads_stop_when_the_disk_is_spoken_for(store):
    http = TestClient(Guard(PlainTextResponse("stored"), store, []))
    first, second = (http.post("/gradio_api/upload", content=bytes(600)) for _ in range(2))
    assert first.text == "stored" and second.status_code == 507 and "try again" in second.text


def test_hosted_visitors_share_no_description(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWSHOT_LENS_CACHE", str(tmp_path / "cache"))
    store = Store(tmp_path / "gradio", ModelRegistry(Settings(), hosted=True), HOSTED, Keeping())
    one, other = store.visitor(token_hex(16)), store.visitor(token_hex(16))
    described = one.check(source(leaf("oak")))
    assert one.check(source(leaf("oak"))) is described is not other.check(source(leaf("oak")))
    assert not (tmp_path / "cache").exists()
