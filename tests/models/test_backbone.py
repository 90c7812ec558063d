import subprocess
import sys

import pytest
import torch

from benchmarks.serving import ROOT
from models.backbone import Backbone
from models.device import choose_device
from models.matching import best_match
from models.warping import time_warp
from tests.support.media import scene

PICTURES = torch.from_numpy(scene(size=(224, 224)).copy())[None]


@pytest.mark.parametrize(("name", "grid"), [("dinov2-s", 16), ("resnet-50", 7), ("vit-b", 14)])
def test_a_backbone_yields_regions_attention_and_timms_own_summary(name, grid, monkeypatch):
    monkeypatch.setenv("FEWSHOT_LENS_PRECISION", "float32")
    backbone = Backbone(name, torch.device("cpu"))
    view, network = backbone(PICTURES), backbone.network
    assert view.regions.shape[:3] == view.attention.shape == (1, grid, grid)
    assert view.attention.sum() == pytest.approx(1, abs=1e-4)
    torch.testing.assert_close(view.pooled, network(backbone.normalise(PICTURES)), atol=1e-4, rtol=1e-4)


def test_our_dinov2_is_timms(monkeypatch):
    monkeypatch.setenv("FEWSHOT_LENS_PRECISION", "float32")
    ours = Backbone("dinov2-s", torch.device("cpu"))
    monkeypatch.setattr("models.backbone.OWN_DINOV2", ())
    theirs = Backbone("dinov2-s", torch.device("cpu"))
    assert type(ours.network) is not type(theirs.network)
    torch.testing.assert_close(ours.network.state_dict(), theirs.network.state_dict())
    for side in (224, 154, 64):
        pictures = PICTURES[:, :side, :side]
        torch.testing.assert_close(ours(pictures), theirs(pictures), atol=1e-3, rtol=1e-3)
    oblong, depths = PICTURES[:, :60], (6, 9, 12)
    assert ours.patches(oblong, depths).shape == (3, 1, 5, 16, 384)
    torch.testing.assert_close(ours.patches(oblong, depths), theirs.patches(oblong, depths), atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(ours.patches(oblong, depths)[-1], ours(oblong).regions)


def test_the_default_backbone_does_not_import_timm():
    load = "from models.backbone import *; Backbone(DEFAULT_BACKBONE, torch.device('cpu'))"
    check = f"import sys; {load}; sys.exit('timm' in sys.modules or 'torch._dynamo' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=False).returncode == 0


def test_bfloat16_gives_nearly_the_same_features(monkeypatch):
    views = []
    for dtype in (torch.float32, torch.bfloat16):
        monkeypatch.setattr("models.int8.choose_dtype", lambda device, dtype=dtype: dtype)
        views.append(Backbone("dinov2-s", torch.device("cpu"))(PICTURES[:, :98, :98]))
    assert torch.cosine_similarity(views[0].regions, views[1].regions, dim=-1).mean() > 0.995


@pytest.mark.parametrize("name", ["tpu", "cuda:x", "cuda:99"])
def test_a_device_that_is_not_here_is_refused(name):
    with pytest.raises(ValueError, match=name):
        choose_device(name)


def test_best_match_by_hand():
    a, b = torch.tensor([[[1.0, 0], [0, 1]]]), torch.tensor([[[1.0, 0], [0.6, 0.8]]])
    forward, backward = 0.75 * 1 + 0.25 * 0.8, 0.5 * 1 + 0.5 * 0.8
    similarity = best_match(a, torch.tensor([[0.75, 0.25]]), b, torch.tensor([[0.5, 0.5]]))
    assert float(similarity) == pytest.approx((forward + backward) / 2)


def test_time_warping_follows_a_held_step():
    steps = torch.eye(3)
    path, score = time_warp((steps[[0, 1, 2]] @ steps[[0, 1, 1, 2]].T).numpy())
    assert path.tolist() == [[0, 0], [1, 1], [1, 2], [2, 3]]
    assert score == 0
