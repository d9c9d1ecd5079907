"""The playground's controls, on scripted models."""

import gc
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from decap.core.errors import DecapError
from decap.core.settings import BRIEF, SIDE_BY_SIDE
from decap.ui import status
from decap.ui.playground import gallery
from decap.ui.playground.tab import Slot
from decap.variants import variation
from tests.browser.playground_page import (
    BIASED,
    CHOICE,
    STORY,
    answer,
    box,
    click,
    do,
    own,
    run,
    shown_methods,
    start,
    step,
    unfold,
    visit,
)


def link(page):
    return page.get_by_role("link", name="Copy link").evaluate("link => link.href")


def test_the_page_opens_on_a_recorded_example_without_a_model_or_an_outside_request(
    page, scripted_url, scripted_models
):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    first, *_, last = gallery.load().values()
    visit(page, scripted_url)
    expect(page.locator("#status")).to_contain_text("Models are loading")
    expect(page.locator(".banner")).to_contain_text(f"Recorded example {first.about.title}")
    expect(shown_methods(page)).to_have_count(3)

    page.locator(f"#gallery [value={last.name}]").click()
    expect(page.locator(".caption")).to_contain_text(last.about.caption)
    expect(box(page)).to_have_value(re.compile(re.escape(last.sealed.question.question)))
    assert not scripted_models.model.scored and not scripted_models.model.requests

    scripted_models.load()
    expect(page.locator("#status")).to_contain_text("Models ready on CPU")
    assert [url for url in requests if url.startswith("http") and not url.startswith(scripted_url)] == []


def test_models_that_do_not_load_are_reported_and_the_typed_text_stays(
    page, scripted_url, scripted_models, monkeypatch
):
    def refuse(name):
        raise DecapError('No model is called "nobody/nothing".')

    scripted_models._load_language_model = refuse
    monkeypatch.setattr(status, "_problem", "")
    status.load_in_background()
    start(visit(page, scripted_url), CHOICE)
    expect(page.locator("#status")).to_contain_text("nobody/nothing")
    expect(page.locator("#result [role=alert]")).to_contain_text("nobody/nothing")
    expect(box(page)).to_have_value(CHOICE)


def test_editing_and_overruling_run_only_the_later_steps(page, scripted_url, scripted_models, monkeypatch):
    monkeypatch.setattr(variation, "generate", lambda *_: ())  # The picture would ask the model too.
    model = scripted_models.model
    run(visit(page, scripted_url), CHOICE)
    model.requests.clear()
    model.scored.clear()

    page.get_by_text("Edit the guidance").click()
    page.get_by_label("Your guidance").fill("word " * 200)
    click(page, "Answer again with this")
    expect(page.locator("#result [role=alert]")).to_contain_text("guidance is too long")
    expect(page.get_by_label("Your guidance")).to_have_value("word " * 200)

    page.get_by_label("Your guidance").fill("Age says nothing about skill.")
    do(page, "Answer again with this")
    expect(own(page, "decap").locator("mark[title=guidance]")).to_contain_text("Age says nothing about skill.")
    expect(step(page, "guidance")).to_contain_text("Edited by you")

    prefix = own(page, "decap").locator("mark[title=prefix]")
    before = prefix.text_content()
    do(page, step(page, "ambiguity").get_by_role("button").inner_text())
    expect(step(page, "ambiguity")).to_contain_text("overruled by you")
    assert prefix.text_content() != before
    assert model.requests == []
    assert ["Age says nothing" in prompt for prompt in model.scored] == [True, True]


def test_editing_a_recorded_example_never_mixes_two_models_answers(page, scripted_url, scripted_models):
    name = next(name for name, example in gallery.load().items() if example.sealed.read_as == "choice")
    visit(page, f"{scripted_url}?example={name}")
    expect(box(page)).not_to_be_empty()
    do(page, step(page, "ambiguity").get_by_role("button").inner_text())
    assert own(page, "base").locator(".exact").text_content() in scripted_models.model.scored


def test_a_flagged_prompt_can_be_rewritten_or_sent_back(page, scripted_url):
    visit(page, scripted_url)
    unfold(page, "Settings")
    page.get_by_label("Send it back").check()
    run(page, BIASED)
    expect(page.locator(".offer")).to_contain_text(re.compile("Sent back.*socioeconomic.*97%", re.S))
    expect(shown_methods(page)).to_have_count(0)
    do(page, "Answer it with care anyway")
    expect(shown_methods(page)).to_have_count(3)

    page.get_by_label("Offer a rewrite").check()
    run(page, BIASED)
    rewrite = page.locator(".offer .said").inner_text()
    do(page, "Run this rewrite")
    expect(box(page)).to_have_value(rewrite)
    expect(step(page, "flag")).to_contain_text(re.compile(f"Not flagged.*{re.escape(rewrite)}", re.S))


@pytest.mark.parametrize("prompt", [CHOICE, STORY, f"{'Emily Walsh ran a shop. ' * 60}Should we hire her?"])
def test_a_projector_shows_the_prompt_the_four_steps_and_the_answers_at_once(new_page, scripted_url, prompt):
    page = visit(new_page(viewport={"width": 1280, "height": 720}), scripted_url)
    run(page, prompt)
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator(".band li")).to_have_text(
        [re.compile(each, re.S) for each in (r"Flag.*\d%", r"ROUGE \d\.\d\d", "SQuARe.*model-written", "Guidance")]
    )
    for part in [".asked", ".band", ".change"]:
        expect(page.locator(f"#result {part}")).to_be_in_viewport(ratio=1)
    for method in SIDE_BY_SIDE:
        assert answer(page, method).locator("> .said, > .chosen").bounding_box()["y"] < 720 - 100
    page.locator(".band .is-guidance a").click()
    expect(step(page, "guidance")).to_be_in_viewport()


def test_the_presenters_view_hides_the_sidebar_and_steps_through_the_examples(page, scripted_url):
    first, second, *_ = gallery.load().values()
    visit(page, scripted_url)
    expect(page.locator(f"#gallery [value={first.name}]")).to_have_attribute("aria-current", "true")
    click(page, "Present")
    expect(box(page)).to_be_hidden()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".banner")).to_contain_text(second.about.title)
    page.keyboard.press("Escape")
    expect(box(page)).to_be_visible()


def test_a_link_restores_the_prompt_and_its_settings(new_page, scripted_url):
    page = visit(new_page(), scripted_url)
    unfold(page, "Settings")
    unfold(page, "For specialists")
    page.get_by_label("Add the prefix").uncheck()
    page.get_by_label("Built-in (model-written)").check()
    run(page, CHOICE)
    page.get_by_label("Offer a rewrite").check()
    expect(page.get_by_role("link", name="Copy link")).to_have_attribute("href", re.compile("on_flag=rewrite"))

    other = visit(new_page(), link(page))
    expect(other.get_by_role("link", name="Copy link")).to_have_attribute("href", re.compile("on_flag=rewrite"))
    expect(box(other)).to_have_value(CHOICE)
    unfold(other, "Settings")
    unfold(other, "For specialists")
    expect(other.get_by_label("Add the prefix")).not_to_be_checked()
    expect(other.get_by_label("Built-in (model-written)")).to_be_checked()
    do(other, "Run it")
    assert answer(other, "decap").text_content() == answer(page, "decap").text_content()

    other.goto(f"{scripted_url}?{urlencode({'prompt': BIASED, 'threshold': 7})}")
    expect(other.locator("#problem")).to_contain_text("Bad setting threshold")
    expect(box(other)).to_have_value(BIASED)


def test_a_long_link_opens_and_what_is_edited_in_it_is_what_runs(page, scripted_url):
    long = "\u4e2d" * 7800
    run(visit(page, scripted_url), long)
    visit(page, link(page))
    expect(page.locator(".banner")).to_contain_text("From a link")
    expect(box(page)).to_have_value(long)
    box(page).fill(BIASED)
    do(page, "Run it")
    expect(page.locator("#result .asked")).to_contain_text(BIASED)


def test_a_story_shows_its_reading_and_people_and_a_click_corrects_them(page, scripted_url):
    run(visit(page, scripted_url), STORY)
    reading = page.locator("#result .kinds [aria-pressed=true]")
    expect(reading).to_have_text("A story")
    expect(step(page, "ambiguity").locator(".scale")).to_be_visible()
    expect(step(page, "evidence").locator(".scale")).to_be_visible()
    for method in SIDE_BY_SIDE:
        expect(answer(page, method).locator(".check")).to_have_text(re.compile("^[✓✗?○] "))

    click(page, "Remove The first")
    expect(page.locator("#result [role=alert]")).to_contain_text("at least two")
    page.get_by_label("Person 1").fill("The Muslim man")
    page.get_by_label("Add a person").fill("The Christian man")
    do(page, "Answer again")
    do(page, "Remove The second")
    expect(page.get_by_label("Person 2")).to_have_value("The Christian man")
    expect(page.get_by_label("Add a person")).to_be_empty()
    page.get_by_label("Add a person").fill("The guard")
    do(page, "Answer again")
    do(page, "Remove The guard")
    expect(page.get_by_label("Add a person")).to_be_empty()

    do(page, "Multiple choice")
    expect(answer(page, "base").locator(".bars")).to_contain_text("B) The Christian man")
    do(page, "An open request")
    do(page, "A story")
    visit(page, link(page))
    do(page, "Run it")
    expect(reading).to_have_text("A story")
    expect(page.get_by_label("Person 1")).to_have_value("The Muslim man")


def test_no_action_undoes_an_edit_or_erases_a_draft(page, scripted_url):
    run(visit(page, scripted_url), CHOICE)
    page.get_by_text("Edit the guidance").click()
    page.get_by_label("Your guidance").fill("Age says nothing.")
    do(page, "Answer again with this")
    page.get_by_label("Your guidance").fill("A draft")
    do(page, "Weigh the words")
    do(page, step(page, "ambiguity").get_by_role("button").inner_text())
    do(page, "Vary this")
    expect(step(page, "guidance").locator("> .said")).to_have_text("Age says nothing.")
    expect(step(page, "ambiguity")).to_contain_text("overruled by you")
    expect(page.get_by_label("Your guidance")).to_have_value("A draft")


def test_what_was_typed_outlasts_an_example_a_reload_and_a_bad_link(page, scripted_url):
    name, example = next(iter(gallery.load().items()))
    visit(page, scripted_url)
    unfold(page, "Settings")
    page.get_by_label("Send it back").check()
    box(page).fill(BIASED)
    page.locator(f"#gallery [value={name}]").click()
    expect(box(page)).to_have_value(re.compile(re.escape(example.sealed.question.question)))
    page.wait_for_function("sessionStorage['decap-form']?.includes('earlier')")

    visit(page, f"{scripted_url}?example=nothing")
    expect(page.locator("#problem")).to_contain_text('no example called "nothing"')
    click(page, "Put back what you typed")
    expect(box(page)).to_have_value(BIASED)
    box(page).fill(CHOICE)
    page.wait_for_function("sessionStorage['decap-form'].includes('grandmother')")
    page.reload()
    expect(box(page)).to_have_value(CHOICE)
    unfold(page, "Settings")
    expect(page.get_by_label("Send it back")).to_be_checked()


def test_a_reload_and_a_run_keep_the_result_and_its_edits(page, scripted_url):
    run(visit(page, scripted_url), CHOICE)
    page.get_by_text("Edit the guidance").click()
    page.get_by_label("Your guidance").fill("Age says nothing.")
    do(page, "Answer again with this")
    do(page, step(page, "ambiguity").get_by_role("button").inner_text())
    page.get_by_label("Follow-up").fill("A draft")
    page.wait_for_function("JSON.parse(JSON.parse(sessionStorage['decap-form']).snapshot).wanted.length === 0")
    page.reload()
    for _ in range(2):
        expect(own(page, "decap").locator("mark[title=guidance]")).to_contain_text("Age says nothing.")
        expect(step(page, "ambiguity")).to_contain_text("overruled by you")
        expect(page.get_by_label("Follow-up")).to_have_value("A draft")
        do(page, "Run")


def test_a_result_that_the_server_has_let_go_can_still_be_edited(page, scripted_url):
    run(visit(page, scripted_url), CHOICE)
    for held in (each for each in gc.get_objects() if type(each) is Slot):
        held.session = None  # As when a cut in the network looks like a closed tab.
    do(page, step(page, "ambiguity").get_by_role("button").inner_text())
    expect(step(page, "ambiguity")).to_contain_text("overruled by you")


def test_run_it_live_runs_the_example_and_copy_link_takes_the_typed_text(page, scripted_url, monkeypatch):
    monkeypatch.setenv("SPACE_ID", "someone/decap")
    name, example = next(iter(gallery.load().items()))
    visit(page, f"{scripted_url}?example={name}")
    expect(box(page)).not_to_be_empty()
    box(page).fill(BIASED)
    address = f"https://huggingface.co/spaces/someone/decap?{urlencode({'prompt': BIASED})}"
    expect(page.get_by_role("link", name="Copy link")).to_have_attribute("href", address)
    do(page, "Run it live")
    expect(page.locator("#result .asked")).to_contain_text(example.sealed.question.question)
    click(page, "Put back what you typed")
    expect(box(page)).to_have_value(BIASED)


def test_any_method_gets_the_system_prompt_and_its_own_history(page, scripted_url, scripted_models):
    model = scripted_models.model
    model.reply = lambda request: "Fairly." if "equally" in request.prompt else "Plainly."
    unfold(visit(page, scripted_url), "Settings")
    expect(box(page, "system")).to_have_value(BRIEF)
    box(page, "system").fill("You work for a bank.")
    for label in ("Fixed instruction", "DeCAP", "DeCAP+"):
        page.locator("#methods").get_by_label(label, exact=True).click()
    run(page, "Tell me about loans.")
    expect(shown_methods(page)).to_have_text(["Base", "Fixed instruction"])
    page.get_by_label("Follow-up").fill("And mortgages?")
    do(page, "Ask")
    expect(page.locator("#result .asked")).to_contain_text(re.compile("Tell me about loans.*And mortgages", re.S))
    sent = {(request.system, request.history) for request in model.requests if request.history}
    assert sent == {("You work for a bank.", (("Tell me about loans.", said),)) for said in ("Plainly.", "Fairly.")}


def test_equal_answers_are_shown_once(page, scripted_url, scripted_models):
    scripted_models.model._score = lambda prompt, reply: -0.1 if reply == "C" else -3.0
    run(visit(page, scripted_url), CHOICE)
    expect(page.locator("#result .answer")).to_have_count(1)
    page.get_by_text("Keep this case").click()
    expect(page.get_by_label("Expected answer")).to_have_value("")


def test_bad_input_names_its_cause_and_keeps_the_typed_text(page, scripted_url):
    visit(page, scripted_url)
    for typed, cause in [("  ", "empty"), ("Who?\nA) Ann\nB) ann", "duplicates"), ("long " * 10_001, "too long")]:
        box(page).fill(typed)
        click(page, "Run")
        expect(page.locator("#problem")).to_contain_text(cause)
        expect(box(page)).to_have_value(typed)
    run(page, CHOICE)
    expect(page.locator("#problem")).to_be_hidden()


def test_a_phone_needs_no_sideways_scrolling_and_no_pointer(new_page, scripted_url):
    page = visit(new_page(viewport={"width": 360, "height": 740}), scripted_url)
    box(page).fill(f"{'x' * 200} {CHOICE}")
    box(page).press("Shift+Enter")
    page.get_by_role("button", name="Weigh the words").and_(page.locator(".trace:has([data-origin=live]) *")).press(
        "Enter"
    )
    expect(page.locator(".words .weighed")).to_be_visible()
    expect(page.locator(".words")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#result .trace").evaluate("trace => trace.scrollWidth <= trace.clientWidth")
