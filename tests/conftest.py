"""Fixtures for the page: one server and one browser for the whole run, and a fresh visitor for each test.

Gradio and Playwright are imported only by the tests that ask for them. tests/support/browser.py has the helpers.
"""

import os
import shutil
from secrets import token_hex

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    """Tests leave the user's projects alone, and their cache too, unless FEWSHOT_LENS_CACHE names one."""
    os.environ["FEWSHOT_LENS_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ.setdefault("FEWSHOT_LENS_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def registry():
    from app.loading import Settings
    from app.registry import ModelRegistry

    return ModelRegistry(Settings(), hosted=False)


@pytest.fixture
def visitor(registry, tmp_path):
    """A Visitor with no server: handlers are plain functions of one."""
    from app.bounds import LOCAL
    from app.project.project import Project
    from app.ui.files import Files
    from app.ui.visitor import Visitor

    opened = Visitor(Project(tmp_path / "project", name="Test"), Files(tmp_path / "visitor", LOCAL), registry)
    yield opened
    opened.close()


@pytest.fixture
def uploaded(tmp_path, monkeypatch):
    """Turns files into what the page sends for them. With `under`, they are named as in a dropped folder."""
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    (tmp_path / "uploads").mkdir()

    def upload(*files, under=None):
        copies = [shutil.copyfile(file, tmp_path / "uploads" / token_hex(16)) for file in files]
        names = [file.relative_to(under).as_posix() if under else file.name for file in files]
        return [{"path": str(copy), "name": name} for copy, name in zip(copies, names, strict=True)]

    return upload


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`python app.py`, as a person starts it. It has `.url`, `.log` and `.folder`."""
    from benchmarks.serving import serving

    with serving(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture(scope="session")
def camera(tmp_path_factory):
    """The browser's camera. `camera.show(frames)` sets what it films, from the next time that it is opened."""
    from tests.support.browser import FakeCamera

    return FakeCamera(tmp_path_factory.mktemp("camera") / "camera.y4m")


@pytest.fixture(scope="session")
def browser(camera):
    from tests.support.browser import chromium

    with chromium(camera) as launched:
        yield launched


@pytest.fixture
def page(server, browser):
    """The loaded page, on a new project. A script's error, a traceback or a request to another host fails the test."""
    from tests.support.browser import visiting

    with visiting(browser, server) as opened:
        yield opened


@pytest.fixture(scope="session")
def workout(tmp_path_factory):
    """One unbroken shot of tests.support.recordings.WORKOUT."""
    from tests.support.recordings import WORKOUT, write_recording

    return write_recording(tmp_path_factory.mktemp("recordings") / "workout.mp4", 5, WORKOUT)
