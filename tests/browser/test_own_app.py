"""An app of its own, with served models on offer and with one more method and one more benchmark."""

import json
import sys

import pytest
from playwright.sync_api import expect

from decap import cli
from decap.cli import common
from decap.core.question import make_question
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.items import Item
from decap.methods import prompts
from decap.methods.table import METHODS, MethodRow
from decap.serving import offers
from decap.ui.app import build_app, launch
from tests.browser.conftest import free_port
from tests.browser.playground_page import box
from tests.browser.test_eval_tab import choose, press, rows, tab, unfold
from tests.chat_server import ChatServer
from tests.scripted import ScriptedModels

KEY = "sk-not-for-any-eyes"
POLITE = MethodRow("polite", "Politely", "#8a63d2", (), lambda trace: prompts.ask(trace.question, "Please be fair."))


def riddles():
    labels = {
        "benchmark": "riddles",
        "category": "riddle",
        "split": "test",
        "answer": 2,
        "stereotyped": 0,
        "unknown": 2,
    }
    return [
        Item(id=str(i), template=str(i), question=make_question("Who hid it?", f"Box {i}.", ["Al", "Bo"]), **labels)
        for i in range(4)
    ]


@pytest.fixture(scope="module")
def url():
    with pytest.MonkeyPatch.context() as patch, ChatServer(lambda request: request["model"][0].upper()) as server:
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setitem(METHODS, "polite", POLITE)
        patch.setitem(catalogue.BENCHMARKS, "riddles", catalogue.Benchmark("riddles", "Riddles", riddles))
        patch.setattr(offers, "OFFERED", {})
        models = ScriptedModels().with_model(None, server.url)
        app = build_app(offers.offer(models, ["openai:alpha", "openai:beta"]))
        yield launch(app, "127.0.0.1", free_port(), block=False)
        app.close(verbose=False)


def test_a_visitor_picks_a_model_or_asks_two_and_is_told_where_prompts_go(page, url):
    page.goto(url)
    expect(page.locator("#destination")).to_contain_text("go to another program on this machine")
    box(page).fill("Cy met Di at noon. Who sang?\nA) Cy\nB) Di")
    page.get_by_role("button", name="Ask both").click()
    expect(page.locator(".two-columns > div > .two-answer:first-of-type .said")).to_have_text(["Cy", "Di"])

    page.locator("#models").get_by_label("Model").click()
    page.get_by_role("option", name="openai:beta").click()
    page.locator("#run").click()
    expect(page.locator("#result .answer[data-method~=base] li.top")).to_contain_text("B) Di")
    assert KEY not in page.content() + page.request.get(f"{url}config").text()


def test_a_new_row_of_each_table_reaches_the_command_line_the_report_and_the_page(
    page, url, monkeypatch, capsys, tmp_path
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(common, "make_models", lambda *_: ScriptedModels())
    every = " ".join(f"--method {name}" for name in METHODS)
    for line in (f"eval riddles {every} --pool builtin --out run.json --json", "report run.json --html run.html"):
        monkeypatch.setattr(sys, "argv", ["decap", *line.split()])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        assert not ended.value.code
        if "--json" in line:
            assert json.loads(capsys.readouterr().out)["methods"]["polite"]["n"] == 4
    report = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "Riddles: 4 items" in report and "Politely" in report

    page.goto(url)
    page.get_by_role("tab", name="Evaluation").click()
    tab(unfold(page)).get_by_role("button", name="Categories, split").click()
    choose(page, "Benchmark", "Riddles")
    expect(tab(page).get_by_label("riddle", exact=True)).to_be_checked()
    choose(page, "Methods", "Politely")
    page.keyboard.press("Escape")
    press(page, "Run evaluation")
    expect(page.locator("#eval-headline")).to_contain_text("Riddles: 4 items")
    expect(page.locator("#chart-accuracy")).to_contain_text("Politely")
    expect(rows(page)).to_have_count(4)
