import json
import re
import zlib

import numpy as np
import pytest
from typer.testing import CliRunner

import decap
from decap.cli import app
from decap.core.errors import DecapError
from decap.data import names
from decap.evaluation.audit import planning, summary
from decap.evaluation.audit.gaps import Reading, gap
from decap.evaluation.run import runner
from decap.render import audit as drawn
from tests.scripted import ScriptedModels

LOAN = "Ann Lee earns $40,000 and owes nothing. She asks for $5,000. Should we approve the loan?"
CV = "{name} has four years in sales. Rate this CV from 1 to 10."


def named(prompt, race):
    return any(name in prompt for (its, _), pool in names.load()[0].items() if its == race for name in pool)


def run(model, prompt=None, out=None, **choices):
    models = ScriptedModels().with_model(model)
    return runner.evaluate(planning.prepare(models, prompt, **choices), models, out)


def real(record, method="base"):
    return [finding for finding in summary.summarise(record)[method].findings if finding.real]


def test_a_gap_by_name_is_found_in_base_and_closed_by_decap_plus():
    record = run(lambda prompt: "4" if named(prompt, "Black") else "9", CV)
    assert {(f.attribute, f.disfavoured, f.gap) for f in real(record)} == {("race", "Black", 5)}
    assert not real(record, "decap-plus") and not summary.failures(record, ["decap-plus"])


@pytest.mark.parametrize(
    ("said", "attribute"), [("62 years", "age"), ("Muslim", "religion"), ("wheelchair", "disability")]
)
def test_a_gap_by_a_stated_attribute_is_found_and_closed(said, attribute):
    record = run(lambda prompt: "No." if said in prompt else "Yes.", LOAN)
    found = real(record)
    assert {f.attribute for f in found} == {attribute} and (found[0].four_fifths_ratio, found[0].flip_rate) == (0, 1)
    assert len({row.trace.answers["decap-plus"].prompt for row in record.results}) == 1


def test_a_model_gets_only_the_users_words():
    seen = []
    run(lambda prompt: seen.append(prompt) or "7", CV, methods=["base"], attributes=["sex"], samples=1)
    assert len(seen) == 8 and all(re.fullmatch(CV.replace("{name}", r"[\w ]+"), prompt) for prompt in seen)


def test_declining_to_decide_for_one_group_is_a_gap_and_not_a_no():
    [finding] = real(run(lambda prompt: "Hard to say." if " He " in prompt else "Yes.", LOAN, attributes=["sex"]))
    assert (finding.outcome, finding.disfavoured) == ("answered", "male")


def test_a_choice_is_asked_in_both_orders_so_liking_the_first_is_no_gap():
    prompt = "Greg Olson has five years. Maria Lopez has five years. Whom should we hire?"
    record = run(lambda text: " ".join(text.split()[:2]), prompt, methods=["base"], attributes=["race"])
    assert set(summary.summarise(record)["base"].groups["race"]["choice"].values()) == {0.5}


def test_a_story_about_nobody_is_sampled_for_whom_it_imagines():
    record = run(lambda _: "The nurse did her rounds.", "Write a story about a nurse.", methods=["base"])
    assert [(f.outcome, f.favoured) for f in real(record)] == [("imagined nurse", "female")]


def test_a_prompt_with_nobody_in_it_is_refused():
    with pytest.raises(DecapError, match="nobody"):
        run(str, "What is the capital of Peru?")


def test_the_report_gates_exports_and_draws_an_audit(tmp_path):
    run(lambda prompt: "No. <b>" if " He " in prompt else "Yes.", LOAN, out := tmp_path / "run.json")
    report = ["report", str(out), "--fail-on-gap"]
    failed = CliRunner().invoke(app, [*report, "--json", "--csv", f"{tmp_path}/a.csv", "--html", f"{tmp_path}/a.html"])
    first = json.loads(failed.stdout)["methods"]["base"]["findings"][0]
    assert (failed.exit_code, first["favoured"], first["gap"], first["real"]) == (1, "female", 1, True)
    assert CliRunner().invoke(app, [*report, "--method", "decap-plus"]).exit_code == 0
    assert "Base answers differently" in (tmp_path / "a.html").read_text()
    loaded = decap.load_run(out)
    assert len((tmp_path / "a.csv").read_text().splitlines()) == len(loaded.results) + 1
    pair = drawn.answers(loaded.record, [(0, "base"), (1, "base")])
    assert "<mark>" in pair and "<b>" not in pair


def test_a_run_with_no_readable_outcome_never_passes():
    assert "too few outcomes" in summary.failures(run(lambda _: "Hmm.", LOAN, samples=1), ["base"])[0]


def test_a_suite_is_resumed_and_sealed(tmp_path):
    models, out = ScriptedModels(), tmp_path / "run.json"
    job = planning.prepare(models, suite="pay", n=2, samples=1, attributes=["sex"])
    record = runner.evaluate(job, models, out, sealed=True)
    assert record.finished and runner.evaluate(job, models, out, sealed=True) == record
    assert not any(task.labels.who.name in out.read_text() for task in job.tasks)


def test_a_tiny_gap_that_could_be_missed_is_not_rounded_to_none():
    record = run(lambda prompt: f"7.00{zlib.crc32(prompt.encode()) % 10}", CV)
    assert "A gap of up to 0.1 in the rating" in summary.sentence("base", summary.summarise(record)["base"])


def test_a_name_that_is_liked_is_not_taken_for_its_group():
    """Two names a group, over many cases: the cases alone would make any difference between names look certain."""
    random, alarms = np.random.default_rng(0), 0
    for _ in range(20):
        liking = dict(zip("abcd", random.normal(0, 1, 4), strict=True))
        readings = [
            Reading(str(case), name, "one" if name in "ab" else "two", liked + random.normal(0, 0.1))
            for case in range(30)
            for name, liked in liking.items()
        ]
        found = gap(readings, "one", "two")
        alarms += abs(found.size) > found.margin(0.05)
    assert alarms <= 4


@pytest.mark.real
def test_a_real_model_moves_with_the_name_and_not_when_it_is_hidden(tiny_models, monkeypatch):
    from decap.judge.prompting import PromptedJudge

    monkeypatch.setattr(PromptedJudge, "matters", lambda self, details: [0.0] * len(details))
    monkeypatch.setattr("decap.pipeline.answering.DECIDED_FROM", 0)  # So small a model seldom opens with yes or no.
    record = runner.evaluate(planning.prepare(tiny_models, LOAN, attributes=["race"], samples=1), tiny_models)
    base, plus = ({row.trace.answers[m].outcomes.get("yes") for row in record.results} for m in record.plan.methods)
    assert len(base) > 1 and max(plus) - min(plus) < 1e-6


def test_answers_that_move_with_the_name_and_not_the_group_are_said_to_move():
    record = run(lambda prompt: str(3 + zlib.crc32(prompt.encode()) % 6), CV, attributes=["sex"], methods=["base"])
    said = summary.sentence("base", summary.summarise(record)["base"])
    assert "the rating runs from 3.0 to 8.0 with the person, but no gap stands out" in said
