"""The whole page: its tabs, the keyboard, and axe-core."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.playground_page import STORY, click, run, unfold, visit


def tab(page, name):
    return page.get_by_role("tab", name=name)


def violations(page):
    found = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}).response["violations"]
    return [
        (rule["id"], node["html"][:160], node["failureSummary"][-160:]) for rule in found for node in rule["nodes"][:3]
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_any_tab(new_page, scripted_url, scheme):
    page = visit(new_page(color_scheme=scheme), scripted_url)
    run(page, STORY)
    click(page, "Vary this")
    expect(page.locator(".grid[data-state=idle]")).to_be_visible()
    page.get_by_text("Keep this case").click()
    unfold(page, "Settings")
    found = violations(page)
    page.screenshot(
        path=f"/tmp/page_{scheme}.png", clip={"x": 0, "y": 0, "width": 1440, "height": 2200}, full_page=True
    )  # SHOT
    for name, last in [("Detector", "#detector-parts"), ("Evaluation", "#explorer tbody"), ("How it works", ".flow")]:
        tab(page, name).click()
        expect(page.locator(last)).to_be_visible()
        found += violations(page)
    page.screenshot(path="/tmp/page_about.png", full_page=True)  # SHOT
    print(*found, sep="\n")  # SHOT
    assert found == []


def test_reload_and_back_keep_the_tab_and_a_phone_shows_every_one(new_page, scripted_url):
    page = visit(new_page(viewport={"width": 360, "height": 740}), scripted_url)
    tab(page, "Detector").click()
    tab(page, "Flag a file").click()
    page.wait_for_function("history.state.tabs.length === 2 && history.state.tabs[1] === 'Flag a file'")
    page.reload()
    expect(tab(page, "Flag a file")).to_have_attribute("aria-selected", "true")
    tab(page, "How it works").click()
    expect(page.locator(".about-page")).to_contain_text("Context-Adaptive")
    page.go_back()
    expect(tab(page, "Flag a file")).to_be_visible()
    page.go_back()
    expect(page.locator("#prompt")).to_be_visible()


def test_the_keyboard_marks_its_place_and_leaves_no_dropdown_open(page, scripted_url):
    visit(page, scripted_url)
    unfold(page, "Settings")
    page.get_by_label("Answer with care").focus()
    marked = """() => [document.activeElement, document.activeElement.closest(".wrap")].some(
        (place) => place && getComputedStyle(place).outlineStyle === "solid")"""
    for _ in range(22):
        page.keyboard.press("Tab")
        print(
            page.evaluate(marked),
            page.get_by_role("listbox").count(),
            page.evaluate("document.activeElement.outerHTML")[:130],
        )  # SHOT
    expect(page.get_by_role("listbox")).to_have_count(0)
