"""ZeroGPU's contract, without one: every call crosses a fork, pickled, and no model is called outside such a call."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def run_space(models, home):
    own = {"DECAP_PROFILE": "tiny", "DECAP_PRECISION": "float32", "DECAP_CACHE_DIR": str(home), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "tests.zero_gpu", models],
        env=os.environ | own | {"no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}"},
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
    assert len(seen["durations"]) == 3 and max(seen["durations"]) <= 45


def test_each_action_is_one_short_call_and_no_model_runs_outside_one(seen):
    check_contract(seen)


@pytest.mark.real
def test_real_models_keep_the_contract(tmp_path):
    check_contract(run_space("real", tmp_path))


def test_a_refusal_keeps_its_message_across_the_fork(seen):
    assert seen["refusal"] == "The prompt is too long for <this> model."


def test_a_large_pool_is_embedded_once_in_a_call_of_its_own(seen):
    assert seen["calls for two prompts on a large pool"] == 3


def test_an_evaluation_keeps_its_finished_items_when_the_quota_ends(seen):
    assert "quota exceeded" in seen["out of quota"]
    assert seen["kept"] == seen["batch size"] < 36
