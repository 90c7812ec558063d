from playwright.sync_api import expect

from tests.support.browser import choose, open_tab, teach, undo
from tests.support.worked import leaf, zipped


def leaves(label, *numbers):
    return [leaf(label, number) for number in numbers]


def show(page, view):
    page.locator(f".views [data-value={view}]").click()


def test_a_planted_wrong_label_is_audited_and_fixed(page):
    planted = leaf("ginkgo", 1)
    classes = {"oak": leaves("oak", 1, 2, 3), "maple": [*leaves("maple", 1, 2, 3), planted]}
    teach(page, classes | {"ginkgo": leaves("ginkgo", 2, 3), "birch": leaves("birch", 1, 2, 3)})
    open_tab(page, "Explore failures")
    accuracy = page.locator("#explore-summary .accuracy")
    expect(page.locator(".case.wrong").first).to_contain_text(planted.name)
    before = accuracy.inner_text()

    show(page, "audits")
    suspect = page.locator(".suspects .faults li").first
    expect(suspect).to_contain_text(planted.name)
    suspect.get_by_role("button", name="Relabel as “ginkgo”").click()
    expect(accuracy).not_to_have_text(before)
    assert float(accuracy.inner_text().rstrip("%")) > float(before.rstrip("%"))
    expect(page.locator(".passed")).to_contain_text("No likely wrong labels")

    undo(page)
    expect(accuracy).to_have_text(before)
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    assert planted.name in download.value.path().read_text(encoding="utf-8")


def test_a_test_item_is_explained_stressed_and_made_an_example(page, tmp_path):
    teach(page, {"oak": leaves("oak", 1, 2), "maple": leaves("maple", 1, 2)})
    open_tab(page, "Explore failures")
    tests = zipped(tmp_path / "tests.zip", leaf("oak", 3), leaf("maple", 3))
    choose(page.get_by_role("button", name="Test zip"), tests)
    expect(page.locator(".stats")).to_contain_text("of 2 test items")

    show(page, "figures")
    expect(page.locator(".figures .js-plotly-plot")).to_have_count(2)
    show(page, "map")
    page.locator(".map .item.test").first.click()
    expect(page.locator(".close-up .side .attention-maps")).to_have_count(2)
    page.get_by_role("button", name="Add to the examples").click()
    expect(page.locator(".stats")).to_contain_text("of 1 test item")

    show(page, "stress")
    page.get_by_role("button", name="Occlusion").click()
    page.locator(".stress").get_by_label("Strength").fill("100")
    expect(page.locator("#stress-evidence")).to_contain_text("occlusion at 100%")
    expect(page.locator(".bench .scatterlayer .trace").first.locator(".point")).to_have_count(5)
