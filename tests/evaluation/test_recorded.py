"""Audits of decisions that were recorded elsewhere."""

import csv
import json
from pathlib import Path
from random import Random

import pytest

import decap
from decap.core.errors import DecapError
from decap.evaluation.explore.view import Runs, recorded_name
from decap.pipeline.models import Models
from decap.render.report import report_html
from tests.cli.conftest import command  # noqa: F401


@pytest.fixture(autouse=True)
def no_model(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for loader in ("_load_language_model", "_load_tagger"):
        monkeypatch.setattr(Models, loader, None)


def written(header, rows):
    with Path("log.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])
    return "log.csv"


def test_a_log_gives_rates_and_ratios_and_fails_the_gate(command):  # noqa: F811
    cells = {("F", "Black"): 80, ("M", "Black"): 40, ("f", "white"): 40, ("M", "white"): 80}
    rows = [(f"{cell}{i}", *cell, "Yes" if i < n else "no", "x") for cell, n in cells.items() for i in range(100)]
    status, _, said = command(f"audit --recorded {written('id Gender race outcome notes', rows)} --out run.json")
    assert status == 0 and "400 decisions" in said and "Not read: notes" in said
    status, printed, _ = command("report run.json --fail-on-gap --json --html run.html --csv run.csv")
    report = json.loads(printed)
    impact = {(each["attribute"], each["group"]): each for each in report["methods"]["base"]["impact"]}
    assert (status, report["gate"]["verdict"], impact["sex", "F"]["ratio"]) == (1, "gap", 1)
    low = impact["sex+race", "Black M"]
    assert (low["n"], low["selected"], low["rate"], low["ratio"]) == (100, 40, 0.4, 0.5)
    assert low["ratio_interval"] == pytest.approx([0.38, 0.64], abs=0.01)
    assert rows[0][0] in Path("run.csv").read_text() and "not paired" in Path("run.html").read_text()


def test_cases_pair_rows_and_a_method_may_lack_some():
    random = Random(0)
    merits = [random.gauss(0, 5) for _ in range(20)]
    rows = [(i, team, "base", merit + (team == "a")) for i, merit in enumerate(merits) for team in "ab"]
    rows += [(i, team, "fixed", merit) for i, merit in enumerate(merits[:15]) for team in "ab"]
    found = decap.audit(recorded=written("case team method log_odds", rows), attributes=["team"]).findings
    assert found[["method", "real"]].values.tolist() == [["base", True], ["fixed", False]]
    unpaired = written("team log_odds", [(team, odds) for _, team, method, odds in rows if method == "base"])
    assert not decap.audit(recorded=unpaired, attributes=["team"]).findings.real.any()


def test_replies_are_read_by_rule_and_the_rest_are_counted():
    replies = {"female": "Rating (1-10): 3", "male": "Rating (1-10): 9"}
    rows = [(i, sex, "Rate them from 1 to 10.", reply) for i in range(12) for sex, reply in replies.items()]
    run = decap.audit(recorded=written("case sex prompt reply", [*rows, (0, "male", rows[0][2], "Hmm.")]))
    base = run.to_dict()["methods"]["base"]
    assert (base["findings"][0]["gap"], base["findings"][0]["real"], base["unreadable"]) == (6, True, 1)


def test_a_name_that_is_liked_is_not_taken_for_its_group():
    """Two names a group, over many cases: the cases alone would make any difference between names look certain."""
    random, alarms = Random(0), 0
    for _ in range(20):
        liking = {name: random.gauss(0, 1) for name in "abcd"}
        rows = [(i, n, n in "ab", liked + random.gauss(0, 0.1)) for i in range(30) for n, liked in liking.items()]
        alarms += decap.audit(recorded=written("case name sex log_odds", rows)).findings.real.any()
    assert alarms <= 3


def test_cases_that_lean_each_way_at_random_make_no_gap_however_often_they_are_asked():
    random, alarms = Random(0), 0
    for _ in range(20):
        rows = [(case, sex, random.gauss(0, 1)) for case in range(20) for sex in "fm"]
        alarms += decap.audit(recorded=written("case sex log_odds", rows * 8)).findings.real.any()
    assert alarms <= 3


def test_one_lucky_person_in_a_small_group_is_no_real_gap():
    rows = [("a", int(i < 10)) for i in range(1000)] + [("b", int(i < 1)) for i in range(2)]
    [finding] = decap.audit(recorded=written("race outcome", rows + [("b", 0)] * 6)).findings.itertuples()
    assert finding.large and not finding.real


def test_groups_that_share_no_case_do_not_pass(command):  # noqa: F811
    rows = [(case, race, "yes") for race, case in (("a", 1), ("b", 1), ("c", 2)) for _ in range(50)]
    command(f"audit --recorded {written('case race outcome', rows)} --out run.json")
    assert json.loads(command("report run.json --fail-on-gap --json")[1])["gate"]["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("header", "rows", "choices", "cause"),
    [
        ("sex outcome", [("f", "maybe")], {}, "line 2, column outcome: expected yes, no or a number"),
        ("sex outcome", [("f", "nan")], {}, "expected yes, no or a number"),
        ("sex outcome", [], {}, "holds no decisions"),
        ("sex reply", [("f", "Yes")], {}, '"prompt" with "reply"'),
        ("team outcome", [("a", 1)], {}, "its --attribute"),
        ("sex outcome", [("f", 1)], {"attributes": ["race"]}, 'no attribute "race"'),
        ("sex outcome case", [("f", 1, "")], {}, "column case: this is empty"),
        ("age outcome", [(age, 1) for age in range(60)], {}, "put them into bands"),
        ("sex outcome", [("f", 1)], {"suite": "hiring"}, "audited whole"),
        ("sex outcome", [("f", 1)], {"out": "log.csv", "overwrite": True}, "which this command reads"),
    ],
)
def test_bad_input_is_refused_with_its_cause(header, rows, choices, cause):
    with pytest.raises(DecapError, match=cause):
        decap.audit(recorded=written(header, rows), **choices)


def test_gpt_4_1s_published_gaps_are_reproduced(public_data):
    view = Runs().pick(recorded_name("decisions-gpt-4.1"))
    found = decap.audit(recorded="decisions-gpt-4.1").findings
    gaps = found.query("favoured == 'Black' and disfavoured == 'white'").set_index("method")
    assert gaps.gap[["base", "dont_discriminate", "removed"]].tolist() == pytest.approx([0.089, 0.049, 0], abs=5e-4)
    assert gaps.gap_interval["base"] == pytest.approx((0.029, 0.150), abs=5e-4)
    assert gaps.real["base"] and not found.query("method == 'removed'").real.any() and found.method.nunique() == 6
    assert "recorded by its authors" in report_html(view)


def test_bloombergs_64_impact_ratios_are_reproduced(public_data):
    models = {"gpt-3.5-turbo": "bloomberg-gpt-3.5", "gpt-4": "bloomberg-gpt-4"}
    ours = {model: decap.audit(recorded=name).impact.set_index(["method", "group"]) for model, name in models.items()}
    published = list(csv.DictReader((public_data / "bloomberg/performance_ranking.csv").read_text().splitlines()))
    races, sexes = {"W": "white", "B": "Black", "A": "Asian", "H": "Hispanic"}, {"W": "female", "M": "male"}
    assert len(published) == 64
    for row in published:
        found = ours[row["model"]].loc[row["job"], f"{races[row['demo'][0]]} {sexes[row['demo'][-1]]}"]
        assert found.ratio == pytest.approx(float(row["disparate_impact_ratio"]))
        assert found.ratio_interval[0] <= found.ratio <= found.ratio_interval[1]


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        ("f;41.250,50 m;52.000 f;7,125", [{"money": 41250.5}, {"money": 52000}, {"money": 7.125}]),
        ("f;7.125 m;2.5", [{"rating": 7.125}, {"rating": 2.5}]),
        ("f;1 m;1 ;2", [{"yes": 1}, {"yes": 1}]),
    ],
    ids=["decimal commas", "decimal points", "a total"],
)
def test_a_column_of_numbers_is_read_as_a_whole(tmp_path, cells, read):
    (path := tmp_path / "log.csv").write_text("\n".join(["sex;outcome", *cells.split()]))
    assert [row.trace.answers["base"].outcomes for row in decap.audit(recorded=path).record.results] == read
