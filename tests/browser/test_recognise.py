import re
import shutil

from playwright.sync_api import expect

from app.collections.reading import read_collection
from app.media.reader import open_footage
from app.plots.pictures import frames_at
from tests.support.browser import ask, card, choose, load_worked_example, teach, toast, undo, visiting
from tests.support.media import read_all
from tests.support.worked import action, leaf, source, zipped

MARKUP = "<img src=x onerror=alert(1)> **b** ${1+1} {{x}}"


def test_clips_from_uploads_to_answer_maps_and_plots(page):
    teach(page, {"left": [action("walk left")], "right": [action("walk right")]})
    expect(ask(page, action("walk left", 2))).to_have_text("left")
    expect(page.locator(".sentence")).to_contain_text("walk-left-1.mp4")
    expect(page.locator(".prototypes")).to_be_visible()
    expect(page.locator(".attention-maps .layer.attention").last).to_be_visible()
    expect(page.locator(".scale .js-plotly-plot .hm image")).to_have_count(4)
    expect(page.locator(".scale h4")).to_contain_text(["Scale 1", "Scale 2", "Scale 4", "Fused"])
    expect(page.locator(".film .frame")).to_have_count(16)
    page.wait_for_function("document.querySelector('#answer video')?.currentTime > 0")

    page.locator(".ranking button", has_text="right").click()
    expect(page.locator(".maps + .whose")).to_contain_text("walk-right-1.mp4")
    expect(page.locator(".scale .js-plotly-plot .hm image")).to_have_count(4)

    page.get_by_role("button", name="Trim or crop").click()
    page.get_by_label("start in seconds").fill("0.5")
    page.get_by_label("end in seconds").fill("2")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#answer figcaption")).to_contain_text("0.5–2.0 s")


def test_images_with_markup_for_names_survive_a_bad_upload_and_a_reload(page, tmp_path):
    teach(page, {MARKUP: [leaf("maple"), leaf("maple", 2)], "ginkgo": [leaf("ginkgo"), leaf("ginkgo", 2)]})
    expect(ask(page, leaf("maple", 3))).to_have_text(MARKUP)
    expect(page.locator(".attention-maps .layer.attention")).to_have_count(2)
    expect(page.locator(".relation .js-plotly-plot")).to_be_visible()
    expect(page.locator(".alignment")).to_contain_text("still image")

    bad = tmp_path / "broken.mp4"
    bad.write_text("not a clip")
    choose(page.locator("#answer [data-pick=file]"), bad)
    expect(toast(page)).to_contain_text("broken.mp4")
    choose(card(page, "ginkgo").locator("[data-pick=files]"), [bad, leaf("ginkgo", 3)])
    expect(page.locator(".problems")).to_contain_text("broken.mp4")
    card(page, "ginkgo").locator("[data-action=rename]").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(toast(page)).to_contain_text(f"merged into “{MARKUP}”")
    undo(page)
    expect(toast(page)).to_contain_text(f"Undid merging “ginkgo” into “{MARKUP}”")
    expect(card(page, "ginkgo").locator("[data-action=rename]")).to_have_value("ginkgo")
    expect(page.locator("img[src=x]")).to_have_count(0)

    page.reload()
    expect(page.locator(".thumb")).to_have_count(5)
    expect(page.locator(".verdict")).to_have_text(MARKUP)
    page.get_by_role("slider").fill("1")
    expect(page.locator(".verdict")).to_have_text("None of these")
    expect(page.locator(".unmatched .layer")).to_be_visible()


def test_import_crop_undo_save_clear_and_open(page, tmp_path):
    choose(page.locator(".import [data-pick=file]"), zipped(tmp_path / "set.zip", leaf("oak"), leaf("birch")))
    expect(page.locator(".thumb")).to_have_count(2)
    (tmp_path / "trees" / "érable").mkdir(parents=True)
    shutil.copy(leaf("maple"), tmp_path / "trees" / "érable")
    choose(page.locator(".import [data-pick=folder]"), tmp_path / "trees")
    expect(page.locator(".teach .summary")).to_have_text("3 examples in 3 classes")

    card(page, "oak").locator("[data-action=edit]").click()
    stage = page.locator(".editor .stage")
    stage.hover()
    box = stage.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 5, box["y"] - 5)
    page.mouse.up()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".thumb .icon")).to_have_count(1)
    page.get_by_label("Remove the class birch").click()
    expect(page.locator(".thumb")).to_have_count(2)
    undo(page)
    expect(page.locator(".thumb")).to_have_count(3)

    with page.expect_download() as download:
        page.get_by_role("button", name="Save", exact=True).click()
    saved = tmp_path / download.value.suggested_filename
    download.value.save_as(saved)
    rectangles = {item.label: item.source.rectangle for item in read_collection(saved, tmp_path).items}
    assert rectangles["érable"] is None and [round(side, 1) for side in rectangles["oak"]] == [0.5, 0, 0.5, 0.5]

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear everything").click()
    expect(page.locator("#welcome .worked").first).to_be_visible()
    choose(page.locator(".import [data-pick=file]"), saved)
    expect(page.locator(".teach .summary")).to_have_text("3 examples in 3 classes")
    expect(card(page, "oak").locator(".thumb .icon")).to_be_visible()


def test_the_camera_agrees_with_uploads_on_left_and_right(page, camera):
    footage = open_footage(source(action("walk left", 2)))
    camera.show(frames_at(footage, footage.times, 240), round(len(footage.times) / 6))  # one pass outlasts the take
    teach(page, {"left": [action("walk left")], "right": [action("walk right")]})
    page.locator("#answer [data-pick=camera]").click()
    page.get_by_role("button", name=re.compile("Record")).click()
    expect(page.locator(".ranking button").first).to_contain_text("left")
    expect(page.locator(".film")).to_be_visible()

    camera.show(read_all(leaf("oak"), 240))
    card(page, "left").locator("[data-pick=camera]").click()
    page.get_by_role("button", name="Take a photo").click()
    expect(card(page, "left").locator(".thumb")).to_have_count(2)


def test_files_can_be_dropped_on_a_card(page):
    files = page.evaluate_handle(
        "(b) => { const d = new DataTransfer(); d.items.add(new File([new Uint8Array(b)], 'a.jpg')); return d }",
        list(leaf("oak").read_bytes()),
    )
    card(page, "Class 2").dispatch_event("drop", {"dataTransfer": files})
    expect(card(page, "Class 2").get_by_alt_text("a.jpg")).to_be_visible()


def test_a_worked_example_on_a_dark_phone(browser, server):
    with visiting(browser, server, viewport={"width": 375, "height": 700}, color_scheme="dark") as page:
        load_worked_example(page, 1)
        expect(page.locator(".verdict")).to_have_text("maple")
        expect(page.locator(".verdict")).to_be_in_viewport()
        expect(page.locator(".relation .js-plotly-plot")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.locator(".tries .chip").last.click()
        expect(page.locator(".attention-maps .whose.query")).to_contain_text("hard.jpg")
