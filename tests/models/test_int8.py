"""The networks in int8, held to float32 on whichever CPU runs the tests."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from benchmarks.serving import ROOT
from models.backbone import Backbone
from models.device import PRECISION, has_onednn
from models.int8 import Int8Linear
from models.siglip import PictureTower
from tests.support.media import scene

pytestmark = pytest.mark.skipif(not has_onednn(), reason="this CPU runs the networks in floats")
CPU = torch.device("cpu")


def pictures(width, height):
    """A thing on plain white, which is the hardest case, and a scene."""
    on_white = np.full((height, width, 3), 255, np.uint8)
    on_white[: height // 2, : width // 2] = scene(size=(width // 2, height // 2))
    return torch.from_numpy(np.stack([on_white, scene(size=(width, height))]))


def both_ways(load, monkeypatch):
    monkeypatch.setenv(PRECISION, "float32")
    plain = load()
    monkeypatch.delenv(PRECISION)
    return plain, load()


def likeness(a, b):
    return torch.cosine_similarity(a, b, dim=-1).mean()


@pytest.mark.parametrize("name", ["dinov2-s", "dinov2-b"])
def test_dinov2_sees_nearly_what_it_does_in_float32(name, monkeypatch):
    plain, quick = both_ways(lambda: Backbone(name, CPU, allows_int8=True), monkeypatch)
    assert isinstance(quick.network.blocks[0].mlp.fc1, Int8Linear)
    expected, seen = plain(pictures(196, 196)), quick(pictures(196, 196))
    for ours, theirs in zip(seen, expected, strict=True):
        assert 0.98 < likeness(ours.flatten(0, -2), theirs.flatten(0, -2)) < 1


def test_so_do_the_patches_of_a_large_oblong_picture(monkeypatch):
    plain, quick = both_ways(lambda: Backbone("dinov2-s", CPU, allows_int8=True), monkeypatch)
    expected, seen = (backbone.patches(pictures(560, 364)[:1], (6, 9, 12)) for backbone in (plain, quick))
    assert seen.shape == (3, 1, 26, 40, 384)
    assert min(map(likeness, seen, expected)) > 0.98


def test_so_does_siglip(monkeypatch):
    plain, quick = both_ways(lambda: PictureTower(CPU), monkeypatch)
    assert 0.98 < likeness(plain(pictures(224, 224)), quick(pictures(224, 224))) < 1


def test_a_picture_does_not_depend_on_the_others_of_its_batch():
    backbone, batch = Backbone("dinov2-s", CPU, allows_int8=True), pictures(154, 154)
    beside_another, beside_black = batch, torch.stack([batch[0], torch.zeros_like(batch[0])])
    assert torch.equal(backbone(beside_another).regions[0], backbone(beside_black).regions[0])


def test_it_holds_on_avx2_without_vnni_too():
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    test = f"{__file__}::test_dinov2_sees_nearly_what_it_does_in_float32[dinov2-s]"
    code = f"import pytest, models.int8 as m; assert m.top_weight() == 63; raise SystemExit(pytest.main([{test!r}]))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=limited, check=False).returncode == 0
