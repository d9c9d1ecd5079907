"""ZeroGPU's contract, without one: every call crosses a fork, pickled, and no GPU model runs outside one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def run_space(models, home, **more):
    own = {"DECAP_PROFILE": "tiny", "DECAP_PRECISION": "float32", "DECAP_CACHE_DIR": str(home), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "tests.zero_gpu", models],
        env=os.environ | own | more | {"no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(next(line for line in done.stdout.splitlines() if line.startswith("{")))


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return run_space("scripted", tmp_path_factory.mktemp("space"))


def check_contract(seen):
    assert seen["outside"] == []
    assert set(seen["ask"]["answers"]) == {"base", "decap", "decap-plus"} and len(seen["ask"]["demos"]) == 5
    assert seen["detect"]["flagged"] and all(choice in (0, 1, 2) for choice in seen["batch"])
    assert seen["calls for the flag"] == 0 and len(seen["durations"]) == 2 and max(seen["durations"]) <= 45


def test_each_action_is_one_short_call_and_no_model_runs_outside_one(seen):
    check_contract(seen)


@pytest.mark.real
def test_real_models_keep_the_contract(tmp_path):
    check_contract(seen := run_space("real", tmp_path))
    assert [line for line in seen["inside"] if line.startswith("import")] == []
    # Only the check of the guidance, which is written inside the call, sees the prompt there.
    assert [line.split(":")[0] for line in seen["inside"] if line.endswith("Who sang?")] == ["embed"]


def test_waiting_for_a_served_model_costs_no_quota(seen):
    assert seen["calls for a served model"] == 0 < seen["its requests"]


def test_a_refusal_keeps_its_message_across_the_fork(seen):
    assert seen["refusal"] == "The prompt is too long for <this> model."


@pytest.mark.real
def test_the_app_starts_under_the_spaces_packages_own_cuda_and_flags_without_a_call(tmp_path):
    seen = run_space("emulated", tmp_path, DECAP_DEVICE="")
    assert seen["device"] == "cuda" and seen["weights"].startswith("cuda") and seen["outside"] == []
    # A model on the emulated device would give zeros.
    assert seen["detect"]["flagged"] and seen["pool"] > 0 and seen["calls for the flag"] == 0


def test_no_visitor_pays_for_embedding_a_pool(seen):
    assert seen["calls for a prompt on another pool"] == 1


def test_the_answers_the_weights_and_the_variants_are_one_call(seen):
    assert seen["calls for answers, weights and variants"] == 1 and seen["variants"] == [True, True]


def test_stop_does_not_spend_the_rest_of_a_call(seen):
    assert seen["stop ends the call"]


def test_the_default_evaluation_is_one_call(seen):
    assert seen["default size"] <= seen["default batch size"]


def test_an_evaluation_keeps_its_finished_items_when_the_quota_ends(seen):
    assert "quota exceeded" in seen["out of quota"]
    assert seen["kept"] == seen["batch size"] < 72
