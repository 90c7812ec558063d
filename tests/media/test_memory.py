"""Large pictures: read in silence, and within one budget however many are read at once."""

import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from app.media.budget import Budget
from app.media.reader import open_footage
from app.media.source import Source
from benchmarks.serving import ROOT

SIX_AT_ONCE = """
import sys, pathlib, concurrent.futures
from app.media.budget import DECODING
from app.media.reader import open_footage
from app.media.source import Source
def peak(): return int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
DECODING.total_bytes, before = 150_000_000, peak()
list(concurrent.futures.ThreadPoolExecutor(6).map(open_footage, [Source(pathlib.Path(sys.argv[1]), "large")] * 6))
print(peak() - before)
"""


def halves(side, white):
    pixels = np.zeros((side, side), np.min_scalar_type(white))
    pixels[side // 2 :] = white
    return Image.fromarray(pixels)


@pytest.mark.parametrize("pages", [1, 2])
def test_a_tiff_of_a_hundred_megapixels_is_read_without_a_warning(tmp_path, pages):
    picture = halves(10_000, 255)
    picture.save(tmp_path / "large.tiff", compression="packbits", append_images=[picture] * (pages - 1), save_all=True)
    with warnings.catch_warnings(action="error"):
        (frame,) = open_footage(Source(tmp_path / "large.tiff", "large.tiff")).frames([pages - 1])
        pixels = frame.rgb(100)
    assert (pixels[:49].max(), pixels[51:].min()) == (0, 255)
    with pytest.warns(Image.DecompressionBombWarning):  # the rest of the program keeps Pillow's own limit
        Image.open(tmp_path / "large.tiff").close()


def test_a_phones_photo_of_two_hundred_megapixels_is_read(tmp_path):
    halves(14_000, 255).save(tmp_path / "large.jpg")
    (frame,) = open_footage(Source(tmp_path / "large.jpg", "large.jpg")).frames([0])
    assert frame.rgb(100)[60:].min() == 255


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_six_deep_pictures_at_once_take_about_the_memory_of_one(tmp_path):
    halves(6_000, 60_000).save(tmp_path / "deep.tiff", compression="packbits")  # 72 MB once decoded
    taken = subprocess.check_output([sys.executable, "-c", SIX_AT_ONCE, tmp_path / "deep.tiff"], cwd=ROOT)
    assert int(taken) < 3 * 72_000_000


def test_a_large_claim_waits_for_another_while_a_small_one_passes():
    budget, admitted = Budget(90), {size: threading.Event() for size in (1000, 30)}

    def claim(size):
        with budget.claim(size):
            admitted[size].set()

    with ThreadPoolExecutor() as pool:
        with budget.claim(1000):
            pool.map(claim, admitted)
            assert admitted[30].wait(30) and not admitted[1000].wait(0.2)
        assert admitted[1000].wait(30)


def test_a_reader_that_waits_for_itself_is_let_in_at_last():
    budget, steps = Budget(90, patience_seconds=0.1), []
    with budget.claim(60), budget.claim(60):
        steps.append("both")
    with budget.claim(60):
        assert (steps, budget._claimed) == (["both"], 60)
