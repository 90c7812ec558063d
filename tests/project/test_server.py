"""Real servers: whose work is whose, and what they leave when they end."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from app.project.project import Project
from benchmarks.page_client import PageClient
from benchmarks.serving import ROOT, serving
from tests.support.media import moving_scene, write_clip
from tests.support.worked import action, leaf

AS_IN_A_TERMINAL = """
import signal
from app.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background hands these down as ignored
signal.signal(signal.SIGHUP, signal.SIG_DFL)
main()
"""
KILLED_WHILE_WRITING = """
import os, sys
from pathlib import Path
from app.media.atomic import atomic_write

with atomic_write(Path(sys.argv[1])):
    os._exit(9)
"""


def files(*paths):
    return {path.name: path.read_bytes() for path in paths}


def test_work_belongs_to_the_login_and_not_to_the_browser(tmp_path):
    with serving(tmp_path, "--auth", "ann:a", "--auth", "../bob:b") as server:
        browser = PageClient(server.url, ("ann", "a"))
        browser.teach("hers", files(leaf("oak")))
        assert 'href="logout' in browser.refresh("project").html
        browser.http.get("logout", params={"all_session": "false"})
        assert browser.http.get("lens/pulse", headers={"X-Lens-Token": browser.token}).status_code == 401
        browser.http.post("login", data={"username": "../bob", "password": "b"})
        assert "Class 1" in (cards := browser.refresh("classes").html) and "hers" not in cards
        assert "hers" in PageClient(server.url, ("ann", "a")).refresh("classes").html


def test_a_local_server_answers_no_other_site(server):
    http = PageClient(server.url).http
    assert http.get("config", headers={"Origin": server.url.rstrip("/")}).is_success
    for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}):
        assert http.get("config", headers=headers).status_code == 403


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize("end", ["SIGINT", "SIGHUP"])
def test_a_busy_server_ends_cleanly_and_keeps_only_the_project(tmp_path, end):
    long = write_clip(tmp_path / "long.mp4", moving_scene(50, (64, 48)) * 60, fps=5)
    with serving(
        tmp_path, "--project", str(tmp_path / "mine"), command=[sys.executable, "-c", AS_IN_A_TERMINAL]
    ) as server:
        client = PageClient(server.url)
        client.teach("wave", files(action("wave")))
        client.act("find-player", "open", files(long))
        os.kill(server.pid, getattr(signal, end))
        while psutil.Process(server.pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
        assert "Traceback" not in server.log and not list(tmp_path.glob("fewshot-lens-*"))
    work = Project(tmp_path / "mine").now.work
    assert work.recording.name == "long.mp4" and len(work.examples.items) == 1


def test_what_a_killed_command_was_writing_goes_at_the_next_start(tmp_path):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "out").mkdir()
    env = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    subprocess.run(
        [sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path / "out" / "a.lens"], cwd=ROOT, env=env, check=False
    )
    assert list((tmp_path / "out").glob("*.partial"))
    subprocess.run(
        [sys.executable, "-m", "app", "learn", tmp_path / "missing", "-o", tmp_path / "b.lens"],
        cwd=ROOT,
        env=env,
        check=False,
    )
    assert not list((tmp_path / "out").iterdir()) and not list((tmp_path / "temporary").glob("fewshot-lens-*"))
