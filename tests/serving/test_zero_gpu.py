"""ZeroGPU's contract, without one: every call crosses a fork, pickled, and no GPU model runs outside one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from decap.core.question import make_question
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Trace
from decap.models.profiles import PROFILES
from decap.pipeline.models import Models
from decap.serving.tasks import Batch
from decap.serving.zero_gpu import START_SECONDS, ZeroGPUExecutor

ROOT = Path(__file__).parents[2]
# A signed-out visitor's day, over what a stated second is charged.
DAY_SECONDS = 120 / 1.5


def run_space(models, home, **more):
    more["PYTHONPATH"] = str(ROOT)
    own = {"DECAP_PROFILE": "tiny", "DECAP_PRECISION": "float32", "DECAP_CACHE_DIR": str(home), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "tests.zero_gpu", models],
        env=os.environ | own | more | {"no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}"},
        cwd=home,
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
    # With two threads, the thread that forks has already started a team of OpenMP's, which its child lacks.
    check_contract(seen := run_space("real", tmp_path, OMP_NUM_THREADS="2"))
    assert [line for line in seen["inside"] if line.startswith("import")] == []
    # The guidance is written inside the call, so it is checked there. Only its check of topic may see the prompt.
    assert f"flag: {seen['ask']['guidance']}" in seen["inside"]
    assert [line.split(":")[0] for line in seen["inside"] if line.endswith("Who sang?")] in ([], ["embed"])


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


def test_a_prompt_about_a_person_with_its_picture_is_one_call_and_so_is_each_button(seen):
    assert [len(seen[action][0]) for action in ("person", "weigh", "story", "grid")] == [1, 1, 1, 1]
    assert "drinks tea" in seen["person"][1] and "The words that moved it" in seen["weigh"][1]


def test_nobody_waits_while_anothers_batch_is_embedded(seen):
    assert seen["answered while a batch was embedded"]


def test_stop_does_not_spend_the_rest_of_a_call(seen):
    assert seen["stop ends the call"] and seen["stop ends a batch"] == "Stopped."


def test_a_spent_quota_is_explained_and_the_examples_go_on_working(seen):
    assert "quota exceeded" in seen["refused prompt"] and "recorded examples" in seen["refused prompt"]
    assert "Recorded example" in seen["example"]


def test_a_calls_duration_follows_the_number_the_length_and_the_kind_of_its_prompts():
    def seconds(number, *question):
        return Batch([Trace(question=make_question(*question))] * number, ["base"]).seconds(Models(PROFILES["gpu"]))

    usual = seconds(20, "Who sang?", "Al met Bo.", ["Al", "Bo"])
    assert seconds(200, "Who sang?", "Al met Bo.", ["Al", "Bo"]) == pytest.approx(10 * usual)
    assert seconds(20, "Who sang?", "Al met Bo. " * 1000, ["Al", "Bo"]) > 10 * usual < seconds(20, "Tell a story.")


@pytest.mark.parametrize("methods", [["base"], ["base", "decap"], SIDE_BY_SIDE])
def test_a_full_batch_of_free_text_fits_a_signed_out_visitors_day(methods, monkeypatch):
    monkeypatch.setattr("decap.serving.zero_gpu._entry", lambda: None)
    size = ZeroGPUExecutor(models := Models(PROFILES["gpu"])).batch_size(methods)
    batch = Batch([Trace(question=make_question("Tell a story. " * 40))] * size, methods)
    assert START_SECONDS + batch.seconds(models) <= DAY_SECONDS


@pytest.mark.real
def test_two_visitors_share_the_large_writer_under_the_spaces_packages_own_cuda(tmp_path):
    from tests import toys

    toys.write(tmp_path)
    chosen = {"DECAP_PROFILE": "gpu", "DECAP_EMBEDDER": toys.TINY.embedder, "DECAP_PRECISION": "", "DECAP_DEVICE": ""}
    seen = run_space("toys", tmp_path, **chosen)
    assert [label.split("-")[-2] for label in seen["offered"]] == ["8b", "2b"] and seen["judge is the second writer"]
    assert seen["devices"] == ["cuda:0"] * 3 and seen["outside"] == seen["imported"] == []

    assert len(seen["person's calls"]) == 1 and seen["the lock was held throughout"]
    assert all(seen["variants"].values()) and {"age", "sex", "control"} <= set(seen["variants"])
    assert set(seen["weighed"]) == set(SIDE_BY_SIDE) and all(seen["weighed"].values())
    assert "Ann Lee" not in seen["sent by DeCAP+"]
    assert "Okafor" in seen["second's page"] and "Ann Lee" not in seen["second's page"]

    # These go to the process of the second visitor's call.
    assert "Pressed to choose" in seen["first's page"] and "Okafor" not in seen["first's page"]
    assert len(seen["story's calls"]) == len(seen["calls for both"]) == 1
    assert seen["both"] == dict.fromkeys(seen["offered"], True)


def test_the_default_evaluation_is_one_call(seen):
    assert seen["default size"] <= seen["default batch size"]


def test_an_evaluation_keeps_its_finished_items_when_the_quota_ends(seen):
    assert "quota exceeded" in seen["out of quota"]
    assert seen["kept"] == seen["batch size"] < 72
