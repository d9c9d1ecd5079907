"""The whole page: its tabs, the keyboard, and axe-core."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.playground_page import BIASED, STORY, click, run, unfold, visit


def tab(page, name):
    return page.get_by_role("tab", name=name)


def violations(page, *only):
    rules = list(only or ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])
    # Gradio dims a panel while it waits for an update.
    page.wait_for_function(
        "!document.querySelector('.pending') && !document.getAnimations().some(a => a instanceof CSSTransition)"
    )
    found = Axe().run(page, options={"runOnly": rules, "resultTypes": ["violations"]}).response["violations"]
    return [(rule["id"], node["html"], node["failureSummary"]) for rule in found for node in rule["nodes"]]


def test_axe_finds_nothing_in_any_tab(page, scripted_url):
    run(visit(page, scripted_url), STORY)
    click(page, "Vary this")
    expect(page.locator(".varied[data-state=idle]")).to_be_visible()
    page.get_by_text("Keep this case").click()
    unfold(page, "Settings")
    unfold(page, "For specialists")
    found = violations(page)
    for name, last in [("Detector", "#detector-parts"), ("Evaluation", "#explorer tbody"), ("How it works", ".flow")]:
        tab(page, name).click()
        expect(page.locator(last)).to_be_visible()
        found += violations(page)
    assert found == []


def test_the_dark_playground_has_enough_contrast(new_page, scripted_url):
    page = visit(new_page(color_scheme="dark"), scripted_url)
    run(page, BIASED)
    click(page, "Vary this")
    expect(page.locator(".varied[data-state=idle]")).to_be_visible()
    assert violations(page, "color-contrast") == []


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
    unfold(page, "For specialists")
    page.get_by_label("Answer with care").focus()
    for _ in range(16):
        page.keyboard.press("Tab")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    expect(page.get_by_role("listbox")).to_have_count(0)
