"""The manual's commands work as written, and its links lead somewhere."""

import importlib.util
import re
import shlex
import shutil

import pytest

from app.cli import main, parse
from benchmarks.serving import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^(?:python -m app|fewshot-lens|python app\.py|accelerate launch .* -m app) (.*)$", re.MULTILINE)


def blocks_of(page):
    return "\n".join(re.findall(r"^```\w*\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL))


def needs_more_than_a_checkout(words):
    """Hours of training, a model from that, an account, or a server that never ends: other tests run those small."""
    uploads = words[0] == "deploy" and "--dry-run" not in words
    return uploads or words[0] in ("train", "serve") or words[0].startswith("-") or any("runs/" in w for w in words)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if COMMAND.search(blocks_of(page))], ids=lambda page: page.name
)
def test_the_commands_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    for line in COMMAND.findall(blocks_of(page).replace("\\\n", " ")):
        words = shlex.split(line, comments=True)
        assert callable(parse(words).run)
        if not needs_more_than_a_checkout(words):
            main(words)
            for option in {"-o", "--csv", "--explain", "--sort-into", "--dry-run"} & set(words):
                assert (tmp_path / words[words.index(option) + 1]).exists(), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_and_the_benchmarks_exist(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []
    assert all(map(importlib.util.find_spec, re.findall(r"python -m (benchmarks\.\w+)", text)))


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in blocks_of(ROOT / "README.md").splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
