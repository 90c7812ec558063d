"""A recording, a folder, one class and the camera, in Chromium."""

import csv
import shutil
from zipfile import ZipFile

import cv2
from playwright.sync_api import expect

from app.media.source import Source
from benchmarks.recordings import join, pictures_of
from tests.support.browser import ask, card, choose, downloaded, load_worked_example, open_tab, teach, toast
from tests.support.media import moving_scene, read_all, write_clip
from tests.support.worked import ASSETS, action, leaf, source, zipped

RECORDING = ASSETS / "actions" / "recording.mp4"
WALKS_LEFT = ASSETS / "actions" / "queries" / "easy.mp4"
MAPLE = ASSETS / "leaves" / "queries" / "easy.jpg"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_recording_alone_is_marked_scanned_explained_and_exported(page, tmp_path):
    open_tab(page, "Find in a recording")
    player, timeline = page.locator("#find-player"), page.locator("#find-timeline")
    choose(player.locator("[data-pick=file]"), leaf("oak"))
    expect(toast(page)).to_contain_text("still image")

    # An old AVI, which the browser cannot play until the server has converted it.
    frames = pictures_of(Source(RECORDING, "part", trim=(1.5, 8.6)))
    choose(player.locator("[data-pick=file]"), write_clip(tmp_path / "old.avi", frames, codec="mpeg4"))
    page.wait_for_function("document.querySelector('#find-player video')?.videoWidth > 0")
    for label, start, end in (("<b>wave</b>", 0, 2.2), ("walk", 4.8, 7)):
        player.get_by_label("Start, in seconds").fill(str(start))
        player.locator("video").evaluate("(video, seconds) => { video.currentTime = seconds; }", end)
        player.locator("[data-now=end]").click()
        player.get_by_label("Class").fill(label)
        player.get_by_role("button", name="Add example").click()
        expect(page.get_by_text(f"is now an example of “{label}”")).to_be_visible()

    timeline.get_by_role("button", name="Scan the recording").click()
    expect(timeline.locator(".pick b")).to_have_text(["<b>wave</b>", "walk"])
    rows = rows_of(downloaded(timeline.get_by_role("button", name="CSV")))
    assert [row["label"] for row in rows] == ["<b>wave</b>", "walk"]
    assert float(rows[0]["start_seconds"]) < 1 and float(rows[1]["end_seconds"]) > 6

    timeline.locator(".pick").last.click()
    expect(page.locator("#find-chosen .verdict")).to_have_text("walk")
    page.wait_for_function("document.querySelector('#find-chosen video').currentTime > 0")
    expect(page.locator("#find-evidence .attention-maps .board")).to_be_visible()
    expect(page.locator("#find-evidence .scale").first).to_be_visible()
    page.locator("#find-chosen select").select_option("none of these")
    expect(page.get_by_text("is now an example of “none of these”")).to_be_visible()
    open_tab(page, "Recognise")
    expect(card(page, "none of these").locator(".thumb")).to_have_count(1)


def test_a_scan_is_found_after_a_reload_and_can_be_stopped(page, tmp_path):
    teach(page, {"wave": [action("wave")], "squat": [action("squat")]})
    open_tab(page, "Find in a recording")
    long = write_clip(tmp_path / "long.mp4", moving_scene(50, (64, 48)) * 60, fps=5)
    choose(page.locator("#find-player [data-pick=file]"), long)
    timeline = page.locator("#find-timeline")
    expect(timeline).to_contain_text("of 10:00")
    page.reload()
    open_tab(page, "Find in a recording")
    expect(timeline).to_contain_text("of 10:00")
    expect(timeline).not_to_contain_text("0:00 of")
    page.locator(".job", has_text="Scanning").get_by_role("button", name="Stop").click()
    expect(timeline).to_contain_text("has not been scanned")
    expect(timeline.get_by_role("button", name="Scan again")).to_be_visible()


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
