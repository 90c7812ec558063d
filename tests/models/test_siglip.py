import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F

from benchmarks.serving import ROOT
from models.device import PRECISION
from models.siglip import SIGLIP_WEIGHTS, TOKENS, PictureTower, TextTower
from tests.support.media import scene


@pytest.fixture(scope="module")
def theirs():
    from transformers import SiglipModel

    SIGLIP_WEIGHTS.file("config.json")
    return SiglipModel.from_pretrained(SIGLIP_WEIGHTS.file("model.safetensors").parent).requires_grad_(False)


def test_our_picture_tower_is_that_of_transformers(theirs, monkeypatch):
    monkeypatch.setenv(PRECISION, "float32")
    pictures = torch.from_numpy(scene(size=(224, 224)).copy())[None]
    expected = theirs.vision_model(pixel_values=pictures.permute(0, 3, 1, 2) / 127.5 - 1).pooler_output
    torch.testing.assert_close(PictureTower(torch.device("cpu"))(pictures), F.normalize(expected), atol=1e-4, rtol=0)


def test_our_text_tower_is_that_of_transformers(theirs):
    ours, texts = TextTower(), ["A photo of an Érable.", "leaf " * 100]
    tokens = torch.tensor([ours.tokenizer.encode(text.lower()).ids for text in texts])
    assert tokens.shape == (2, TOKENS)
    expected = theirs.text_model(input_ids=tokens).pooler_output
    torch.testing.assert_close(ours(texts), F.normalize(expected), atol=1e-4, rtol=0)


def test_the_best_quality_prints_nothing_and_leaves_transformers_alone():
    code = (
        "import sys; from app import Lens; leaves = 'assets/leaves/examples/'; "
        "Lens(quality='best').fit({'oak': leaves + 'oak/oak-1.jpg'}).predict(leaves + 'oak/oak-2.jpg'); "
        "sys.exit('transformers' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False, capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
