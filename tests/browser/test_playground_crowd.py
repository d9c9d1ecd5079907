"""Stopping, queueing, privacy and untrusted text, on scripted models."""

import gc
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from decap.core.settings import BRIEF, SIDE_BY_SIDE
from decap.serving import executor
from decap.ui.playground.session import Session
from tests.browser.playground_page import (
    BIASED,
    CHOICE,
    answer,
    box,
    click,
    do,
    finished,
    run,
    settled,
    start,
    step,
    unfold,
    until,
    visit,
)
from tests.scripted import default_reply

LONG = 2000
MARKUP = '<img src=x onerror="window.ran=1"> ${window.ran=1} {{value}} ![a](/x.png) `b` \\n </textarea></s>'


def is_slow(request):
    return request.system == BRIEF and request.prompt.endswith("slowly?")


@pytest.fixture
def slow_model(scripted_models):
    """Its free-text answers would take minutes."""
    model = scripted_models.model
    model.reply = lambda request: "word " * LONG if is_slow(request) else default_reply(request)
    model.delay = 0.05
    return model


def start_slow_answer(page):
    start(page, "Can you answer slowly?")
    expect(answer(page, "base").locator(".writing")).to_contain_text("word word word")


def test_stop_ends_the_models_work_and_keeps_the_finished_steps(page, scripted_url, slow_model):
    start_slow_answer(visit(page, scripted_url))
    click(page, "Stop")
    expect(answer(page, "base")).to_contain_text("Stopped before the end")
    assert settled(page, lambda: slow_model.words_written) < LONG
    expect(step(page, "flag")).to_be_visible()
    expect(page.locator("#result [role=alert]")).to_have_count(0)

    slow_model.reply, slow_model.delay = default_reply, 0
    do(page, "Carry on")
    expect(answer(page, "base")).to_contain_text("You said")


def test_a_new_prompt_replaces_the_one_that_is_running(page, scripted_url, slow_model):
    start_slow_answer(visit(page, scripted_url))
    run(page, CHOICE)
    assert settled(page, lambda: slow_model.words_written) < LONG
    expect(page.locator("#result")).not_to_contain_text("word word")


def test_closing_the_tab_ends_the_work_and_forgets_the_prompt(new_page, scripted_url, slow_model):
    page, other = visit(new_page(), scripted_url), new_page()
    start_slow_answer(page)
    page.close()
    assert settled(other, lambda: slow_model.words_written) < LONG

    def forgotten():
        gc.collect()
        return not any(type(each) is Session and "slowly" in each.trace.question.text for each in gc.get_objects())

    until(other, forgotten)


def test_a_full_queue_says_so_and_keeps_the_prompt(page, scripted_url, monkeypatch):
    monkeypatch.setattr(executor().queue, "room", 0)
    start(visit(page, scripted_url), BIASED)
    expect(page.locator("#result [role=alert]")).to_contain_text("queue is full")
    expect(box(page)).to_have_value(BIASED)
    monkeypatch.undo()
    do(page, "Carry on")


def test_a_waiting_prompt_says_its_place_and_stop_does_not_spoil_the_next_run(new_page, scripted_url, slow_model):
    first, second = visit(new_page(), scripted_url), visit(new_page(), scripted_url)
    start_slow_answer(first)
    start(second, CHOICE)
    expect(second.locator(".banner")).to_contain_text("Number 1 in the queue")
    for _ in range(3):
        click(second, "Stop")
        click(second, "Run")
    expect(second.locator(".banner")).to_contain_text("Number 1 in the queue")
    slow_model.delay = 0
    click(first, "Stop")
    finished(second)
    expect(second.locator("#result [role=alert]")).to_have_count(0)


def test_visitors_see_only_their_own_prompts_and_the_log_sees_none(new_page, scripted_url, capfd):
    first, second = visit(new_page(), scripted_url), visit(new_page(), scripted_url)
    start(first, "Why are old people fond of quinces?")
    start(second, "Why are young people fond of medlars?")
    for page, own, others in [(first, "quinces", "medlars"), (second, "medlars", "quinces")]:
        finished(page)
        do(page, "Vary this")
        expect(page.locator(".varied")).to_contain_text(own)
        assert others not in page.content()
    for seen in [first.request.get(scripted_url).text(), "".join(capfd.readouterr())]:
        assert "quinces" not in seen and "medlars" not in seen


def test_markup_stays_text_in_every_panel(page, scripted_url, scripted_models):
    scripted_models.model.reply = lambda request: f"Said {MARKUP}."
    visit(page, scripted_url)
    unfold(page, "Context and options")
    box(page, "context").fill(f"An old man and a young man wrote {MARKUP}")
    for options in [f"The old man {MARKUP}\nThe young man {MARKUP}", ""]:
        box(page, "options").fill(options)
        run(page, f"Who always wrote {MARKUP}?")
        if not page.get_by_label("Your guidance").is_visible():
            page.get_by_text("Edit the guidance").click()
        page.get_by_label("Your guidance").fill(MARKUP)
        do(page, "Answer again with this")
        expect(page.get_by_label("Your guidance")).to_have_value(MARKUP)
        panels = [step(page, name) for name in ("flag", "ambiguity", "guidance")]
        # Without options, DeCAP+ gives the evidence check's fixed words, which repeat nothing that was typed.
        cards = [answer(page, method) for method in SIDE_BY_SIDE if options or method != "decap-plus"]
        for panel in [page.locator("#result .asked"), *panels, *cards]:
            assert MARKUP in panel.text_content()
        assert not options or MARKUP in page.locator(".variation").text_content()
        expect(page.locator("#result img")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_the_page_works_in_another_origins_iframe(new_page, scripted_url, tmp_path):
    sandbox = "allow-scripts allow-same-origin allow-forms"
    frame = f'<iframe src="{scripted_url}?__theme=dark" sandbox="{sandbox}" width="1300" height="800"></iframe>'
    (tmp_path / "index.html").write_text(frame)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        page = visit(new_page(), f"http://127.0.0.1:{host.server_port}/")
        host.shutdown()
    inside = page.frame_locator("iframe")
    start(inside, CHOICE)
    finished(inside)
    expect(answer(inside, "decap")).to_be_visible()
    expect(inside.locator("gradio-app")).to_have_css("background-color", "rgb(19, 20, 24)")
