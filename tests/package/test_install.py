"""The package, installed outside the checkout. In CI it comes from a git URL, into an environment of its own."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx
import pytest

from benchmarks.serving import ROOT, serving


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


def test_it_serves_the_page(installed, tmp_path):
    with serving(tmp_path, root=tmp_path, command=[str(installed[0])]) as server:
        assert "Few-Shot Lens" in httpx.get(server.url, trust_env=False).text
