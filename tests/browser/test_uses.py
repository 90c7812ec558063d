"""A long query, a folder, one class and the camera, in Chromium."""

import csv
import shutil
from zipfile import ZipFile

import cv2
from playwright.sync_api import expect

from benchmarks.recordings import join
from tests.support.browser import ask, choose, downloaded, load_worked_example, open_tab, teach
from tests.support.media import moving_scene, read_all, write_clip
from tests.support.worked import ASSETS, action, leaf, source, zipped

RECORDING = ASSETS / "actions" / "recording.mp4"
WALKS_LEFT = ASSETS / "actions" / "queries" / "easy.mp4"
MAPLE = ASSETS / "leaves" / "queries" / "easy.jpg"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_long_query_says_which_stretch_was_judged(page, tmp_path):
    teach(page, {"left": [action("walk left")], "wave": [action("wave")]})
    ball = source(write_clip(tmp_path / "ball.mp4", moving_scene(100)))
    join([ball, source(WALKS_LEFT)], tmp_path / "long.mp4")
    expect(ask(page, tmp_path / "long.mp4")).to_have_text("left")
    expect(page.locator("#answer .stretch")).to_contain_text("4.0–")


def test_a_folder_is_sorted_labelled_and_downloaded(page, tmp_path):
    load_worked_example(page, 1)
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    shutil.copyfile(MAPLE, inbox / "new.jpg")
    zipped(inbox / "more.zip", leaf("maple"), leaf("oak"))
    (inbox / "broken.jpg").write_bytes(b"not a picture")
    (inbox / "notes.txt").write_text("left alone")

    open_tab(page, "Sort a folder")
    board = page.locator("#sort-board")
    choose(board.locator("[data-pick=folder]"), inbox)
    maples = board.locator("[data-group=maple] .pick")
    expect(maples).to_contain_text(["new.jpg", "maple-1.jpg"])  # an example itself is the most certain
    expect(board.locator(".unread")).to_contain_text("inbox/broken.jpg")
    rows = rows_of(downloaded(board.get_by_role("button", name="CSV")))
    assert {row["file"]: row["label"] for row in rows}["inbox/new.jpg"] == "maple"
    with ZipFile(downloaded(board.get_by_role("button", name="Sorted copies"))) as archive:
        assert sorted(archive.namelist()) == ["maple/maple-1.jpg", "maple/new.jpg", "metadata.csv", "oak/oak-1.jpg"]
        assert archive.read("maple/new.jpg") == MAPLE.read_bytes()

    maples.first.dblclick()
    expect(page.locator("#sort-evidence .board").first).to_be_visible()
    page.locator("#sort-chosen select").select_option("none of these")
    expect(board.locator("[data-group='none of these'] .pick")).to_contain_text("new.jpg")


def start_camera(page):
    open_tab(page, "Live")
    expect(page.locator("#live-answer .idle")).to_have_text("Ready")
    page.get_by_role("button", name="Start the camera").click()
    return page.locator("#live-answer .verdict")


def test_live_clips_agree_with_uploads_on_left_and_right(page, camera):
    teach(page, {label: [action(label, 1), action(label, 2)] for label in ("walk left", "walk right")})
    walking = read_all(WALKS_LEFT)
    camera.show(walking)
    verdict = start_camera(page)
    expect(verdict).to_have_text("walk left")
    assert page.locator("#live-camera video").evaluate("video => getComputedStyle(video).transform") == "none"
    page.locator("#live-camera").get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Explain this moment").click()
    expect(page.locator("#live-evidence .scale").first).to_be_visible()

    camera.show([frame[:, ::-1] for frame in walking])
    page.get_by_role("button", name="Start the camera").click()
    expect(verdict).to_have_text("walk right")


def test_live_images_and_leaving_the_tab_stops_the_camera(page, camera):
    load_worked_example(page, 1)
    camera.show([cv2.resize(read_all(MAPLE)[0], (320, 320))] * 5)
    expect(start_camera(page)).to_have_text("maple")
    expect(page.locator("#live-camera [role=status]")).to_contain_text("answers a second")
    track = page.locator("#live-camera video").evaluate_handle("video => video.srcObject.getVideoTracks()[0]")
    open_tab(page, "Recognise")
    page.wait_for_function("track => track.readyState === 'ended'", arg=track)
