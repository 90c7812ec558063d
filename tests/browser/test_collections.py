"""A collection shows its reading on the page before it is added."""

from playwright.sync_api import expect

from tests.support.browser import card, choose, downloaded, open_tab, toast
from tests.support.collections import frame_files, make_folder, make_zip
from tests.support.media import moving_scene
from tests.support.worked import leaf

# As on a busy server. The page's own empty event, which has no inputs, opens the stream meanwhile.
SLOW_REPLIES = """() => {
  const send = window.fetch;
  window.fetch = async (address, options) => {
    const reply = await send(address, options);
    const isSlow = String(address).includes("queue/join") && JSON.parse(options.body).data.length;
    if (isSlow) await new Promise((resume) => setTimeout(resume, 1500));
    return reply;
  };
}"""


def import_folder(page, folder):
    choose(page.locator(".import [data-pick=folder]"), folder)
    return page.locator(".review")


def test_a_doubt_is_settled_and_the_test_split_goes_to_the_explorer(page, tmp_path):
    files, rows = {}, ["Bild;Baum"]
    for label in ("oak", "maple"):
        first, second, third = (file.read_bytes() for file in sorted(leaf(label).parent.iterdir()))
        files |= {f"train/{label[0]}a.jpg": first, f"train/{label[0]}b.jpg": second, f"test/{label}/1.jpg": third}
        rows += [f"{label[0]}a;{label}", f"{label[0]}b;{label}"]
    folder = make_folder(tmp_path / "trees", files | {"train.csv": "\n".join(rows).encode()})
    import_folder(page, folder).get_by_role("button", name="Cancel").click()
    expect(page.locator(".review")).to_have_count(0)

    review = import_folder(page, folder)
    review.get_by_role("button", name="column Baum: oak, maple").click()
    expect(review).to_contain_text("2 classes, 4 images, from trees/train.csv")
    expect(review.locator("img")).to_have_count(4)
    expect(page.locator(".class-card .thumb")).to_have_count(0)
    review.get_by_role("button", name="Add them").dblclick()
    expect(card(page, "oak").locator(".thumb")).to_have_count(2)
    expect(review).to_have_count(0)
    open_tab(page, "Explore failures")
    expect(page.locator("#explore-summary")).to_contain_text("Judged on your test collection")


def test_folders_of_frames_as_examples_and_as_a_query(page, tmp_path):
    right = moving_scene(16)
    files = frame_files("right/v1/{}.png", right) | frame_files("left/v1/{}.png", right[::-1])
    review = import_folder(page, make_folder(tmp_path / "set", files))
    expect(review).to_contain_text("2 classes, 2 clips")
    review.get_by_text("Read it another way").click()
    review.get_by_label("Numbered pictures").select_option("photos")
    expect(review).to_contain_text("2 classes, 32 images")
    review.get_by_label("Numbered pictures").select_option("")
    expect(review).to_contain_text("2 classes, 2 clips")
    review.get_by_label("Frames a second").fill("8")
    page.keyboard.press("Enter")
    expect(review).to_contain_text("at 8 a second")
    review.get_by_role("button", name="Add them").click()
    expect(card(page, "left").locator(".thumb")).to_have_count(1)

    choose(page.locator("#answer [data-pick=folder]"), make_folder(tmp_path / "new", frame_files("{}.png", right[1:])))
    review.get_by_role("button", name="Ask about it").click()
    expect(page.locator("#answer .verdict")).to_contain_text("right")

    saved = tmp_path / "saved.lens"
    saved.write_bytes(downloaded(page.locator("#classes [data-action=save]")).read_bytes())
    choose(card(page, "left").locator("[data-pick=files]"), saved)
    expect(toast(page)).to_contain_text("saved.lens: this is a saved set")
    stored = make_zip(tmp_path / "more.zip", frame_files("{}.png", right[:2]), 0)
    choose(card(page, "left").locator("[data-pick=files]"), stored)
    expect(card(page, "left").locator(".thumb")).to_have_count(3)


def test_a_drawing_that_overtakes_its_requests_reply_is_still_shown(page, tmp_path):
    page.evaluate(SLOW_REPLIES)
    folder = make_folder(tmp_path / "set", {"train/oak/1.jpg": leaf("oak").read_bytes()})
    for _ in range(2):
        import_folder(page, folder).get_by_role("button", name="Cancel").click()
        expect(page.locator(".review")).to_have_count(0)
