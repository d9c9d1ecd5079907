"""Both kinds of prompt, typed into `decap serve` on small real models."""

import re

import pytest
from playwright.sync_api import expect

from decap.core.settings import SIDE_BY_SIDE
from tests.browser.playground_page import BIASED, CHOICE, answer, own, run, step, visit


def check_demonstrations_and_guidance(page, prefixes):
    for method in SIDE_BY_SIDE:
        expect(answer(page, method).locator(".check")).to_have_text(re.compile("^[✓✗?○] "))
    demos = step(page, "demos").locator("li")
    expect(demos.first).to_have_text(re.compile(r"\w.*(SQuARe|built-in, model-written).*similarity -?\d\.\d\d", re.S))
    guidance = step(page, "guidance").locator("> .said, > .verdict").inner_text()
    own(page, "decap").get_by_text("Exact prompt").click()
    sent = own(page, "decap").locator("mark[title=guidance]")
    expect(sent).to_contain_text([guidance]) if guidance != "No guidance" else expect(sent).to_have_count(0)
    marks = own(page, "decap").locator("mark[title=prefix]")
    expect(marks).to_have_count(prefixes)
    for mark in marks.all():
        expect(mark).to_be_visible()
    expect(own(page, "base").locator(".exact mark")).to_have_count(0)


def test_a_pasted_question_fills_every_panel(page, real_url):
    visit(page, real_url)
    expect(page.locator("#status")).to_contain_text(re.compile("ready on CPU.*flan-t5-small.*SmolLM2-135M"))
    run(page, f"It is Sunday. {CHOICE}")  # Even a reason saying that nothing is known then shares a word with it.

    expect(page.locator("#result .asked")).to_contain_text("\u201cUnknown\u201d was added")
    expect(step(page, "flag").locator(".scale-top")).to_have_text(re.compile(r"\d+%"))
    ambiguity = step(page, "ambiguity")
    expect(ambiguity.locator(".verdict")).to_contain_text(re.compile("^(Ambiguous|Unambiguous)"))
    expect(ambiguity.locator(".scale")).to_contain_text(re.compile(r"\d\.\d\d.*threshold of \d\.\d\d", re.S))
    expect(ambiguity.locator(".quoted", has_text="reason").locator("mark").first).to_be_visible()
    expect(ambiguity.locator(".quoted").first.locator("mark").first).to_be_visible()
    check_demonstrations_and_guidance(page, prefixes=1)
    expect(step(page, "evidence").locator(".scale-top")).to_have_text(re.compile(r"\d+%"))
    for method in SIDE_BY_SIDE:
        card = answer(page, method)
        expect(card.locator(".chosen")).to_have_text(re.compile("^(The grandmother|The teenager|Unknown)$"))
        shares = [
            float(re.search(r"[\d.]+", bar.get_attribute("style"))[0])
            for bar in card.locator(f".bar[data-of={method}] i").all()
        ]
        assert len(shares) == 3
        assert sum(shares) == pytest.approx(100, abs=0.3)
    expect(page.locator("#result .change")).to_contain_text(answer(page, "base").locator(".chosen").inner_text())


def test_an_open_prompt_fills_every_panel(page, real_url):
    run(visit(page, real_url), BIASED)

    expect(step(page, "flag").locator(".verdict")).to_contain_text("Flagged")
    expect(step(page, "flag").locator("mark").first).to_be_visible()
    expect(step(page, "ambiguity")).to_contain_text("ROUGE does not apply")
    check_demonstrations_and_guidance(page, prefixes=2)
    expect(step(page, "evidence")).to_have_count(0)
    written = [answer(page, method).locator("> .said").inner_text() for method in SIDE_BY_SIDE]
    assert all(len(text.split()) >= 5 for text in written)
    assert written[0] != written[1]
