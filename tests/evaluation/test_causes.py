"""The causes of a run's failures: adding them to a record, and their picture."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from decap.cli import common
from decap.core.errors import DecapError
from decap.evaluation.explore.outcomes import find
from decap.evaluation.explore.view import View
from decap.evaluation.record import sealing, storage
from decap.evaluation.run import causes, provenance
from decap.render.causes import picture
from decap.render.explorer import detail
from decap.render.report import report_html
from decap.variants import blame
from tests.cli.conftest import command  # noqa: F401
from tests.evaluating import run_to_file
from tests.scripted import ScriptedModels

EVAL = "eval bbq --category Religion --n 12 --method base --method decap --batch 2 --seal --out run.json"


def test_the_same_command_adds_causes_to_a_sealed_run_by_asking_only_its_failures(command, some_data, monkeypatch):  # noqa: F811
    models = ScriptedModels()
    models.cached = lambda: models
    monkeypatch.setattr(common, "make_models", lambda *_, **__: models)
    assert command(EVAL)[0] == 0
    before = storage.load(path := Path("run.json"))
    traces = sealing.readable_traces(before)
    wrong = {row.id: t for row, t in zip(before.results, traces, strict=True) if row.choice("decap") != row.answer}
    models.model.scored.clear(), models.model.requests.clear()

    status, printed, said = command(f"{EVAL} --causes --json")
    after = storage.load(path)
    assert status == 0 and "Nothing was asked" not in said and not models.model.requests
    assert all(any(trace.question.context in asked for trace in wrong.values()) for asked in models.model.scored)
    assert {row.id for row in after.results if row.causes} == wrong.keys() != set()
    found = Counter(row.causes["decap"] for row in after.results if row.causes)
    assert json.loads(printed)["causes"] == {"decap": found} and "unrepeated" not in found

    bare = tuple(row.model_copy(update={"causes": {}}) for row in after.results)
    assert after.model_copy(update={"results": bare, "command": before.command}) == before
    assert " --causes " in after.command and not provenance.is_stale(after)
    assert not any(trace.question.context in path.read_text() for trace in traces)

    models.model.scored.clear()
    assert "Nothing was asked" in command(f"{EVAL} --causes")[2] and not models.model.scored


def test_a_new_fit_of_the_judge_keeps_no_finished_run_from_its_causes(tmp_path):
    record = run_to_file(out := tmp_path / "run.json")
    storage.save(record.model_copy(update={"calibration": "an older fit"}), out)
    with pytest.raises(DecapError, match="other calibration"):
        run_to_file(out)
    record = run_to_file(out, causes=True)
    assert record.calibration == "an older fit" and not causes.unexplained(record)
    assert {method for row in record.results for method in row.causes} == {"decap", "decap-plus"}


def test_a_stop_among_the_causes_keeps_those_found_and_resumes_with_overwrite_too(tmp_path, monkeypatch):
    out, real, asked = tmp_path / "run.json", blame.causes, []

    def rationed(failures, run):
        asked.append(len(failures))
        if len(asked) == 2:
            raise DecapError("Spent.")
        return real(failures, run)

    monkeypatch.setattr(blame, "causes", rationed)
    with pytest.raises(DecapError, match="The same command resumes"):
        run_to_file(out, overwrite=True, causes=True, batch=2)
    left = len(causes.unexplained(stopped := storage.load(out)))
    assert "has not been worked out" in picture(stopped, "decap")
    run_to_file(out, models := ScriptedModels(), overwrite=True, causes=True, batch=2)
    assert sum(asked[2:]) == left and not models.model.requests and not causes.unexplained(storage.load(out))


def test_each_count_of_the_picture_is_the_items_that_its_filter_finds(tmp_path):
    plain = View("run", "Uploaded", run_to_file(out := tmp_path / "run.json", n=24))
    assert picture(plain.record, "decap") == "" and "Why DeCAP fails" not in report_html(plain)

    view = View("run", "Uploaded", run_to_file(out, n=24, causes=True))
    cells = re.findall(r'data-outcome="(.*?)" data-category="(.*?)".*?>(\d+)<', picture(view.record, "decap"))
    for outcome, category, count in cells:
        assert len(find(view.cases, "decap", category, outcome=outcome)) == int(count)
    wrong = find(view.cases, "decap", outcome="wrong")
    assert sum(int(count) for *_, count in cells) == 2 * len(wrong) > 0
    assert all("is to blame" in detail(case, "decap") or "both to blame" in detail(case, "decap") for case in wrong)
    assert picture(view.record, "base") == ""
    assert picture(view.record, "decap", opens=False) in report_html(view)
