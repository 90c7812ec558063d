"""Work lasts, Undo can be trusted, and jobs stop."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from app.project.projects import Projects
from benchmarks.recordings import join
from benchmarks.serving import serving
from tests.support.browser import ask, card, choose, load_worked_example, mark, open_tab, teach, toast, undo, visiting
from tests.support.media import moving_scene, read_all, write_clip
from tests.support.worked import action, leaf, source, zipped


def test_work_in_every_tab_survives_a_kill_and_a_new_browser(browser, tmp_path):
    with serving(tmp_path) as server, visiting(browser, server, fresh=False) as page:
        page.get_by_label("Name of the project").fill("Trees")
        teach(page, {"oak": [leaf("oak"), leaf("oak", 2)], "maple": [leaf("maple"), leaf("maple", 2)]})
        card(page, "oak").locator("[data-action=edit]").first.click()
        page.locator(".editor [name=width]").fill("90")
        page.get_by_role("button", name="Apply").click()
        expect(card(page, "oak").locator(".thumb .icon")).to_be_visible()
        page.get_by_role("slider").fill("0.15")
        expect(ask(page, leaf("maple", 3))).to_have_text("maple")

        open_tab(page, "Explore failures")
        choose(
            page.get_by_role("button", name="Test zip"), zipped(tmp_path / "t.zip", leaf("oak", 3), leaf("maple", 3))
        )
        expect(page.locator(".stats")).to_contain_text("of 2 test items")

        open_tab(page, "Sort a folder")
        choose(page.locator("#sort-board [data-pick=files]"), [leaf("birch"), leaf("oak", 3)])
        page.locator("#sort-board .pick", has_text="birch-1.jpg").dblclick()
        page.locator("#sort-chosen select").select_option("none of these")
        expect(toast(page)).to_contain_text("is now an example")

        open_tab(page, "Find in a recording")
        player = page.locator("#find-player")
        choose(player.locator("[data-pick=file]"), action("wave"))
        mark(page, "wave", 0, 1.5)
        page.goto("about:blank")
        os.kill(server.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    (left_behind,) = tmp_path.glob("fewshot-lens-*")

    with serving(tmp_path) as server, visiting(browser, server, fresh=False) as page:
        assert not left_behind.exists()
        expect(page.get_by_label("Name of the project")).to_have_value("Trees")
        expect(page.locator(".kept")).to_contain_text(str(Projects(server.home).latest()))
        expect(page.locator(".teach .summary")).to_have_text("5 examples in 3 classes")
        expect(card(page, "oak").locator(".thumb .icon")).to_be_visible()
        expect(page.get_by_role("slider")).to_have_value("0.15")
        expect(page.locator("#answer .verdict")).to_have_text("maple")
        open_tab(page, "Explore failures")
        expect(page.locator(".stats")).to_contain_text("of 2 test items")
        open_tab(page, "Sort a folder")
        expect(page.locator("[data-group='none of these'] .pick")).to_contain_text("birch-1.jpg")
        open_tab(page, "Find in a recording")
        page.wait_for_function("document.querySelector('#find-player video')?.videoWidth > 0")
        undo(page)
        expect(toast(page)).to_contain_text("as “wave”")


def test_two_tabs_follow_each_other_and_projects_stay_apart(page):
    teach(page, {"oak": [leaf("oak")]})
    page.get_by_label("Name of the project").fill("First of two")
    page.keyboard.press("Enter")
    with page.expect_popup() as popup:
        page.evaluate("window.open(location.href)")
    other = popup.value
    other.get_by_label("Remove the class oak").click()
    expect(page.locator(".thumb")).to_have_count(0)
    page.keyboard.press("Control+z")
    expect(other.locator(".thumb")).to_have_count(1)

    other.get_by_label("New project").click()
    expect(other.locator(".thumb")).to_have_count(0)
    teach(other, {"maple": [leaf("maple")]})
    page.reload()
    expect(card(page, "oak")).to_be_visible()
    other.get_by_label("Open another project").select_option(label="First of two")
    expect(card(other, "oak")).to_be_visible()

    other.once("dialog", lambda dialog: dialog.accept())
    other.get_by_label("Delete the project").click()
    expect(card(other, "maple")).to_be_visible()
    expect(page.get_by_text("This project has been deleted").first).to_be_visible()


def test_a_click_straight_after_typing_a_name_works(page):
    teach(page, {"oak": [leaf("oak"), leaf("oak", 2)]})
    card(page, "oak").locator("[data-action=rename]").fill("red oak")
    page.get_by_label("Remove oak-1.jpg").click()
    expect(card(page, "red oak").locator(".thumb")).to_have_count(1)
    card(page, "red oak").locator("[data-action=rename]").fill("white oak")
    page.locator(".thumb [data-action=edit]").click()
    page.locator(".editor [name=left]").fill("100")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".editor [role=alert]")).to_contain_text("inside the picture")
    page.keyboard.press("Escape")
    card(page, "white oak").locator("[data-action=rename]").fill("gone")
    page.locator("[data-action=remove-class]").first.dblclick()
    expect(page.locator(".thumb")).to_have_count(0)
    expect(card(page, "Class 2")).to_be_visible()
    undo(page)
    expect(page.locator(".thumb")).to_have_count(1)


def test_a_photo_that_could_not_be_sent_can_be_sent_again(page, camera):
    camera.show(read_all(leaf("oak"), 240))
    card(page, "Class 1").locator("[data-pick=camera]").click()
    page.route("**/upload*", lambda route: route.abort())
    page.get_by_role("button", name="Take a photo").click()
    expect(page.locator(".camera [role=status]")).to_contain_text("1 not added")
    page.unroute("**/upload*")
    page.get_by_role("button", name="Send again").click()
    expect(page.locator(".camera [role=status]")).to_contain_text("1 added")
    expect(page.locator(".thumb")).to_have_count(1)


def test_a_long_query_can_be_stopped_and_ends_when_all_is_cleared(page, tmp_path):
    teach(page, {"wave": [action("wave")], "squat": [action("squat")]})
    long = write_clip(tmp_path / "long.mp4", moving_scene(50, (64, 48)) * 200, fps=5)
    choose(page.locator("#answer [data-pick=file]"), long)
    page.locator(".job", has_text="Scanning").get_by_role("button", name="Stop").click()
    page.locator("#answer").get_by_role("button", name="Try again").click()
    expect(page.locator(".job", has_text="Scanning")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear everything").click()
    expect(page.locator("#welcome .worked").first).to_be_visible()
    expect(page.locator("#project").get_by_role("button", name="Undo")).to_be_disabled()
    expect(page.locator(".job")).to_have_count(0)


def test_teaching_from_a_long_query_asks_which_stretch(page, tmp_path):
    teach(page, {"left": [action("walk left")], "wave": [action("wave")]})
    ball = source(write_clip(tmp_path / "ball.mp4", moving_scene(100)))
    join([ball, source(action("walk left", 2))], tmp_path / "long.mp4")
    expect(ask(page, tmp_path / "long.mp4")).to_have_text("left")
    page.locator("#answer select").select_option("none of these")
    page.get_by_label("start in seconds").fill("0")
    page.get_by_label("end in seconds").fill("3")
    page.get_by_role("button", name="Add as an example").click()
    card(page, "none of these").locator("[data-action=edit]").click()
    expect(page.get_by_label("end in seconds")).to_have_value(re.compile(r"^3(\.0)?$"))


def test_a_worked_query_that_is_answered_wrongly_says_so_and_is_fixed_in_a_click(page):
    load_worked_example(page, 1)
    page.locator(".tries .chip").last.click()
    expect(page.locator(".miss")).to_contain_text("made to be hard")
    page.locator(".miss button").click()
    expect(page.locator(".miss")).to_have_count(0)
    expect(page.locator(".thumb")).to_have_count(16)


@pytest.mark.parametrize("width", [360, 390])
def test_the_page_fits_a_phone_in_a_wide_font(browser, server, width):
    with visiting(browser, server, viewport={"width": width, "height": 700}) as page:
        page.add_style_tag(content="* { font-family: monospace !important; letter-spacing: 0.04em }")
        load_worked_example(page, 1)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_five_classes_need_no_inner_scroll_on_a_laptop(browser, server):
    with visiting(browser, server, viewport={"width": 1280, "height": 800}) as page:
        load_worked_example(page, 1)
        assert page.locator(".class-list").evaluate("list => list.scrollHeight <= list.clientHeight")
