"""Driving the page in Chromium. The fixtures `page`, `browser`, `server` and `camera` are in tests/conftest.py."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from app.project.projects import Projects, key_of_folder
from benchmarks.serving import Server
from tests.support.media import moving_scene, write_clip

PATIENCE_MS = 120_000  # a busy two-core machine, loading the networks
MOST_TAB_STOPS = 150

expect.set_options(timeout=PATIENCE_MS)


class FakeCamera:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.show(moving_scene())

    def show(self, frames: Sequence[np.ndarray], fps: int = 25) -> None:
        """Film these RGB frames, over and over."""
        write_clip(self.path, frames, fps, codec="wrapped_avframe", container_format="yuv4mpegpipe")


@contextmanager
def chromium(camera: FakeCamera) -> Iterator[Browser]:
    """Chromium from the PATH, or Playwright's own. Without either, the test is skipped, but never in CI."""
    with sync_playwright() as playwright:
        on_path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        program = on_path or playwright.chromium.executable_path
        if not Path(program).exists():
            give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
            give_up("there is no Chromium: run `playwright install chromium`")
        fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        args = [*fake, f"--use-file-for-fake-video-capture={camera.path}"]
        with playwright.chromium.launch(executable_path=program, args=args) as browser:
            yield browser


@contextmanager
def visiting(browser: Browser, server: Server, *, fresh: bool = True, **options: Any) -> Iterator[Page]:
    """The page in a new browser, on a new project if `fresh`. `options` are those of a Playwright context."""
    faults: list[str] = []
    logged = len(server.log)
    with browser.new_context(**{"viewport": {"width": 1440, "height": 1000}, **options}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        own = (server.url, "data:", "blob:")
        page.on("request", lambda request: None if request.url.startswith(own) else faults.append(request.url))
        if fresh:
            key = key_of_folder(Projects(server.home).create())
            page.add_init_script(f"sessionStorage['fewshot-lens-project'] ??= '{key}'")
        page.goto(server.url)
        expect(page.locator(".class-card").first).to_be_visible()
        yield page
    assert not faults
    assert "Traceback" not in server.log[logged:], server.log[logged:]


def open_tab(page: Page, title: str) -> None:
    page.get_by_role("tab", name=title).click()


def reach(control: Locator) -> Locator:
    """Press Tab until the control has the focus."""
    expect(control).to_be_visible()
    for _ in range(MOST_TAB_STOPS):
        control.page.keyboard.press("Tab")
        if control.evaluate("(element) => element === document.activeElement"):
            return control
    raise AssertionError(f"Tab never reaches {control}")


def choose(button: Locator, files: Path | Sequence[Path]) -> None:
    """Click a button that opens the file chooser, and choose these files, or this folder."""
    with button.page.expect_file_chooser() as chooser:
        button.click()
    chooser.value.set_files(files)


def card(page: Page, label: str) -> Locator:
    return page.locator(".class-card").filter(has=page.get_by_label(f"Name of the class {label}", exact=True))


def teach(page: Page, classes: Mapping[str, Sequence[Path]]) -> None:
    """Name the classes on a fresh page, and upload each one's files."""
    for index, (label, files) in enumerate(classes.items()):
        if index >= 2:
            page.get_by_role("button", name="Add a class").click()
        name = card(page, f"Class {index + 1}").locator("[data-action=rename]")
        name.fill(label)
        choose(page.locator(".class-card [data-pick=files]").nth(index), files)  # without waiting for the new name
        expect(card(page, label).locator(".thumb")).to_have_count(len(files))


def load_worked_example(page: Page, index: int = 0) -> None:
    """Click one of assets/examples.json's sets on a fresh page (0 has clips, 1 images), and wait for its answer."""
    page.locator("#welcome .worked").nth(index).click()
    expect(page.locator("#evidence .board").first).to_be_visible()


def ask(page: Page, file: Path) -> Locator:
    """Upload a query on the first tab. Returns its verdict, once that is there."""
    choose(page.locator("#answer [data-pick=file]"), file)
    expect(page.locator("#answer figcaption")).to_contain_text(file.name)
    return page.locator("#answer .verdict")


def undo(page: Page) -> None:
    page.locator("#project").get_by_role("button", name="Undo").click()


def downloaded(button: Locator) -> Path:
    with button.page.expect_download() as download:
        button.click()
    return download.value.path()


def toast(page: Page) -> Locator:
    return page.get_by_test_id("toast-text").last


def mark(page: Page, label: str, start: float, end: float) -> None:
    """A stretch of the open recording, by typing."""
    timeline = page.locator("#find-timeline")
    for name, value in (("Start, in seconds", start), ("End, in seconds", end), ("Class", label)):
        timeline.get_by_label(name, exact=True).fill(str(value))
    timeline.get_by_role("button", name="Mark", exact=True).click()
    expect(timeline.locator(f"[data-lane=yours] [data-start^='{start}']")).to_have_text(label)
