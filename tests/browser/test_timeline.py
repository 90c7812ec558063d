"""Marking, scanning, correcting and exporting a recording, in Chromium."""

import csv
import shutil
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, choose, mark, open_tab, toast, undo
from tests.support.media import moving_scene, read_all, write_clip
from tests.support.recordings import WORKOUT, table_of
from tests.support.worked import leaf

JACKS, SECONDS = "<b>jacks</b>", 33.2


def open_recording(page, path):
    open_tab(page, "Find in a recording")
    choose(page.locator("#find-player [data-pick=file]"), path)
    page.wait_for_function("document.querySelector('#find-player video')?.videoWidth > 0")


def lane(page, name):
    return page.locator(f"[data-lane={name}] .span:not(.nothing)")


def trims(spans):
    return spans.evaluate_all("all => all.map(({dataset}) => [Number(dataset.start), Number(dataset.end)])")


def drag(page, start, end):
    box = page.locator("[data-lane=found]").bounding_box()
    page.mouse.move(box["x"] + box["width"] * start / SECONDS, y := box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end / SECONDS, y, steps=3)
    page.mouse.up()


def exported(page, title, folder):
    with page.expect_download() as download:
        page.get_by_label("Export").select_option(label=title)
    return shutil.copy(download.value.path(), folder / download.value.suggested_filename)


def test_one_mark_finds_the_rest_which_is_corrected_exported_and_read_back(page, workout, tmp_path):
    open_recording(page, workout)
    yours, found = lane(page, "yours"), lane(page, "found")
    mark(page, JACKS, 1.1, 3.9)
    expect(found).to_have_text([JACKS] * 3)

    drag(page, 5, 8)
    page.get_by_label("Class", exact=True).fill("squat")
    page.keyboard.press("Enter")
    expect(found.filter(has_text="squat")).to_have_count(1)
    assert trims(yours)[1] == pytest.approx([5, 8], abs=0.05)

    # Drag an end, split at the playhead, merge again, relabel by a number key, and undo that.
    found.first.click()
    drag(page, trims(found)[0][1], 15)
    expect(yours).to_have_count(3)
    assert trims(yours)[2][1] == pytest.approx(15, abs=0.05)
    for _ in range(10):
        page.keyboard.press("ArrowLeft")
    page.keyboard.press("s")
    expect(yours).to_have_count(4)
    assert trims(yours)[3] == pytest.approx([14.6, 15], abs=0.08)
    yours.nth(2).click()
    page.keyboard.press("m")
    expect(yours).to_have_count(3)
    yours.last.click()
    page.keyboard.press("2")
    expect(yours.last).to_have_text("squat")
    undo(page)
    expect(yours.last).to_have_text(JACKS)
    found.last.click()
    page.keyboard.press("Delete")
    expect(page.locator("[data-lane=yours] .nothing")).to_have_count(2)

    with exported(page, "CSV", tmp_path).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0].values()) == ["1.1", "3.9", JACKS, "1.0", "workout.mp4", "person"]
    assert [row["labelled_by"] for row in rows] == ["person"] * 3 + ["model"] * found.count()
    assert sum(name.endswith(".mp4") for name in ZipFile(exported(page, "Clips", tmp_path)).namelist()) == len(rows)
    choose(page.get_by_role("button", name="Compare with the truth"), exported(page, "ELAN", tmp_path))
    expect(lane(page, "truth")).to_have_text([row["label"] for row in rows])
    expect(page.locator(".agreement b")).to_have_text(["100%", "100%", "0%"])

    yours.first.dblclick()
    expect(page.locator("#find-evidence .attention-maps .board")).to_be_visible()
    expect(page.locator("#find-evidence .scale").first).to_be_visible()
    page.locator("#find-chosen select").select_option(JACKS)
    expect(toast(page)).to_contain_text("is now an example")
    open_tab(page, "Recognise")
    expect(card(page, JACKS).locator(".thumb")).to_have_count(1)


def test_an_accepted_recording_teaches_the_next_which_is_converted_to_play(page, workout, tmp_path):
    open_recording(page, workout)
    choose(page.locator("#find-player [data-pick=file]"), leaf("oak"))
    expect(toast(page)).to_contain_text("still image")
    choose(page.get_by_role("button", name="Import marks"), table_of(tmp_path / "marks.csv", {"workout.mp4": WORKOUT}))
    expect(lane(page, "yours")).to_have_count(len(WORKOUT))
    page.get_by_role("button", name="Accept all").click()
    expect(page.locator("[data-lane=yours] .nothing")).to_have_count(len(WORKOUT) + 1)

    open_recording(page, write_clip(tmp_path / "old.avi", read_all(workout, trim=(0, 12.5)), codec="mpeg4"))
    expect(lane(page, "found")).to_have_text([segment.label for segment in WORKOUT[:3]])
    page.wait_for_function("Math.abs(document.querySelector('#find-player video').duration - 12.5) < 0.1")
    page.get_by_label("Zoom in").click()
    assert page.locator(".lane-view").evaluate("view => view.scrollWidth / view.clientWidth") == pytest.approx(2, 0.01)
    page.keyboard.press("n")
    expect(page.locator(".selection")).to_be_visible()
    page.get_by_role("button", name="Forget them").click()
    expect(lane(page, "found")).to_have_count(0)


def test_a_scan_goes_on_after_a_reload_and_can_be_stopped(page, tmp_path):
    open_recording(page, write_clip(tmp_path / "long.mp4", moving_scene(50, (64, 48)) * 60, fps=5))
    summary = page.locator("#find-summary")
    expect(summary).to_contain_text("of 10:00")
    mark(page, "ball", 0, 2)
    page.reload()
    open_tab(page, "Find in a recording")
    expect(summary).to_contain_text("of 10:00")
    page.locator(".job", has_text="Scanning").get_by_role("button", name="Stop").click()
    expect(summary).to_contain_text("has not been scanned")
    expect(summary.get_by_role("button", name="Try again")).to_be_visible()
    expect(page.locator("svg.curve")).to_be_visible()
