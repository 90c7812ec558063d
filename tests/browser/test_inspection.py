"""Good parts and defects, in Chromium."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from app.plots.inspection import OUTLINE
from tests.support.browser import choose, open_tab, undo
from tests.support.media import read_all
from tests.support.parts import QUERIES, part, write_test_parts

DIFFERS, PASSES = "Differs here", "Looks like the examples"


def load_parts(page):
    page.locator("#welcome .worked").nth(2).click()
    expect(page.locator("#evidence .inspection")).to_be_visible()


def outline_in(image):
    """The x and y, as fractions, of each pixel that has the outline's red."""
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(image.get_attribute("src").partition(",")[2]))), int)
    return (np.argwhere(abs(pixels - OUTLINE[-1][0]).max(2) < 70) / pixels.shape[:2])[:, ::-1]


def test_each_defect_is_outlined_in_its_place_and_the_good_parts_pass(page):
    load_parts(page)
    assert sum("defect_at" in query for query in QUERIES) == 3 < len(QUERIES)
    for query in QUERIES:
        page.get_by_role("button", name=query["title"], exact=True).click()
        expect(page.locator("#evidence figcaption").first).to_contain_text(query["file"].rpartition("/")[2])
        expect(page.locator("#answer .verdict")).to_have_text(DIFFERS if "defect_at" in query else PASSES)
        outline = outline_in(page.locator("#evidence .outlined"))
        if "defect_at" in query:
            assert (outline.min(0) < query["defect_at"]).all() and (outline.max(0) > query["defect_at"]).all()
            assert abs(outline - query["defect_at"]).max() < 0.25
        else:
            assert not len(outline)
        said = page.locator("#answer .answer").inner_text()
        assert "Score" in said and "Limit" in said and "%" not in said and "turned away" not in said


def test_a_limit_is_taken_from_a_test_collection_and_kept(page, tmp_path):
    load_parts(page)
    own = page.locator("#answer .limit").inner_text()
    open_tab(page, "Explore failures")
    choose(page.get_by_role("button", name="Test folder"), write_test_parts(tmp_path / "test"))
    page.get_by_role("button", name="Test on them").click()
    expect(page.locator(".stats .caught")).to_have_text("2")
    expect(page.locator("#explore-view .js-plotly-plot")).to_have_count(2)
    page.get_by_role("button", name="Use it").first.click()
    expect(page.locator(".limits")).to_contain_text("In use")
    chosen = page.locator(".stats .limit").inner_text()
    assert chosen != own

    page.reload()
    open_tab(page, "Recognise")
    expect(page.locator("#answer .limit")).to_have_text(chosen)
    page.get_by_role("button", name="Let the examples set it").click()
    expect(page.locator("#answer .limit")).to_have_text(own)
    undo(page)
    expect(page.locator("#answer .limit")).to_have_text(chosen)


def test_sorting_and_the_camera_inspect_too(page, camera):
    load_parts(page)
    open_tab(page, "Sort a folder")
    choose(page.get_by_role("button", name="Choose files or a zip"), [part("good"), part("scratch")])
    page.locator(".pile", has_text="Differs from the examples").locator(".pick", has_text="scratch.jpg").click()
    expect(page.locator(".pile[data-group=good]")).to_contain_text("good.jpg")
    page.get_by_role("button", name="Why is it here?").click()
    expect(page.locator("#sort-chosen .verdict")).to_have_text(DIFFERS)
    assert len(outline_in(page.locator("#sort-evidence .outlined")))

    camera.show(read_all(part("good")) * 5)
    open_tab(page, "Live")
    page.get_by_role("button", name="Start the camera").click()
    expect(page.locator("#live-answer .verdict")).to_have_text(PASSES)  # a camera's first, black frame differs
    assert not len(outline_in(page.locator("#live-answer .newest")))
