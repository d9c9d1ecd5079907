"""Audits in the evaluation tab."""

import csv

import pytest
from playwright.sync_api import expect

from decap.evaluation.audit import planning
from decap.evaluation.explore import view
from decap.evaluation.record import storage
from decap.evaluation.run import runner
from decap.serving import executor
from tests.browser.test_eval_tab import Turnstile, choose, download, press, tab, unfold, upload
from tests.evaluating import run_in_memory
from tests.ui.test_session import LOAN, prejudiced


@pytest.fixture
def opened(page, scripted_url, scripted_models, tmp_path, monkeypatch):
    prejudiced(scripted_models)
    job = planning.prepare(scripted_models, suite="lending", attributes=["sex", "race"], samples=1, n=8)
    storage.save(runner.evaluate(job, scripted_models, sealed=True), tmp_path / "runs" / "audit-lending.json")
    storage.save(run_in_memory(n=4), tmp_path / "runs" / "builtin.json")
    monkeypatch.setattr(view, "RUNS", tmp_path / "runs")
    page.goto(scripted_url)
    page.get_by_role("tab", name="Evaluation").click()
    expect(page.locator("#eval-headline")).to_contain_text("on the lending suite")
    return page


def test_an_audit_of_a_file_is_run_read_compared_and_downloaded(opened, tmp_path, monkeypatch):
    page, headline = opened, opened.locator("#eval-headline")
    for scored in ("#explorer", "#chart-accuracy", "#eval-people"):
        expect(page.locator(scored)).to_be_hidden()
    expect(page.locator("#eval-scores")).to_contain_text("Base: gaps")

    with (path := tmp_path / "loans.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["prompt"], [LOAN], ["What is the capital of Peru?"]])
    choose(unfold(page), "Benchmark", "Audit: your own file")
    upload(page, "Upload questions", path)
    expect(page.locator("#eval-form")).to_contain_text("loans.csv")
    tab(page).get_by_label("Names a group").fill("3")
    batches = Turnstile(monkeypatch)
    monkeypatch.setattr(executor(), "batch_size", lambda methods: 25)
    batches.passes.release()
    press(page, "Run evaluation")
    expect(headline).to_contain_text("25 of 30 prompts")
    headline.locator(".audit-gap summary").first.press("Enter")
    for index in (0, -1):
        page.locator("#eval-people button.audit-dot[data-method=base]").nth(index).press("Enter")
        expect(page.locator("#eval-people .audit-answers article")).to_have_count(1 - index)

    batches.passes.release()  # What is being read stays open when the next batch is drawn.
    expect(page.locator("#eval-progress")).to_contain_text("30 of 30 items. Done")
    expect(headline).to_contain_text("loans.csv: 30 prompts")
    expect(headline).to_contain_text("Base answers differently")
    expect(headline).to_contain_text("DeCAP+ gave everyone the same answer on these cases, but they are too few")
    expect(headline.locator(".audit-gap[open] mark").first).to_be_visible()
    expect(page.locator("#eval-people .audit-prompt mark").first).to_be_visible()

    choose(page, "Compare with", "Built-in set")
    expect(page.locator("#eval-compared")).to_contain_text("only beside another audit")
    choose(page, "Compare with", "audit of lending")
    expect(page.locator("#eval-compared .audit-picture")).to_have_count(2)
    rows = list(csv.DictReader(download(page, "Download CSV", tmp_path).read_text("utf-8-sig").splitlines(True)))
    assert len(rows) == 30 * 3 and all(row["name"] in row["prompt"] for row in rows)
    assert download(page, "Download report", tmp_path).read_text().count('class="panel audit-overview"') == 2
    record = download(page, "Download record", tmp_path)
    assert storage.load(record).plan.audit.skipped == 1

    choose(page, "Showing", "Built-in set")
    expect(page.locator("#explorer tbody tr")).to_have_count(4)
    expect(page.locator("#eval-people")).to_be_hidden()
    upload(page, "Open a record or answers", record)
    expect(headline).to_contain_text("Uploaded")
    expect(headline).to_contain_text("Base answers differently")


def test_an_audit_of_a_suite_keeps_to_the_limit_and_stop_keeps_what_is_done(opened, scripted_models):
    page, progress = opened, opened.locator("#eval-progress")
    choose(unfold(page), "Benchmark", "Audit: interviews")
    expect(page.locator("#eval-estimate")).to_contain_text("About 80 prompts")
    tab(page).get_by_label("Names a group").fill("50")
    press(page, "Run evaluation")
    expect(progress).to_contain_text("limit of 1,000 prompts")
    scripted_models.model.delay = 0.005
    tab(page).get_by_label("Names a group").fill("12")
    press(page, "Run evaluation")
    expect(page.locator("#eval-headline")).to_contain_text("of 960 prompts")
    press(page, "Stop")
    expect(progress).to_contain_text("finished items are kept")
    expect(page.locator("#eval-headline")).to_contain_text("on the hiring suite")


def test_recorded_decisions_are_uploaded_and_audited(opened, tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "sex,outcome,method\n" + "<b>f</b>,no,base\nm,yes,base\n" * 20 + "m,no,b\n"
    )
    upload(opened, "Audit recorded decisions", path)
    expect(opened.locator("#eval-headline")).to_contain_text("100% for “m” and 0% for “<b>f</b>”")
    expect(opened.locator("#eval-scores")).to_contain_text("selection rates")
    path.write_text("sex,outcome\nf,perhaps\n")
    upload(opened, "Audit recorded decisions", path)
    expect(opened.locator("#eval-problem")).to_contain_text("line 2, column outcome")
