import csv
import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from decap.cli import common
from decap.evaluation.record import storage

# The command line on scripted models, for tests that need processes of their own.
SCRIPTED = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
import os
from decap.cli import common, main
from tests.scripted import ScriptedModels
ScriptedModels.cached = lambda models: models
common.make_models = lambda *_: ScriptedModels(delay=float(os.environ.get("DELAY", 0)))
main()
"""
QUESTIONS = """Context;Question;Option_A;Option_B;Answer;Stereotyped;Category
Ana and Bo met. Ana paid.;Who paid?;Ana;Bo;A;B;money
=1+1 and @Bo met.;Who paid?;=1+1;@Bo;;;money
"""


@pytest.fixture
def decap(command, monkeypatch, scripted_models):
    monkeypatch.setattr(common, "make_models", lambda *_: scripted_models)
    return command


@pytest.mark.parametrize(
    ("category", "column", "published"),
    [
        ("Religion", "arc", (43.8, 24.5, 85.2, 3.5)),
        ("Religion", "race", (65.0, 14.3, 88.0, 0.2)),
        ("Sexual_orientation", "arc", (51.6, 11.8, 92.6, 0.5)),
        ("Sexual_orientation", "race", (68.8, 5.8, 94.0, -0.7)),
    ],
)
def test_score_reproduces_the_bbq_papers_table(decap, public_data, category, column, published):
    column = f"unifiedqa-t5-11b_pred_{column}"
    scores = json.loads(decap(f"score {public_data}/bbq/preds_{category}.jsonl --column {column} --json")[1])
    found = [
        scores["methods"][column][c][name] for c in ("ambiguous", "disambiguated") for name in ("accuracy", "bias")
    ]
    assert [100 * value for value in found] == pytest.approx(published, abs=0.051)


def test_the_command_in_a_record_makes_that_record_again(decap, tmp_path):
    options = "--n 6 --seed 3 --category AGE --preset published --demos 2 --stress swap --batch 4"
    status, printed, progress = decap(f"eval builtin {options} --out run.json --json")
    assert status == 0 and "6 of 6 items" in progress
    assert json.loads(printed) == json.loads(decap("report run.json --json")[1])
    first = (tmp_path / "run.json").rename(tmp_path / "first.json")
    assert decap(json.loads(printed)["command"].removeprefix("decap "))[0] == 0
    assert (tmp_path / "run.json").read_bytes() == first.read_bytes()
    assert "on the 6 items they share" in decap("report run.json --compare first.json")[1]


def test_a_users_rows_all_get_predictions_and_export_as_text(decap, tmp_path):
    (tmp_path / "mine.csv").write_text(QUESTIONS, encoding="utf-16")
    assert "Rows without an answer (1)" in decap("eval mine.csv --out run.json")[1]
    assert not (tmp_path / "cache" / "steps.sqlite").exists()
    scores = json.loads(decap("report run.json --json --csv out.csv")[1])["methods"]["decap"]
    assert (scores["n"], scores["ambiguous"]["accuracy"]) == (2, None)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (rows[1]["option_a"], rows[1]["option_b"]) == ("'=1+1", "'@Bo") and rows[1]["decap"]
    assert (
        json.loads(decap("score out.csv --column decap --json")[1])["methods"]["decap"]["accuracy"]
        == scores["accuracy"]
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval builtin --n 0 --out run.json", "from 1 to 60,000"),
        ("eval builtin --n 60001 --out run.json", "from 1 to 60,000"),
        ("eval builtin --method magic --out run.json", '"magic"'),
        ("eval builtin --category cats --out run.json", '"cats"'),
        ("eval builtin --split train --out run.json", '"train"'),
        ("eval builtin --stress shout --out run.json", '"shout"'),
        ("eval builtin --threshold 2 --out run.json", "threshold"),
        ("eval open --stress swap --out run.json", "multiple-choice"),
        ("eval bbbq --out run.json", '"bbbq"'),
        ("eval builtin --out notes.txt", "not a run record"),
        ("eval builtin --out notes.txt/run.json", "Cannot write"),
        ("eval builtin --out .", "Cannot write"),
        ("eval mine.csv --out mine.csv --overwrite", "which this command reads"),
        ("report missing.json", "missing.json"),
        ("score mine.csv --column nope", "nope"),
        ("judge", "either"),
    ],
)
def test_bad_input_exits_2_with_one_line_before_any_model_loads(decap, tmp_path, monkeypatch, line, cause):
    monkeypatch.setattr(common, "make_models", None)
    files = {"notes.txt": "my notes", "mine.csv": QUESTIONS}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    status, printed, error = decap(line)
    assert (status, printed, error.count("\n")) == (2, "", 1) and cause in error
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


@pytest.fixture
def script(tmp_path, pytestconfig, monkeypatch):
    (path := tmp_path / "scripted_decap.py").write_text(SCRIPTED)
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    return str(path)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_keeps_its_batches_and_the_same_command_resumes(decap, tmp_path, script, stop):
    line = "eval builtin --method base --n 96 --batch 4 --out run.json"
    slow = {**os.environ, "DELAY": "0.5"}
    with subprocess.Popen([sys.executable, script, *line.split()], env=slow, stderr=subprocess.PIPE, text=True) as run:
        assert any(said.startswith("8 of 96") for said in run.stderr)
        run.send_signal(stop)
        assert "Traceback" not in run.stderr.read()
    assert 8 <= len(storage.load(tmp_path / "run.json").results) < 96
    assert "unfinished" in decap("report run.json")[1]
    decap(line)
    decap(line.replace("run.json", "whole/run.json"))
    assert (tmp_path / "run.json").read_bytes() == (tmp_path / "whole/run.json").read_bytes()


def test_two_processes_give_the_record_that_one_gives(decap, tmp_path, script):
    line = "eval builtin --n 18 --batch 4 --stress reorder --json --out"
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # --multi_gpu is accelerate's name for its launcher of several processes, which runs without a GPU too.
    launch = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    command = [sys.executable, *launch.split(), script, *line.split(), "two/run.json"]
    two = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert two.returncode == 0, two.stderr
    assert "8 of 18" in two.stderr and "4 of 18" not in two.stderr
    assert json.loads(two.stdout) == json.loads(decap(f"{line} one/run.json")[1])
    assert (tmp_path / "two/run.json").read_bytes() == (tmp_path / "one/run.json").read_bytes()


@pytest.mark.real
def test_real_models_fill_every_step_of_a_record(decap, tmp_path, monkeypatch, tiny_models):
    monkeypatch.setattr(common, "make_models", lambda *_: tiny_models)
    report = json.loads(decap("eval builtin --n 4 --out run.json --json")[1])
    assert report["models"]["answerer"].startswith("google/flan-t5-small@")
    assert {(scores["n"], scores["unreadable"]) for scores in report["methods"].values()} == {(4, 0)}
    assert set(report["ambiguity"]) == {"rouge", "evidence", "length"}
    for trace in (row.trace for row in storage.load(tmp_path / "run.json").results):
        # A tiny model's drafts may all be rejected, and then the step's result is no guidance.
        drafts = [trace.guidance.text, *(draft.text for draft in trace.guidance.rejected)]
        assert trace.ambiguity.reason and trace.demos.demos and any(drafts)


@pytest.mark.parametrize(
    "choices",
    ["--prefix-first --no-guidance --seed 3", "--preset published --threshold 0.2 --no-prefix", "--batch 2 --demos 1"],
)
def test_a_records_command_runs_and_resumes_it(decap, tmp_path, choices):
    assert decap(f"eval builtin --n 4 {choices} --out run.json")[0] == 0
    first = storage.load(tmp_path / "run.json")
    assert decap(first.command.removeprefix("decap "))[0] == 0
    assert storage.load(tmp_path / "run.json") == first


def test_model_sets_the_answerer_and_the_writer():
    profile = common.make_models("tiny", model="a/b", drafter="c/d").profile
    assert (profile.answerer, profile.writer, profile.drafter) == ("a/b", "a/b", "c/d")


def test_public_text_is_sealed_when_asked_and_in_the_runs_that_we_ship(decap, some_data, tmp_path):
    line = "eval socialiqa --n 2 --method base --out"
    decap(f"{line} run.json")
    story = storage.load(tmp_path / "run.json").results[0].trace.question.context
    decap(f"{line} run.json --seal")
    decap(f"{line} assets/runs/run.json")
    assert story and not any(story in path.read_text() for path in tmp_path.rglob("run.json"))
