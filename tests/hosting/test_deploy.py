import argparse
import multiprocessing
import re
from importlib import metadata
from unittest import mock

import httpx
import pytest
import torch
from huggingface_hub import HfApi, RepoCard
from huggingface_hub.errors import HfHubHTTPError

from app.bounds import HOSTED
from app.cli import deploy, main, serve
from app.loading import ModelChoice, Settings
from app.project.project import Project
from app.registry import ModelRegistry
from app.ui.files import Files
from app.ui.visitor import Visitor
from benchmarks.serving import serving
from tests.support.worked import action, items, leaf, source


def test_the_tree_has_what_a_space_needs_and_no_more(space_tree):
    top = {path.name for path in space_tree.iterdir()} - {"LICENSE", "docs"}
    assert top == {"app", "app.py", "assets", "checkpoints", "models", "README.md", "requirements.txt"}
    assert not list(space_tree.rglob("__pycache__")) and not list(space_tree.glob("assets/*.py"))
    card = RepoCard.load(space_tree / "README.md").data
    assert (card["sdk"], card["app_file"]) == ("gradio", "app.py") and card["preload_from_hub"]
    assert card["sdk_version"].split(".")[0] == metadata.version("gradio").split(".")[0]


def test_deploy_creates_the_space_and_uploads_the_tree(monkeypatch):
    hub, uploaded = mock.create_autospec(HfApi, instance=True), []
    hub.upload_folder.side_effect = lambda folder_path, **_: uploaded.extend(p.name for p in folder_path.iterdir())
    monkeypatch.setattr(deploy, "HfApi", lambda: hub)
    main(["deploy", "someone/lens", "--hardware", "zero-a10g"])
    assert hub.create_repo.call_args.kwargs.items() >= {"space_sdk": "gradio", "space_hardware": "zero-a10g"}.items()
    assert "app.py" in uploaded and "tests" not in uploaded


def test_a_space_that_needs_a_paid_plan_says_so(monkeypatch, capsys):
    hub = mock.create_autospec(HfApi, instance=True)
    refusal = mock.Mock(status_code=402, headers={})
    hub.create_repo.side_effect = HfHubHTTPError("402 Payment Required", response=refusal)
    monkeypatch.setattr(deploy, "HfApi", lambda: hub)
    with pytest.raises(SystemExit, match="2"):
        main(["deploy", "someone/lens"])
    assert re.fullmatch("error: .*paid plan.*zero-a10g.*\n", capsys.readouterr().err)


@pytest.mark.parametrize(
    "words", [["deploy"], ["deploy", "lens"], ["deploy", "--dry-run", "FULL"], ["--auth", "name"], ["--port", "70000"]]
)
def test_bad_options_get_one_line(words, tmp_path, capsys):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(SystemExit) as stopped:
        main([str(tmp_path) if word == "FULL" else word for word in words])
    assert stopped.value.code == 2 and re.fullmatch("error: .*\n", capsys.readouterr().err)


def test_any_address_but_loopback_is_hosted(monkeypatch):
    assert not any(map(serve.is_hosted, (None, "localhost", "127.0.0.1", "[::1]")))
    assert all(map(serve.is_hosted, ("0.0.0.0", "::", "lens.example")))
    monkeypatch.setenv("GRADIO_SERVER_NAME", "0.0.0.0")
    assert serve.is_hosted(None)


@pytest.mark.parametrize(
    ("space_id", "device", "words", "quality"),
    [
        ("a/b", "cuda", [], "best"),
        ("a/b", "cpu", [], "fast"),
        ("", "cuda", [], "fast"),
        ("a/b", "cuda", ["--quality=fast"], "fast"),
    ],
)
def test_best_is_the_default_on_a_gpu_space(monkeypatch, space_id, device, words, quality):
    monkeypatch.setenv("SPACE_ID", space_id)
    monkeypatch.setattr(serve, "choose_device", lambda: torch.device(device))
    parser = argparse.ArgumentParser()
    serve.add_arguments(parser)
    assert serve.usual_settings(parser.parse_args(words), {}).choice.quality == quality


def test_a_login_guards_the_page_and_stopping_leaves_no_files(tmp_path):
    with (
        serving(tmp_path, "--auth", "ann:pass:word") as server,
        httpx.Client(base_url=server.url, trust_env=False) as http,
    ):
        assert http.get("config").status_code == 401
        assert http.post("gradio_api/upload", files={"files": ("a", b"a")}).status_code == 401
        http.post("login", data={"username": "ann", "password": "pass:word"}).raise_for_status()
        assert http.post("gradio_api/upload", files={"files": ("a", b"a")}).is_success
    assert not list(tmp_path.glob("fewshot-lens-*"))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="ZeroGPU forks")
def test_the_device_step_works_in_a_fork_with_pickled_arguments(visitor, tmp_path, monkeypatch):
    calls = []

    def like_zero_gpu(step, on_cpu):
        def work(pipe):
            torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
            pipe.send(step(pipe.recv()))
            pipe.recv()  # tensors travel as shared memory, which needs their sender

        def call(batch):
            calls.append(len(batch))
            ours, theirs = multiprocessing.Pipe()
            worker = multiprocessing.get_context("fork").Process(target=work, args=[theirs], daemon=True)
            worker.start()
            theirs.close()
            ours.send(batch)
            result = ours.recv()
            ours.send("done")
            worker.join()
            return result

        return call

    monkeypatch.setenv("FEWSHOT_LENS_CACHE", str(tmp_path / "cache"))
    registry = ModelRegistry(Settings(ModelChoice(device="cpu")), hosted=True, on_device=like_zero_gpu)
    lent = Visitor(Project(tmp_path / "lent-project", name="Lent"), Files(tmp_path / "lent", HOSTED), registry)
    answers = []
    for each in (visitor, lent):
        each.add(items(action("wave"), leaf("oak")))
        answers.append(each.lens().predict(source(leaf("oak", 2)))[0].probabilities)
    assert answers[1] == pytest.approx(answers[0], abs=0.01) and sum(calls) == 3
