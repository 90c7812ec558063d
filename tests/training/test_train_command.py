"""`train`, from the command line to the folder that it leaves."""

import csv
import json
import shutil
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from app.loading import CHECKPOINTS
from app.papers.folder import find_model
from app.papers.training import synthetic
from benchmarks import papers
from models.frame_encoder import FrameEncoder
from tests.training.makers import BRIEF, ROOT, SMALL_MANTA, SMALL_SAML, environment, train

FILES = {"README.md", "config.json", "curves.csv", "curves.html", "model.safetensors", "results.json"}


def curves(folder):
    with (folder / "curves.csv").open(newline="") as table:
        return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(table)]


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        train(*arguments)
    return capsys.readouterr().err.splitlines()[-1]


def test_saml_learns_and_reports_what_it_measured(saml_folder, glyphs):
    results, history = json.loads((saml_folder / "results.json").read_bytes()), curves(saml_folder)
    card = (saml_folder / "README.md").read_text(encoding="utf-8")
    assert {path.name for path in saml_folder.iterdir()} == FILES
    assert history[-1]["training loss"] < history[0]["training loss"] / 2
    assert results["test"][0]["percent"] > 70
    assert f"{results['test'][0]['percent']:.1f} ±" in card
    assert "train saml glyphs -o DIR --side 40" in card
    assert str(glyphs.parent) not in card
    chosen = next(row for row in history if row["episode"] == results["chosen_episode"])
    assert chosen["validation accuracy"] == max(row["validation accuracy"] for row in history)


def test_manta_logs_each_scales_dtw_and_its_untrained_rival(manta_folder):
    assert {"DTW at scale 1", "DTW at scale 2", "DTW at scale 4"} < set(curves(manta_folder)[0])
    assert "Untrained prototypes" in (manta_folder / "README.md").read_text(encoding="utf-8")


def test_finetuning_trains_and_keeps_the_backbone(slides, tmp_path):
    train("manta", tmp_path, slides, *SMALL_MANTA, "--finetune", "--episodes", 1, "--frames", 2, "--scales", 1, 2)
    before = FrameEncoder("dinov2-s", 42, torch.device("cpu")).network.patch_embed.proj.weight
    after = find_model(str(tmp_path)).load().encoder.network.patch_embed.proj.weight
    assert (after - before.half()).abs().max() > 1e-5


def test_samls_head_sits_on_a_frozen_backbone(slides, tmp_path):
    words = ["--backbone", "dinov2-s", "--inception", "--metric", "gaussian", "--episodes", 2]
    assert train("saml", tmp_path, slides, *SMALL_SAML, *words)["untrained_prototypes"]
    assert not any(name.startswith("embedding") for name in load_file(tmp_path / "model.safetensors"))


@pytest.mark.parametrize("mixed", [False, True])
def test_motion_continues_from_given_weights(slides, tmp_path, monkeypatch, mixed):
    monkeypatch.setattr(synthetic, "HELD_OUT_CLASSES", 2)
    words = ["--start", CHECKPOINTS / "motion", "--episodes", 1, "--way", 4, "--learning-rate", 1e-4]
    results = train("motion", tmp_path, *[slides] * mixed, *words, "--freeze-batch-norm", *BRIEF)
    before, after = (load_file(folder / "model.safetensors") for folder in (CHECKPOINTS / "motion", tmp_path))
    assert 0 < max((after[name] - before[name]).abs().max() for name in before) < 0.01
    assert all(after[name].equal(before[name]) for name in before if "running" in name)
    assert bool(results["classes"]) == mixed


def test_a_killed_run_resumes_to_the_same_weights(saml_words, saml_folder, tmp_path, capsys):
    command = [sys.executable, "-m", "app", "train", "saml", *saml_words, "-o", str(tmp_path)]
    threads = environment(OMP_NUM_THREADS=torch.get_num_threads())  # sums must be taken in the same order
    with subprocess.Popen(command, cwd=ROOT, env=threads, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("episode 20:") for line in process.stderr)  # said just before a save
        process.kill()
    assert "differs in shots" in refusal(capsys, "saml", tmp_path, *saml_words, "--shots", 2)
    train("saml", tmp_path, *saml_words)
    assert "resuming after episode" in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == FILES
    assert (tmp_path / "model.safetensors").read_bytes() == (saml_folder / "model.safetensors").read_bytes()
    assert curves(tmp_path) == curves(saml_folder)


def test_two_cpu_processes_share_the_episodes(slides, manta_folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["launch", "--multi_gpu", "--num_processes", "2", "--main_process_port", str(port)]
    words = ["-m", "app", "train", "manta", str(slides), *SMALL_MANTA, "--episodes", "20", "-o", str(tmp_path)]
    command = [sys.executable, "-m", "accelerate.commands.accelerate_cli", *launch, *words]
    subprocess.run(command, cwd=ROOT, env=environment(), check=True, timeout=600)
    assert json.loads((tmp_path / "results.json").read_bytes())["settings"]["processes"] == 2
    assert [row["episode"] for row in curves(tmp_path)] == [10, 20]
    assert curves(tmp_path)[1]["training loss"] < curves(tmp_path)[0]["training loss"]


def test_a_finished_run_is_never_replaced(saml_words, saml_folder, capsys):
    written = (saml_folder / "model.safetensors").stat().st_mtime_ns
    train("saml", saml_folder, *saml_words)
    assert "differs in episodes" in refusal(capsys, "saml", saml_folder, *saml_words, "--episodes", 5)
    assert (saml_folder / "model.safetensors").stat().st_mtime_ns == written


def test_a_folder_of_other_files_is_left_alone(saml_words, tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    assert "not empty" in refusal(capsys, "saml", tmp_path, *saml_words)
    assert (tmp_path / "README.md").read_text() == "mine"


def test_an_unreadable_file_is_reported_and_left_out(glyphs, tmp_path, capsys):
    copy = shutil.copytree(glyphs, tmp_path / "glyphs")
    (copy / "glyph 3" / "0.png").write_bytes(b"not a picture")
    train("saml", tmp_path / "model", copy, *SMALL_SAML, "--episodes", 1)
    assert "warning: glyph 3/0.png" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "words", "cause"),
    [
        ("saml", ["--episodes", "0"], "at least 1"),
        ("saml", ["--shots", "6"], "7 files or more"),
        ("saml", ["--held-out", "8", "8"], "training gets 0"),
        ("saml", ["--learning-rate", "1e30"], "diverged"),
        ("manta", ["--width", "20"], "multiple of 16"),
        ("manta", ["--scales", "1", "16"], "at most the 8 frames"),
        ("motion", ["--start", "nowhere"], "no such model"),
    ],
)
def test_bad_settings_get_one_plain_line(glyphs, tmp_path, capsys, kind, words, cause):
    assert cause in refusal(capsys, kind, tmp_path, glyphs, *(SMALL_SAML if kind == "saml" else BRIEF), *words)


def test_the_benchmark_tabulates_ablations_and_noise(slides, tmp_path, capsys):
    words = [str(slides), *SMALL_MANTA, "--episodes", "2", "-o", str(tmp_path), "--only", "full", "no-inner"]
    papers.main(["manta", *words])
    names = [line.split(" | ")[0][2:] for line in capsys.readouterr().out.splitlines()]
    assert {"full", "no-inner", "untrained prototypes", "full, 50% noisy frames"} < set(names)
    assert not any(".inner." in name for name in load_file(tmp_path / "no-inner-0" / "model.safetensors"))
