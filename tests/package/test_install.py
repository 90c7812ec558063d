"""The package, installed outside the checkout. In CI it comes from a git URL, into an environment of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx
import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

from benchmarks.serving import ROOT, serving
from tests.support.media import read_all, write_clip
from tests.support.worked import leaf


def run(*words, cwd):
    done = subprocess.run([str(word) for word in words], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The command, and the folder of the worked examples that came with it."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, with_pip=True)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    scripts, packages = Path(paths["scripts"]), Path(paths["purelib"])
    if os.environ.get("CI") == "true":
        run(scripts / "python", "-m", "pip", "install", f"git+{ROOT.as_uri()}", cwd=home)
    else:  # borrow the dependencies, which are gigabytes
        run(scripts / "python", "-m", "pip", "install", "--no-deps", wheel, cwd=home)
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return scripts / "fewshot-lens", packages / "fewshot_lens" / "assets"


def test_the_wheel_adds_one_top_level_name(wheel):
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.split("/")[0] for name in archive.namelist()}
    assert "fewshot_lens/py.typed" in archive.namelist()
    assert {top for top in tops if not top.endswith(".dist-info")} == {"fewshot_lens"}


def test_every_command_works(installed, tmp_path):
    command, assets = installed
    leaves, actions = assets / "leaves", assets / "actions"
    run(command, "learn", actions / "examples", "-o", "actions.lens", cwd=tmp_path)
    printed = run(command, "predict", "--support", "actions.lens", actions / "queries/easy.mp4", "--json", cwd=tmp_path)
    assert json.loads(printed)[0]["label"] == "walk left"
    printed = run(command, "scan", "--support", "actions.lens", actions / "queries/easy.mp4", "--json", cwd=tmp_path)
    assert [segment["label"] for segment in json.loads(printed)] == ["walk left"]
    printed = run(command, "evaluate", leaves / "examples", "--episodes", 5, "--json", cwd=tmp_path)
    assert json.loads(printed)["accuracy"] > 0.4
    episode = {"support": {"oak": [str(leaves / "queries/hard.jpg")]}, "queries": [str(leaves / "queries/hard.jpg")]}
    (tmp_path / "episodes.jsonl").write_text(json.dumps(episode))
    assert json.loads(run(command, "replay", "episodes.jsonl", "--model", "saml", cwd=tmp_path))[0]["label"] == "oak"
    run(command, "report", "--support", leaves / "examples", "-o", "report.html", cwd=tmp_path)
    run(command, "train", "motion", "-o", "motion", "--episodes", 1, "--way", 4, cwd=tmp_path)
    run(command, "deploy", "--dry-run", "space", cwd=tmp_path)
    for made in ("report.html", "motion/model.safetensors", "space/app.py", "space/requirements.txt"):
        assert (tmp_path / made).stat().st_size


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


GUEST = """
import sys, threading, warnings
import cv2, torch, PIL.Image
import app, models

def settings():
    later = []
    thread = threading.Thread(target=lambda: later.append(torch.get_num_threads()))
    thread.start(), thread.join()
    return list(sys.path), PIL.Image.MAX_IMAGE_PIXELS, torch.get_num_threads(), later, cv2.getNumThreads()

before = settings()
{snippet}
assert settings() == before, (settings(), before)
assert "gradio" not in sys.modules and sys.modules["app"].MINE and sys.modules["models"].MINE
"""


@pytest.fixture(scope="module")
def pets(installed, tmp_path_factory):
    """A project with its own `app` and `models`, in which the manual's snippet has run. Leaves stand in for pets."""
    folder = tmp_path_factory.mktemp("project")
    for name, file in {"a.jpg": leaf("oak"), "b.jpg": leaf("oak", 2), "c.jpg": leaf("ginkgo")}.items():
        shutil.copyfile(file, folder / name)
    write_clip(folder / "new.mp4", read_all(leaf("ginkgo", 2)) * 5)
    for name in ("app", "models"):
        (folder / f"{name}.py").write_text("MINE = True")
    (folder / "main.py").write_text(GUEST.format(snippet=blocks("docs/library.md", "python")[0]), encoding="utf-8")
    python = installed[0].with_name("python")
    return folder, subprocess.run([python, "main.py"], cwd=folder, capture_output=True, text=True, check=False)


def test_the_manuals_snippet_runs_as_a_good_guest(pets):
    _, done = pets
    assert (done.returncode, done.stderr) == (0, "")
    answer, sentence = done.stdout.splitlines()
    assert answer.startswith("dog {'dog'") and "“dog” over “cat”" in sentence


def test_the_readmes_snippet_runs(installed):
    printed = run(installed[0].with_name("python"), "-c", blocks("README.md", "python")[0], cwd=ROOT)
    assert "easy.jpg', label='maple'" in printed


def test_it_serves_the_page_and_the_manuals_curl_lines(installed, pets):
    folder, (serve, *calls) = pets[0], blocks("docs/http.md", "sh")[0].splitlines()
    with serving(folder, *shlex.split(serve)[1:], root=folder, command=[str(installed[0])]) as server:
        assert "Few-Shot Lens" in httpx.get(server.url, trust_env=False).text
        lines = (shlex.split(call.replace("http://127.0.0.1:7860/", server.url)) for call in calls)
        predicted, _ = (run(*words, "--noproxy", "*", cwd=folder) for words in lines)
    printed = run(installed[0], "predict", "--support", "pets.lens", "a.jpg", "--json", cwd=folder)
    assert json.loads(predicted) == json.loads(printed) and json.loads(printed)[0]["label"] == "cat"
    with Image.open(folder / "why.png") as picture:
        assert picture.format == "PNG" and min(picture.size) > 200


@pytest.fixture
def importable(wheel, tmp_path, monkeypatch):
    """The wheel, for processes of this environment, which has Dask and Jupyter."""
    shutil.unpack_archive(wheel, tmp_path / "wheel", "zip")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "wheel"))


def test_the_dask_recipe_runs_on_two_workers(importable, pets, tmp_path):
    (tmp_path / "queries").mkdir()
    shutil.copy(pets[0] / "pets.lens", tmp_path)
    for number in range(104):  # two batches
        shutil.copyfile(leaf("ginkgo" if number % 2 else "oak", 1), tmp_path / "queries" / f"{number:03}.jpg")
    (tmp_path / "recipe.py").write_text(blocks("docs/library.md", "python")[1], encoding="utf-8")
    printed = run(sys.executable, "recipe.py", cwd=tmp_path)
    assert [line.split()[-1] for line in printed.splitlines()] == ["cat", "dog"] * 52


def test_the_notebook_runs_and_shows_its_results(importable, tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    explanation, report = (data["text/html"] for data in shown if "text/html" in data)
    assert "Where it looked" in explanation and "Failure report" in report
    assert any("jumping jacks" in data.get("text/plain", "") for data in shown)
