"""The manual's commands work as written, and its links lead somewhere."""

import argparse
import importlib
import re
import shlex
import shutil
import sys
from itertools import pairwise, takewhile

import pytest

from app.cli import main, parse
from app.collections.tables import write_csv
from benchmarks import papers
from benchmarks.serving import ROOT
from tests.training.makers import BRIEF, SMALL_MANTA, SMALL_SAML, write_sliding_glyphs

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
APP = r"(?:python -m app|fewshot-lens|accelerate launch .* -m app) "
COMMAND = re.compile(rf"^(?:{APP}|python -m benchmarks\.(?=papers))(.*)$", re.MULTILINE)
BENCHMARK = re.compile(r"python -m (benchmarks\.(?!papers)\w+)([^`\n]*)")
SMALL = {"manta": SMALL_MANTA, "saml": SMALL_SAML, "motion": BRIEF}


def text_of(page):
    return page.read_text(encoding="utf-8").replace("\\\n", " ")


def blocks_of(page):
    return "\n".join(re.findall(r"^```\w*\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL))


def needs_the_hub(words):
    """A stand-in for it serves the tests of `deploy` and of trained models."""
    return any(word.startswith(("USER/", "YOU/")) for word in words)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return write_sliding_glyphs(tmp_path_factory.mktemp("manual") / "clips", classes=6, files=2)


def supply(words, clips, folder):
    """Generated clips stand in for each collection, split table and query that is the reader's own."""
    collections = list(takewhile(lambda word: word[0] != "-", words[2:])) if words[0] in ("train", "papers") else []
    for before, word in pairwise(words):
        if (folder / word).exists():
            continue
        if before == "--split":
            parts = ["train", "val", "test"] * 2
            write_csv(
                folder / word, ["class", "split"], zip(sorted(c.name for c in clips.iterdir()), parts, strict=True)
            )
        elif word == "query.mp4":
            shutil.copy(next(clips.rglob("*.mp4")), folder / word)
        elif word == "examples/" or word in collections:
            shutil.copytree(clips, folder / word)


def cut_short(words):
    """Later options win, so hours of training become two tiny episodes."""
    brief = [*words, *SMALL[words[1]], "--episodes", "2", "--way", "2", "--test-episodes", "2"]
    brief += ["--held-out", "2", "2"] if "--held-out" in words else []
    return brief + (["--seeds", "0", "--only", "full"] if words[0] == "papers" else [])


@pytest.mark.parametrize("page", [p for p in PAGES if COMMAND.search(blocks_of(p))], ids=lambda page: page.name)
def test_the_commands_run(page, clips, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    for line in COMMAND.findall(blocks_of(page)):
        words = shlex.split(line, comments=True)
        if needs_the_hub(words) or words[0] == "serve":  # test_install.py runs that one
            assert callable(parse(words).run)
            continue
        supply(words, clips, tmp_path)
        if words[0] == "papers":
            papers.main(cut_short(words)[1:])
        else:
            main(cut_short(words) if words[0] == "train" else words)
        for option in {"-o", "--csv", "--explain", "--sort-into", "--dry-run"} & set(words):
            assert (tmp_path / words[words.index(option) + 1]).exists(), line


@pytest.mark.parametrize("page", [p for p in PAGES if BENCHMARK.search(text_of(p))], ids=lambda page: page.name)
def test_the_benchmarks_take_their_options(page, monkeypatch):
    """They run for minutes, so each is stopped once it has read its command line."""
    read = argparse.ArgumentParser.parse_args
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", lambda *given: read(*given) and sys.exit("understood"))
    for module, options in BENCHMARK.findall(text_of(page)):
        monkeypatch.setattr(sys, "argv", [module, *shlex.split(re.sub(r"[][]", "", options))])
        with pytest.raises(SystemExit, match="understood"):
            importlib.import_module(module).main()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", text_of(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in blocks_of(ROOT / "README.md").splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
