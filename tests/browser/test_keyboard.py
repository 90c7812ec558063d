"""The page without a mouse."""

from playwright.sync_api import expect

from tests.support.browser import card, choose, open_tab, reach
from tests.support.worked import leaf


def test_a_worked_example_and_teaching_the_query(page):
    reach(page.locator("#welcome .worked").nth(1)).press("Enter")
    expect(page.locator("#evidence .board").first).to_be_visible()

    reach(page.locator("#answer select"))
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):  # opens the list, then goes to the second class
        page.keyboard.press(key)
    expect(card(page, "ginkgo").locator(".thumb")).to_have_count(4)
    expect(page.locator(".thumb")).to_have_count(16)

    edit = reach(card(page, "oak").locator("[data-action=edit]").first)
    edit.press("Enter")
    expect(page.get_by_role("button", name="Apply")).to_be_focused()
    page.keyboard.press("Escape")
    expect(edit).to_be_focused()


def test_choosing_a_sorted_file_leads_to_its_card(page):
    choose(card(page, "Class 1").locator("[data-pick=files]"), leaf("oak"))
    expect(page.locator(".thumb")).to_have_count(1)
    open_tab(page, "Sort a folder")
    choose(page.locator("#sort-board [data-pick=files]"), [leaf("oak", 2), leaf("maple")])
    reach(page.locator(".pick").first).press("Enter")
    expect(page.locator("#sort-chosen select")).to_be_focused()
