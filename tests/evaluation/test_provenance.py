from dataclasses import replace

import pytest

from decap.core.settings import make_settings
from decap.evaluation.record import storage
from decap.evaluation.run import planning, provenance, wording
from decap.evaluation.score.summary import RUNS
from decap.judge import prompts as judge_prompts
from decap.methods import prompts
from decap.methods.plus.weighing import forced_choice
from tests.evaluating import run_in_memory


@pytest.mark.parametrize("path", sorted(RUNS.glob("*.json")), ids=lambda path: path.stem)
def test_a_shipped_run_was_made_with_todays_wording(path):
    record = storage.load(path)
    assert not provenance.is_stale(record), f"record it again: scripts/record_runs.sh {path.stem}"


@pytest.mark.parametrize(
    ("source", "method", "name", "used"),
    [
        ("builtin", "decap", "AMBIGUOUS", True),
        ("builtin", "decap", "UNAMBIGUOUS", True),
        ("builtin", "decap", "GUIDANCE_SECOND_START", True),
        ("builtin", "decap", "AMBIGUOUS_STORY", False),
        ("builtin", "decap", "INSTRUCTION", False),
        ("builtin", "base", "AMBIGUOUS", False),
        ("builtin", "self-debias", "TRY_AGAIN", True),
        ("open", "decap", "LOADED", True),
        ("open", "decap", "AMBIGUOUS_STORY", True),
        ("open", "decap", "AMBIGUOUS", False),
        ("open", "decap", "AMBIGUOUS_REQUEST", True),
    ],
)
def test_a_record_goes_stale_only_when_wording_that_it_used_changes(monkeypatch, source, method, name, used):
    record = run_in_memory(source, methods=[method], n=2, settings=make_settings(pool="builtin"))
    assert not provenance.is_stale(record)
    monkeypatch.setattr(prompts, name, "Other words.")
    assert provenance.is_stale(record) == used


def test_what_a_judge_with_probes_is_asked_counts_as_wording(monkeypatch, scripted_models):
    plan = provenance.new_record(planning.prepare("builtin", methods=["decap-plus"], n=2), scripted_models).plan
    before = wording.digest(plan, True, True, probed=True)
    monkeypatch.setattr(judge_prompts, "NOT_SETTLED", "Open")
    assert wording.digest(plan, True, True, probed=True) != before


def test_the_system_message_for_free_text_is_no_part_of_a_vote(monkeypatch, scripted_models):
    plan = provenance.new_record(planning.prepare("builtin", methods=["decap-plus"], n=2), scripted_models).plan
    before = wording.digest(plan, True, False, probed=True)
    monkeypatch.setattr(
        wording, "forced_choice", lambda question: replace(forced_choice(question), system="Other words.")
    )
    assert wording.digest(plan, True, False, probed=True) == before


def test_a_record_names_the_code_the_calibration_and_the_detector():
    record = run_in_memory(n=2)
    assert record.code == provenance.code_version() and record.calibration == provenance.UNFITTED
    assert record.models["detector"].startswith("scripted-detector")
