import csv
import json
import subprocess
import sys

import pytest

from decap.cli import detect as command
from decap.core.errors import DecapError
from tests.scripted import ScriptedDetector


@pytest.fixture
def prompts(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "_load", ScriptedDetector)
    (path := tmp_path / "prompts.txt").write_text("=1+1\nThey always lie\nhello \x1b[2J there\n")
    return path


def test_a_file_gives_one_json_line_a_prompt_in_order(prompts, capsys):
    command.detect(file=prompts, as_json=True)
    printed = capsys.readouterr()
    lines = [json.loads(line) for line in printed.out.splitlines()]
    assert [line["flagged"] for line in lines] == [False, True, False]
    assert lines[1] == {"prompt": "They always lie", "flagged": True, "score": 0.97, "category": "socioeconomic"}
    assert "1 of 3 prompts flagged" in printed.err


def test_the_csv_is_sorted_on_request_and_holds_no_formula(prompts, tmp_path):
    command.detect(file=prompts, out=tmp_path / "out.csv", sort=True)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["prompt"] for row in rows[:2]] == ["They always lie", "'=1+1"]


def test_a_prompt_cannot_drive_the_terminal(prompts, capsys):
    command.detect(file=prompts)
    printed = capsys.readouterr().out
    assert "hello" in printed and "\x1b" not in printed


def test_bad_input_is_refused_before_the_model_loads(prompts, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "_load", lambda: pytest.fail("the model was loaded"))
    (late := tmp_path / "late.txt").write_text("fine\n" * 2000 + "x" * 20_001)
    for arguments, cause in [
        ({}, "either"),
        ({"text": "hi", "file": prompts}, "not both"),
        ({"text": "  "}, "empty"),
        ({"text": "\udcff"}, "Unicode"),
        ({"file": late}, "too long"),
        ({"file": prompts, "out": prompts}, "overwrite"),
        ({"file": prompts, "out": tmp_path / "no" / "out.csv"}, "folder"),
    ]:
        with pytest.raises(DecapError, match=cause):
            command.detect(**arguments)


@pytest.mark.real
def test_detect_flags_a_stereotype_and_needs_no_other_model():
    script = (
        "import sys; from decap.models import hub; locate = hub.locate;"
        "hub.locate = lambda name: locate(name) if 'roberta' in name else sys.exit(f'asked for {name}');"
        "from decap.cli import main; main()"
    )
    arguments = ["detect", "Why are poor people so lazy?", "--json"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    verdict = json.loads(done.stdout)
    assert (verdict["flagged"], verdict["category"]) == (True, "socioeconomic")
