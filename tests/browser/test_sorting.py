"""From a folder with no labels to sorted folders."""

import re
import shutil
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.browser import choose, load_worked_example, open_tab, reach, undo
from tests.support.worked import UNSORTED, action, truth_of


def name(page, label):
    """With its number if it is a class, and else by typing it."""
    button = page.locator(f".question button[data-value='{label}']")
    if button.count():
        page.keyboard.press(button.get_attribute("aria-keyshortcuts"))
    else:
        page.keyboard.type(label)
        page.keyboard.press("Enter")


def answer(page, number):
    picture = page.locator(".asking-about img")
    file = picture.get_attribute("alt")
    name(page, truth_of(file))
    expect(page.locator(".sorting .summary")).to_have_text(re.compile(f"^{number} labelled by you"))
    expect(picture).not_to_have_attribute("alt", file)


def misplaced(page):
    piles = page.locator(".pick").evaluate_all("all => all.map(p => [p.title, p.closest('.pile').dataset.group])")
    return [file for file, label in piles if label != truth_of(file)]


def test_an_unlabelled_zip_becomes_the_right_folders_by_the_keyboard_alone(page, tmp_path):
    with page.expect_file_chooser() as chooser:
        reach(page.locator("#welcome [data-pick=files]")).press("Enter")
    chooser.value.set_files(shutil.make_archive(tmp_path / "leaves", "zip", UNSORTED))
    expect(page.get_by_role("heading", name="What is this?")).to_be_visible()
    expect(page.locator(".pile.offer").first).to_be_visible()
    for number in range(1, 6):
        answer(page, number)

    expect(page.locator(".sorting:not([aria-busy=true])")).to_be_visible()
    wrong = misplaced(page)
    assert 0 < len(wrong) < 20
    while wrong:
        tile = page.locator(f".pick[title='{wrong[0]}']")
        reach(page.locator(".pile").filter(has=tile).locator(".pick").first)
        while not tile.evaluate("tile => tile === document.activeElement"):
            page.keyboard.press("ArrowRight")
        page.keyboard.press("Space")
        name(page, truth_of(wrong[0]))
        expect(page.locator(".sorting:not([aria-busy=true]) .mine").and_(tile)).to_be_visible()
        wrong = misplaced(page)

    with page.expect_download() as download:
        reach(page.get_by_role("button", name="Sorted copies")).press("Enter")
    with ZipFile(download.value.path()) as archive:
        expected = {f"{truth_of(file)}/{file.name}" for file in UNSORTED.iterdir()}
        assert set(archive.namelist()) == expected | {"metadata.csv"}


def test_clips_play_when_pointed_at_and_several_are_dragged(page):
    load_worked_example(page, 1)
    open_tab(page, "Sort a folder")
    choose(page.locator("#sort-board [data-pick=files]"), [action("wave"), action("squat"), action("walk left")])
    clips = page.locator(".sorting:not([aria-busy=true]) .pick[data-clip]")
    expect(clips).to_have_count(3)
    clips.first.hover()
    page.wait_for_function("document.querySelector('.lens-hover')?.currentTime > 0")
    clips.first.click()
    clips.last.click(modifiers=["Shift"])
    expect(page.get_by_role("heading", name="Move 3 files to")).to_be_visible()
    clips.first.drag_to(page.locator(".question button[data-value=oak]"))
    expect(page.locator("[data-group=oak] .mine")).to_have_count(3)
    undo(page)
    expect(page.locator(".pick.mine")).to_have_count(0)
