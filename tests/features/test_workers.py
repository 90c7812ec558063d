import subprocess
import sys

import pytest

from app.errors import InputError
from app.features.glimpses import glimpse
from app.features.workers import glimpse_elsewhere
from app.media.reader import open_footage
from app.media.source import Source
from benchmarks.serving import ROOT
from tests.support.worked import action


def test_a_worker_sees_what_this_process_does():
    source = Source(action("wave"), "wave", trim=(0.2, 2.0))
    here, there = glimpse(open_footage(source)), glimpse_elsewhere(source)
    assert there.movement.flow == pytest.approx(here.movement.flow, abs=1e-4)
    assert (there.picture.pixels == here.picture.pixels).all()


def test_a_bad_file_is_named(tmp_path):
    (tmp_path / "upload").write_text("not a clip")
    with pytest.raises(InputError, match=r"^notes\.mp4: not a clip or an image"):
        glimpse_elsewhere(Source(tmp_path / "upload", "notes.mp4"))


def test_a_worker_does_not_import_torch():
    check = "import sys, app.features.workers; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=False).returncode == 0
