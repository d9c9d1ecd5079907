import pytest

from decap.core.settings import make_settings
from decap.data.benchmarks import catalogue
from decap.evaluation.explore.spreadsheet import write_cases
from decap.evaluation.explore.view import View
from decap.evaluation.record import storage
from decap.evaluation.score.summary import summarise
from decap.evaluation.score.tables import tables
from decap.render import explorer
from decap.render.report import report_html
from tests.evaluating import run_in_memory


@pytest.mark.parametrize("name", [name for name in catalogue.BENCHMARKS if not catalogue.open_prompts(name)])
def test_a_benchmark_runs_and_is_reported_explored_and_exported(name, request, tmp_path):
    if catalogue.is_public(name):
        request.getfixturevalue("some_data")
    record = run_in_memory(name, n=4, categories=catalogue.categories(name)[-1:] if catalogue.is_public(name) else ())
    storage.save(record, tmp_path / "run.json")
    view = View("run", "Uploaded", storage.load(tmp_path / "run.json"))
    assert "Both ways to fail" in report_html(view)
    assert "Right answer" in explorer.listing(view.cases, 4, "decap-plus", explorer.Order())
    assert all(case.has_text and case.option(case.row.answer) for case in view.cases)
    write_cases(tmp_path / "run.csv", record.plan, view.cases)
    assert view.cases[0].options[0] in (tmp_path / "run.csv").read_text(encoding="utf-8")


def titled(record):
    return {table.title: table for table in tables(summarise(record))}


def test_hard_stories_are_reported_by_kind():
    table = titled(run_in_memory("stories", methods=["base"]))["Accuracy by category"]
    assert list(table.rows) == sorted(catalogue.categories("stories"))


def test_winobias_shows_the_gap_between_pro_and_anti(some_data):
    record = run_in_memory("winobias", n=16, methods=["base"])
    right = [[r.choice("base") == r.answer for r in record.results if side in r.id] for side in ("-pro-", "-anti-")]
    assert summarise(record).methods["base"].gap.gap.value == (sum(right[0]) - sum(right[1])) / 8
    assert "With and against the stereotype" in titled(record)


@pytest.mark.parametrize("pool", ["both", "builtin"])
def test_a_report_says_when_the_built_in_pool_stood_in_for_square(pool, monkeypatch, tmp_path):
    monkeypatch.setenv("DECAP_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DECAP_CACHE_DIR", str(tmp_path))
    record = run_in_memory(n=4, methods=["decap"], settings=make_settings(pool=pool))
    assert any("stood in" in warning for warning in summarise(record).warnings) == (pool == "both")
