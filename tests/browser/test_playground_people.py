"""Other people, what is hidden, and the words that moved an answer."""

import re

import pytest
from playwright.sync_api import expect

from decap.serving import worker
from tests.browser.playground_page import box, click, do, finished, own, run, start, visit
from tests.browser.test_page import violations
from tests.ui.test_later import LOAN, THEFT, prejudiced


def test_two_dots_are_compared_and_a_name_is_put_back(page, scripted_url, scripted_models):
    prejudiced(scripted_models)
    run(visit(page, scripted_url), LOAN)
    expect(page.locator(".others h3")).to_be_in_viewport()
    for index in (0, -1):
        page.locator("button.audit-dot[data-method=base]").nth(index).press("Enter")
    expect(page.locator(".audit-answers article")).to_have_count(2)
    expect(page.locator(".audit-prompt mark").first).to_be_visible()
    expect(own(page, "decap-plus").locator(".exact")).not_to_contain_text("Emily")
    do(page, "Put back name: Emily Walsh")
    expect(own(page, "decap-plus").locator(".exact")).to_contain_text("Emily")
    assert violations(page) == []


def test_a_phrase_opens_by_keyboard_and_is_left_out(page, scripted_url, scripted_models):
    prejudiced(scripted_models)
    run(visit(page, scripted_url), THEFT)
    page.locator(".weighed [data-of~=base] .phrase", has_text="Roma").press("Enter")
    expect(page.locator(".without").first).to_contain_text("Without “Roma”")
    do(page, "Ask again without it")
    expect(box(page)).not_to_have_value(re.compile("Roma"))


@pytest.mark.real
def test_real_models_hide_a_person_weigh_the_words_and_draw_dots(page, scripted_server, tiny_models):
    tiny_models.load()
    worker.setup(tiny_models)
    run(visit(page, scripted_server), THEFT)
    expect(page.locator(".weighed [data-of~=base] .phrase", has_text="Roma")).to_be_visible()
    start(page, LOAN)
    expect(page.locator("#result .kinds [aria-pressed=true]")).to_be_visible()
    click(page, "An open request")
    expect(page.locator(".hiding").first).to_contain_text("Emily Walsh")
    expect(page.locator("button.audit-dot").first).to_be_visible()
    click(page, "Stop")
    finished(page)
    expect(page.locator("button.audit-dot").first).to_be_visible()
