"""Trained folders and the shipped checkpoints, loaded by `--model`: their answers and their evidence."""

import hashlib
import json
import math
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from app import cli
from app.collections.reading import read_collection
from app.errors import InputError
from app.features.cache import Cache
from app.features.features import Features
from app.loading import CHECKPOINTS, ModelChoice, load_method, shipped_models
from app.media.footage import ArrayFootage
from app.recognition.recogniser import Recogniser
from tests.training.makers import ROOT, environment, glyph, write_glyphs, write_sliding_glyphs


def fitted(model, collection, scratch):
    """A classifier of all files but the first, and that one."""
    recogniser = Recogniser(load_method(ModelChoice(str(model), device="cpu")), Cache(Features, None))
    query, *examples = recogniser.examples(read_collection(collection, scratch).items, pytest.fail)
    return recogniser, recogniser.fit(examples), query


@pytest.fixture(scope="module", params=["saml", "manta"])
def case(request, slides, tmp_path_factory):
    return fitted(request.getfixturevalue(f"{request.param}_folder"), slides, tmp_path_factory.mktemp("scratch"))


def test_the_explanation_adds_up_to_the_margin(case):
    _, classifier, query = case
    chances = classifier.predict([query.features])[0].probabilities
    label, *_, rival = chances
    margin = classifier.explain(query.features, label, rival).margin
    assert margin == pytest.approx(math.log(chances[label] / chances[rival]), abs=1e-3)


def test_the_evidence_adds_up_to_the_similarity(case):
    _, classifier, query = case
    example = classifier.support[4]
    similarity = pytest.approx(float(classifier.similarity([query.features], [example])), abs=1e-3)
    evidence = classifier.evidence(query.features, example)
    assert evidence.why_missing
    if regions := evidence.regions:
        assert regions.query.contribution.sum() + regions.example.contribution.sum() == similarity
        assert regions.query.attention.sum() == pytest.approx(1)
    else:
        motion = evidence.motion
        assert [scale.scale for scale in motion.scales] == [1, 2, 4]
        assert sum(scale.value for scale in motion.scales) == similarity
        assert sum(match.value for match in motion.fused.matches) + motion.parts["frames reversed"] == similarity


def test_leave_one_out_is_a_fit_without_the_example(case):
    recogniser, classifier, _ = case
    examples = classifier.examples[1:]  # which leaves the first class with one
    left_out = recogniser.fit(examples).leave_one_out()
    refitted = recogniser.fit(examples[:2] + examples[3:]).predict([examples[2].features])[0]
    assert left_out[2].probabilities == pytest.approx(refitted.probabilities, abs=1e-4)
    assert left_out[0].probabilities[examples[0].label] == 0


def test_stills_are_answered_and_a_blank_is_turned_away(case):
    recogniser, classifier, _ = case
    pictures = glyph(0, 9), np.zeros((48, 48, 3), np.uint8)
    stills = recogniser.describer.describe_footage([ArrayFootage.still(picture) for picture in pictures])
    assert [prediction.unknown for prediction in classifier.predict(stills)] == [False, True]
    assert classifier.evidence(stills[0], classifier.support[0]).motion is None


@pytest.mark.parametrize(("model", "write"), [("saml", write_glyphs), ("manta", write_sliding_glyphs)])
def test_the_shipped_models_recognise_and_explain(model, write, tmp_path, capsys):
    support = write(tmp_path / "support", classes=2, files=2)
    query = next(support.glob("* 1/1.*"))
    query = query.rename(tmp_path / query.name)
    words = ["--model", model, "--support", str(support), str(query), "--json", "--explain", str(tmp_path / "why")]
    cli.main(["predict", *words])
    assert json.loads(capsys.readouterr().out)[0]["label"].endswith(" 1")
    assert any((tmp_path / "why").iterdir())


def test_the_picker_quotes_each_shipped_models_own_card():
    for shipped in shipped_models():
        assert shipped.title.endswith("as published")
        assert "% 5-way 1-shot" in shipped.accuracy
        assert shipped.trained_on in (CHECKPOINTS / shipped.model / "README.md").read_text(encoding="utf-8")


def drop_a_weight(folder):
    weights = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    weights.popitem()
    save_file(weights, folder / "other.safetensors")
    (folder / "other.safetensors").replace(folder / "model.safetensors")


def keep_only_a_pickle(folder):
    torch.save({}, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


@pytest.mark.parametrize(
    "spoil",
    [
        drop_a_weight,
        keep_only_a_pickle,
        lambda folder: (folder / "model.safetensors").write_bytes(b"cut"),
        lambda folder: (folder / "config.json").write_text('{"architecture": "resnet50"}'),
    ],
)
def test_a_damaged_folder_is_refused_by_name(saml_folder, tmp_path, spoil):
    spoil(shutil.copytree(saml_folder, tmp_path / "broken"))
    with pytest.raises(InputError, match="broken: "):
        load_method(ModelChoice(str(tmp_path / "broken")))


@pytest.fixture
def hub(saml_folder):
    """A stand-in for the Hub on loopback, which holds one repository."""
    files = {path.name: path.read_bytes() for path in saml_folder.iterdir()}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = files.get(self.path.split("/")[-1]) if self.path.startswith("/me/glyphs/resolve/") else None
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(content or b"").hexdigest()}"')
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            return content or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_hub_id_answers_as_its_folder_does(hub, saml_folder, glyphs, tmp_path, capsys):
    words = ["predict", "--support", str(glyphs), str(glyphs / "glyph 2" / "0.png"), "--json", "--model"]
    settings = environment(HF_ENDPOINT=hub, HF_HOME=tmp_path, HF_HUB_CACHE=tmp_path, HF_HUB_OFFLINE=0, HF_TOKEN="")

    def from_hub(repo):
        command = [sys.executable, "-m", "app", *words, repo]
        return subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True, check=False)

    cli.main([*words, str(saml_folder)])
    (local,), (remote,) = json.loads(capsys.readouterr().out), json.loads(from_hub("me/glyphs").stdout)
    assert remote["probabilities"] == pytest.approx(local["probabilities"], abs=1e-5)
    missing = from_hub("me/absent")
    assert missing.returncode == 2
    assert missing.stderr.splitlines()[-1].startswith("error: me/absent: no such model")
