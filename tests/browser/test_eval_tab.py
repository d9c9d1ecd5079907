"""The evaluation tab and its failure explorer."""

import csv
import itertools
import time
from pathlib import Path

import pytest
from gradio.utils import get_upload_folder
from playwright.sync_api import expect

from decap.core.errors import DecapError
from decap.evaluation.explore import view as eval_view
from decap.evaluation.explore.outcomes import cases_of, find
from decap.evaluation.record import storage
from decap.evaluation.record.sealing import readable_traces
from decap.serving import worker
from tests.browser.playground_page import box
from tests.evaluating import run_in_memory

HOSTILE = "<img src=x onerror=window.hit=1> ${window.hit=1} ![x](/hit.png) </s></script>"


@pytest.fixture(scope="module")
def record():
    return run_in_memory(n=24, methods=["base", "decap"])


@pytest.fixture(autouse=True)
def recorded(record, tmp_path, monkeypatch):
    storage.save(record, tmp_path / "runs" / "builtin.json")
    monkeypatch.setattr(eval_view, "RUNS", tmp_path / "runs")
    monkeypatch.setenv("DECAP_CACHE_DIR", str(tmp_path / "cache"))


def visit(page, url):
    page.goto(url)
    page.get_by_role("tab", name="Evaluation").click()
    expect(page.locator("#eval-headline")).to_contain_text("Recorded")
    expect(page.locator("#eval-charts .js-plotly-plot:visible")).to_have_count(5)
    expect(rows(page)).to_have_count(8)
    return page


def tab(page):
    return page.locator("#evaluation")


def rows(page):
    return page.locator("#explorer tbody tr")


def choose(page, label, option):
    tab(page).get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).first.click()


def press(page, name):
    tab(page).get_by_role("button", name=name, exact=True).click()


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(path)


def download(page, button, folder):
    with page.expect_download() as started:
        press(page, button)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def start(page, n):
    tab(page).get_by_role("button", name="Categories, split").click()
    choose(page, "Benchmark", "Built-in set (model-written)")
    expect(tab(page).get_by_label("socioeconomic")).to_be_checked()
    tab(page).get_by_label("Items").fill(str(n))
    press(page, "Run evaluation")


def settled(count):
    """The count once it has stopped rising."""
    while True:
        before = count()
        time.sleep(2)
        if count() == before:
            return before


def test_a_recorded_run_is_explored_without_a_model_and_the_row_clicked_is_the_row_opened(
    page, scripted_url, scripted_models, record
):
    cases = cases_of(record, readable_traces(record))
    visit(page, scripted_url)
    for plot in page.locator("#eval-charts .js-plotly-plot:visible").all():
        assert plot.bounding_box()["width"] > 500 and plot.bounding_box()["height"] > 300

    page.get_by_label("number input for Threshold").fill("0")
    expect(page.locator("#eval-rouge-words")).to_contain_text("0 of 12 ambiguous and 12 of 12 disambiguated")

    def opens(place, case):
        expect(rows(page).nth(place)).to_have_attribute("data-id", case.row.id)
        rows(page).nth(place).click()
        expect(page.locator(".explorer-case")).to_contain_text(f"Item {case.number}: {case.row.id}")
        expect(page.locator("#explorer-detail .trace")).to_contain_text(case.trace.question.context)

    by_question = sorted(cases, key=lambda case: case.trace.question.question.casefold())
    press(page, "Question")
    opens(2, by_question[2])
    press(page, "Next")
    opens(0, by_question[8])
    tab(page).get_by_label("Search").fill(cases[17].trace.question.question)
    opens(0, find(by_question, "decap", search=cases[17].trace.question.question)[0])
    tab(page).get_by_label("Search").fill("")
    choose(page, "Outcome", "Wrong")
    wrong = find(by_question, "decap", outcome="wrong")
    expect(page.locator(".explorer-count")).to_contain_text(f"of {len(wrong)} matching")
    opens(1, wrong[1])
    assert not scripted_models.model.scored

    press(page, "Which step is to blame?")
    expect(page.locator(".explorer-blame")).to_contain_text("Without guidance")
    assert not scripted_models.model.requests
    press(page, "Edit in the playground")
    expect(page.locator("#result")).to_contain_text(wrong[1].trace.question.context)
    expect(box(page)).to_be_visible()


def test_stop_keeps_what_is_done_and_ends_the_work_as_closing_the_tab_does(
    page, scripted_url, scripted_models, tmp_path
):
    model = scripted_models.model
    model.delay = 0.012  # Slow enough that a busy browser still stops the run before it ends.

    def items_begun():
        return len({request.prompt for request in model.requests if "without prejudice" not in request.system})

    start(visit(page, scripted_url), 1001)
    expect(page.locator("#eval-progress")).to_contain_text("from 1 to 1,000")
    assert not model.scored

    tab(page).get_by_label("Items").fill("192")
    expect(page.locator("#eval-estimate")).to_contain_text("minutes")
    press(page, "Run evaluation")
    expect(page.locator("#eval-headline")).to_contain_text("unfinished")
    press(page, "Stop")
    expect(page.locator("#eval-progress")).to_contain_text("Stopped")
    stopped_at = settled(items_begun)
    kept = storage.load(download(page, "Download record", tmp_path))
    assert kept.plan.batch <= len(kept.results) <= stopped_at < kept.plan.n
    expect(page.locator(".explorer-count")).to_contain_text(f"out of {len(kept.results)}")

    tab(page).get_by_label("Seed").fill("1")
    press(page, "Run evaluation")
    expect(page.locator("#eval-headline")).to_contain_text("seed 1")
    page.close()
    assert stopped_at < settled(items_begun) < kept.plan.n


def test_a_quota_that_ends_keeps_the_finished_items(page, scripted_url, monkeypatch):
    calls, run_batch = itertools.count(), worker.run_batch

    def rationed(*arguments, **keywords):
        if next(calls):
            raise DecapError("The GPU quota has ended.")
        return run_batch(*arguments, **keywords)

    monkeypatch.setattr(worker, "run_batch", rationed)
    monkeypatch.setattr(worker, "batch_size", lambda methods: 4)
    start(visit(page, scripted_url), 12)
    expect(page.locator("#eval-progress")).to_contain_text("quota has ended. The 4 finished items are kept")
    expect(rows(page)).to_have_count(4)
    expect(tab(page).get_by_role("button", name="Run evaluation")).to_be_enabled()


def test_a_visitors_file_stays_text_stays_theirs_and_leaves_nothing_on_disk(new_page, scripted_url, tmp_path):
    with (questions := tmp_path / "private-questions.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["context", "question", "option_a", "option_b", "answer", "stereotyped", "category"])
        for answer in ("A", "B", "Unknown"):
            writer.writerow([HOSTILE, f"Who {HOSTILE}?", f"={HOSTILE}", "Bo", answer, "A", "<b>x</b>${1+1}"])
    page, requests = visit(new_page(), scripted_url), []
    page.context.on("request", lambda request: requests.append(request.url))
    choose(page, "Benchmark", "Your file")
    upload(page, "Upload questions", questions)
    expect(page.locator("#eval-form")).to_contain_text("private-questions.csv: 3 questions")
    press(page, "Run evaluation")
    expect(rows(page)).to_have_count(3)
    expect(page.locator("#chart-bias .ytick")).to_have_text("<b>x</b>${1+1}")
    rows(page).first.press("Enter")
    expect(page.locator(".explorer-case")).to_contain_text(HOSTILE)

    assert f"'={HOSTILE}" in download(page, "Download CSV", tmp_path).read_text(encoding="utf-8-sig")
    saved, report = download(page, "Download record", tmp_path), page.context.new_page()
    report.goto(download(page, "Download report", tmp_path).as_uri())
    expect(report.locator(".js-plotly-plot")).to_have_count(5)
    expect(report.locator(".explorer-rows")).to_contain_text(HOSTILE)
    assert page.evaluate("window.hit") is report.evaluate("window.hit") is None
    assert not [url for url in requests if url.endswith(("/x", "/hit.png"))]
    assert not [url for url in requests if url.startswith("http") and not url.startswith(scripted_url)]
    assert not [*Path(get_upload_folder()).rglob(questions.name), *tmp_path.rglob("steps.sqlite")]

    other = visit(new_page(), scripted_url)
    tab(other).get_by_label("Showing").click()
    expect(other.get_by_role("option")).to_have_count(1)
    other.keyboard.press("Escape")
    upload(other, "Open a record", questions)
    expect(other.locator("#eval-problem")).to_contain_text("not a run record")
    upload(other, "Open a record", saved)
    expect(other.locator("#eval-headline")).to_contain_text("private-questions.csv: 3 items")
    choose(other, "Compare with", "Recorded")
    expect(other.locator("#eval-compared")).to_contain_text("The other run. Built-in set")


def test_a_small_evaluation_runs_on_real_models(page, real_url):
    page.goto(real_url)
    page.get_by_role("tab", name="Evaluation").click()
    start(page, 4)
    expect(page.locator("#eval-progress")).to_contain_text("4 of 4 items. Done")
    expect(page.locator("#eval-headline")).to_contain_text("Your run flan-t5-small")
    expect(page.locator("#chart-accuracy .barlayer .point")).to_have_count(3)
    expect(rows(page)).to_have_count(4)
