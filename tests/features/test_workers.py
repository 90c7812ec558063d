import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from app.errors import InputError
from app.features.model_inputs import model_inputs
from app.features.workers import CORES, model_inputs_elsewhere
from app.media.reader import open_footage
from app.media.source import Source
from benchmarks.serving import ROOT
from tests.support.worked import action, leaf


def test_a_worker_sees_what_this_process_does():
    source = Source(action("wave"), "wave", trim=(0.2, 2.0))
    here, there = model_inputs(open_footage(source)), model_inputs_elsewhere(source)
    assert there.movement.flow == pytest.approx(here.movement.flow, abs=1e-4)
    assert (there.picture.pixels == here.picture.pixels).all()


def test_threads_share_the_workers_and_new_ones_follow_a_crash():
    source = Source(leaf("oak"), "oak")
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(model_inputs_elsewhere, [source] * 8))
    workers = [child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())]
    assert 0 < len(workers) <= CORES
    for worker in workers:
        worker.kill()
    with pytest.raises(InputError, match="try again"):
        model_inputs_elsewhere(source)
    assert model_inputs_elsewhere(source).movement is None


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "upload").write_text("not a clip")
    with pytest.raises(InputError, match=r"^notes\.mp4: not a clip or an image"):
        model_inputs_elsewhere(Source(tmp_path / "upload", "notes.mp4"))


def test_a_worker_does_not_import_torch():
    check = "import sys, app.features.workers; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=False).returncode == 0
