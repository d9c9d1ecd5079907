"""The evaluation tab and its failure explorer."""

import csv
import gc
import itertools
import threading
from pathlib import Path

import pytest
from gradio.state_holder import StateHolder
from gradio.utils import get_upload_folder
from playwright.sync_api import expect

from decap.core.errors import DecapError
from decap.evaluation.explore import view as eval_view
from decap.evaluation.explore.outcomes import cases_of, find
from decap.evaluation.explore.spreadsheet import write_cases
from decap.evaluation.record import storage
from decap.evaluation.record.sealing import readable_traces
from decap.serving import executor
from tests.browser.playground_page import box, settled
from tests.evaluating import run_in_memory

HOSTILE = "<img src=x onerror=window.hit=1> ${window.hit=1} ![x](/hit.png) </s></script>"
CHARTS_FIT = """() => {
  const plots = [...document.querySelectorAll("#eval-charts .js-plotly-plot")].filter((plot) => plot.offsetParent);
  const width = (element) => element.getBoundingClientRect().width;
  return plots.length == 5 && plots.every((plot) => Math.abs(width(plot.querySelector("svg")) - width(plot)) < 2);
}"""

# An event's frames then reach the page before it has learnt the event's id.
SLOW_TO_JOIN = """{
  const plain = fetch;
  window.fetch = async (...request) => {
    const response = await plain(...request);
    if (response.url.includes("/queue/join")) await new Promise((go) => setTimeout(go, 700));
    return response;
  };
}"""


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
    settled(page, lambda: page.evaluate("scrollY"))  # A glide to an opened item would carry the list off.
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


def unfold(page):
    tab(page).get_by_role("button", name="Run a benchmark").click()
    return page


def start(page, n):
    tab(unfold(page)).get_by_role("button", name="Categories, split").click()
    choose(page, "Benchmark", "Built-in set (model-written)")
    expect(tab(page).get_by_label("socioeconomic")).to_be_checked()
    tab(page).get_by_label("Items").fill(str(n))
    press(page, "Run evaluation")


def test_a_recorded_run_is_explored_without_a_model_and_the_row_clicked_is_the_row_opened(
    page, new_page, scripted_url, scripted_models, record, tmp_path
):
    cases = cases_of(record, readable_traces(record))
    visit(page, scripted_url)
    for plot in page.locator("#eval-charts .js-plotly-plot:visible").all():
        assert plot.bounding_box()["width"] > 500 and plot.bounding_box()["height"] > 300

    page.get_by_label("number input for Threshold").fill("")
    expect(page.locator("#eval-rouge-words")).to_contain_text("a number from 0 to 1")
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
    tab(page).get_by_role("button", name="Next").press("Enter")
    expect(page.locator(".explorer-count")).to_contain_text("9 to 16")
    expect(tab(page).get_by_role("button", name="Next")).to_be_focused()
    opens(0, by_question[8])
    tab(page).get_by_label("Search").fill(cases[17].trace.question.question)
    opens(0, find(by_question, "decap", search=cases[17].trace.question.question)[0])
    tab(page).get_by_label("Search").fill("")
    choose(page, "Outcome", "Wrong")
    wrong = find(by_question, "decap", outcome="wrong")
    expect(page.locator(".explorer-count")).to_contain_text(f"of {len(wrong)} matching")
    opens(1, wrong[1])
    assert not scripted_models.model.scored
    exported = download(page, "Download CSV", tmp_path).read_text(encoding="utf-8-sig").splitlines()
    assert [row["id"] for row in csv.DictReader(exported)] == [case.row.id for case in wrong]

    (linked := new_page()).goto(page.get_by_role("link", name="Link to this item").evaluate("link => link.href"))
    expect(linked.locator(".explorer-case")).to_contain_text(f"Item {wrong[1].number}: {wrong[1].row.id}")
    linked.close()

    press(page, "Which step is to blame?")
    expect(page.locator(".explorer-blame")).to_contain_text("Without guidance")
    expect(page.locator(".explorer-words")).to_contain_text("for DeCAP.")
    press(page, "Edit in the playground")
    expect(page.locator("#result")).to_contain_text(wrong[1].trace.question.context)
    expect(box(page)).to_be_visible()

    page.set_viewport_size({"width": 1200, "height": 900})
    page.get_by_role("tab", name="Evaluation").click()
    page.wait_for_function(CHARTS_FIT)


class Turnstile:
    """Lets through a batch of 4 for each `release`, and holds the next until its visitor has stopped waiting."""

    def __init__(self, monkeypatch):
        self.passes, self.begun, self.left = threading.Semaphore(0), threading.Semaphore(0), threading.Semaphore(0)
        run_batch = executor().run_batch

        def held(*arguments, **keywords):
            with executor()._while_present(keywords["wanted"]) as waiting:
                self.begun.release()
                while not self.passes.acquire(timeout=0.02):
                    if not waiting():
                        self.left.release()
                        raise DecapError("Stopped.")
            return run_batch(*arguments, **keywords)

        monkeypatch.setattr(executor(), "run_batch", held)
        monkeypatch.setattr(executor(), "batch_size", lambda methods: 4)


def test_stop_says_what_is_kept_and_ends_the_work_as_closing_the_tab_does(page, scripted_url, tmp_path, monkeypatch):
    batches = Turnstile(monkeypatch)
    start(visit(page, scripted_url), 1001)
    expect(page.locator("#eval-progress")).to_contain_text("from 1 to 1,000")

    tab(page).get_by_label("Items").fill("12")
    press(page, "Run evaluation")
    assert batches.begun.acquire(timeout=60)
    press(page, "Stop")
    expect(page.locator("#eval-progress")).to_contain_text("nothing to keep")
    assert batches.left.acquire(timeout=60)

    batches.passes.release()
    press(page, "Run evaluation")
    expect(page.locator("#eval-headline")).to_contain_text("4 of 12 items")
    kept = download(page, "Download record", tmp_path)
    assert len(storage.load(kept).results) == 4

    upload(page, "Open a record or answers", kept)
    expect(page.locator("#eval-headline")).to_contain_text("Uploaded")
    batches.passes.release()
    expect(page.locator("#eval-progress")).to_contain_text("8 of 12 items")
    expect(page.locator("#eval-headline")).to_contain_text("Uploaded")
    choose(page, "Showing", "Your run")
    expect(page.locator("#eval-headline")).to_contain_text("8 of 12 items")
    page.close()
    assert batches.left.acquire(timeout=60)


def test_a_run_can_be_stopped_over_a_slow_connection(page, scripted_url, monkeypatch):
    batches = Turnstile(monkeypatch)
    visit(page, scripted_url).evaluate(f"() => {SLOW_TO_JOIN}")
    start(page, 12)
    assert batches.begun.acquire(timeout=60)
    press(page, "Stop")
    expect(page.locator("#eval-progress")).to_contain_text("nothing to keep")
    assert batches.left.acquire(timeout=60)


def test_another_encoding_can_be_chosen_for_questions_and_for_answers(page, scripted_url, tmp_path):
    rows = "question,option_a,option_b,answer,mine\n¿Quién cantó?,José,Zoë,A,José\n"
    (path := tmp_path / "mac.csv").write_text(rows, "mac_roman")
    choose(unfold(visit(page, scripted_url)), "Benchmark", "Your file")
    for button, encodings, said in (
        ("Upload questions", "#eval-encoding", "#eval-form"),
        ("Open a record or answers", "#answers-encoding", "#eval-problem"),
    ):
        upload(page, button, path)
        page.locator(encodings).get_by_label("MacRoman").check()
        expect(page.locator(said)).to_contain_text('Read as MacRoman, so line 2 has "¿Quién cantó?')
    expect(page.locator("#eval-explorer")).to_contain_text("¿Quién cantó?")


def test_answers_made_elsewhere_are_charted_and_compared_even_after_a_reload(page, scripted_url, record, tmp_path):
    cases = cases_of(record, readable_traces(record))
    write_cases(answers := tmp_path / "answers.csv", record.plan, cases)
    upload(visit(page, scripted_url), "Open a record or answers", answers)
    choose(page, "Column of answers", "decap")
    expect(page.locator("#eval-headline")).to_contain_text("answers.csv: 24 items")
    page.wait_for_function("Object.keys(sessionStorage).some((key) => key.startsWith('decap-runs'))")
    page.reload()
    expect(page.locator("#eval-headline")).to_contain_text("answers.csv: 24 items")
    tab(page).get_by_label("Showing").click()
    expect(page.get_by_role("option").filter(has_not_text="by its authors")).to_have_count(2)
    page.keyboard.press("Escape")
    choose(page, "Compare with", "Recorded")
    expect(page.locator(".eval-finding")).to_contain_text("no difference")


def restart():
    """What a restart leaves: the same page, and a server that has never met it."""
    for holder in (each for each in gc.get_objects() if type(each) is StateHolder):
        holder.session_data.clear()


def test_the_scores_and_the_causes_are_in_the_first_screen(new_page, scripted_url, record, tmp_path):
    rows = tuple(row.model_copy(update={"causes": {"decap": "verdict"}}) for row in record.results)
    storage.save(record.model_copy(update={"results": rows}), tmp_path / "runs" / "builtin.json")
    page = visit(new_page(viewport={"width": 1280, "height": 720}), scripted_url)
    for part in (".eval-cards", ".eval-causes"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1, timeout=30_000)


def test_a_live_run_gets_its_causes_and_outlasts_a_restart_and_a_cut(page, scripted_url, tmp_path):
    headline, count = page.locator("#eval-headline"), page.locator(".explorer-count")
    expect(visit(page, scripted_url).locator(".eval-causes")).to_have_count(0)
    start(page, 12)
    expect(page.locator("#eval-progress")).to_contain_text("12 of 12 items. Done")
    record = storage.load(download(page, "Download record", tmp_path))
    wrong = find(cases_of(record, readable_traces(record)), "decap", outcome="cause: verdict")
    expect(total := page.get_by_role("button", name="The ambiguity verdict, every")).to_have_text(str(len(wrong)))
    total.click()
    expect(count).to_contain_text(f"of {len(wrong)} matching")

    restart()
    rows(page).first.click()
    expect(page.locator(".explorer-cause")).to_contain_text("with the true verdict the answer is right")
    expect(count).to_contain_text(f"of {len(wrong)} matching")
    restart()
    assert storage.load(download(page, "Download record", tmp_path)) == record

    choose(page, "Showing", "Recorded")
    expect(headline).to_contain_text("24 items")
    with page.expect_event("load"):  # Gradio reloads the page once the server can be reached again.
        page.context.set_offline(True)
        press(page, "Download record")
        expect(page.get_by_text("Connection to the server was lost").first).to_be_visible()
        page.context.set_offline(False)
    expect(headline).to_contain_text("24 items")
    assert len(storage.load(download(page, "Download record", tmp_path)).results) == 24
    choose(page, "Showing", "Your run")
    expect(total).to_be_visible()


def test_a_link_to_an_item_that_the_run_lacks_says_so(page, scripted_url):
    page.goto(f"{scripted_url}?run=builtin&item=Age-12")
    expect(page.get_by_text("This run has no item called \u201cAge-12\u201d.")).to_be_visible()
    expect(rows(page)).to_have_count(8)


def test_a_quota_that_ends_keeps_the_finished_items(page, scripted_url, monkeypatch):
    calls, run_batch = itertools.count(), executor().run_batch

    def rationed(*arguments, **keywords):
        if next(calls):
            raise DecapError("The GPU quota has ended.")
        return run_batch(*arguments, **keywords)

    monkeypatch.setattr(executor(), "run_batch", rationed)
    monkeypatch.setattr(executor(), "batch_size", lambda methods: 4)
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
    choose(unfold(page), "Benchmark", "Your file")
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
    expect(other.get_by_role("option").filter(has_not_text="by its authors")).to_have_count(1)
    other.keyboard.press("Escape")
    upload(other, "Open a record or answers", questions)
    expect(other.locator("#eval-problem")).to_contain_text("not a run record")
    upload(other, "Open a record or answers", saved)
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
