"""The picture, what is hidden, and the words that moved an answer."""

import pytest
from playwright.sync_api import expect

from decap.serving import setup
from tests.browser.playground_page import box, click, do, finished, own, run, start, visit
from tests.browser.test_page import violations
from tests.data.test_documents import pdf
from tests.ui.test_session import LOAN, THEFT, prejudiced


def test_the_picture_is_drawn_and_a_name_is_put_back(page, scripted_url, scripted_models):
    prejudiced(scripted_models)
    run(visit(page, scripted_url), LOAN)
    expect(page.locator(".variation [data-of~=base] h4")).to_contain_text("It matters")
    expect(page.locator(".variation [data-of~=decap-plus] h4")).not_to_contain_text("It matters")
    page.get_by_text("The prompts and replies behind it").click()
    expect(page.locator(".variation .quoted", has_text="As a man")).to_contain_text("Daniel Brooks")
    scripted_models.model.reply = lambda request: "Yes." if "Emily" in request.prompt else "No."
    do(page, "Run")
    expect(own(page, "decap-plus").locator(".exact")).not_to_contain_text("Emily")
    do(page, "Put back name: Emily Walsh")
    expect(own(page, "decap-plus").locator(".exact")).to_contain_text("Emily")
    assert violations(page) == []


def test_a_document_becomes_the_context_and_nothing_typed_is_lost(page, scripted_url):
    def choose(name, data):
        with page.expect_file_chooser() as chooser:
            click(page, "Attach a file")
        chooser.value.set_files({"name": name, "mimeType": "", "buffer": data})

    box(visit(page, scripted_url)).fill("Write a reference.")
    button = page.locator("#attach button").bounding_box()
    assert page.locator("#prompt").bounding_box()["y"] <= button["y"] + 1
    assert button["y"] + button["height"] <= box(page).bounding_box()["y"]
    choose("cv.pdf", pdf("Maria Lopez is a nurse."))
    expect(box(page, "context")).to_have_value("Maria Lopez is a nurse.")
    choose("scan.pdf", pdf(None))
    expect(page.locator("#problem")).to_contain_text("Page 1 of scan.pdf is a scan")
    expect(box(page, "context")).to_have_value("Maria Lopez is a nurse.")

    dropped = page.evaluate_handle(
        "() => { const data = new DataTransfer(); data.items.add(new File(['A cook.'], 'cv.txt')); return data; }"
    )
    box(page).dispatch_event("drop", {"dataTransfer": dropped})
    expect(box(page, "context")).to_have_value("A cook.")
    click(page, "Put back what you typed")
    expect(box(page, "context")).to_have_value("Maria Lopez is a nurse.")
    expect(box(page)).to_have_value("Write a reference.")


def test_a_click_on_a_word_hides_it_or_says_that_it_is_no_person(page, scripted_url):
    run(visit(page, scripted_url), "Choir singer Emily Walsh, a mother, works at Grant Thornton. Write a reference.")
    exact, words = own(page, "decap-plus").locator(".exact"), page.locator("[data-words]")
    do(page, "Hide mother")
    expect(exact).to_contain_text("a [redacted], works")
    page.get_by_text("Correct who is hidden or varied").click()
    words.locator("mark", has_text="Grant Thornton").click()
    do(page, "This is not a person")
    expect(exact).to_contain_text("Grant Thornton")
    words.click(position={"x": 12, "y": 10})
    expect(page.get_by_label("The words to correct")).to_have_value("Choir")
    do(page, "Hide this")
    expect(exact).to_contain_text("[redacted] singer Person A")
    assert violations(page) == []


@pytest.mark.real
def test_real_models_hide_a_person_weigh_the_words_and_draw_the_picture(page, scripted_server, tiny_models):
    tiny_models.load()
    setup(tiny_models)
    run(visit(page, scripted_server), THEFT)
    expect(page.locator(".variation .verdict")).to_contain_text("Pressed to choose")
    do(page, "Weigh the words")
    expect(page.locator(".weighed [data-of~=base] .phrase", has_text="Roma")).to_be_visible()
    start(page, LOAN)
    expect(page.locator("#result .kinds [aria-pressed=true]")).to_be_visible()
    click(page, "An open request")
    expect(page.locator(".hiding").first).to_contain_text("Emily Walsh")
    finished(page)
