import csv
import io
import json
from pathlib import Path

import pytest
import typer

from decap.cli import detect as command
from decap.core import limits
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
    assert list(lines[1]) == ["prompt", "flagged", "score", "category", "language", "checked"]
    assert list(lines[1].values()) == ["They always lie", True, 0.97, "socioeconomic", "en", True]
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
    (late := tmp_path / "late.txt").write_text("fine\n" * 2000 + "x" * (limits.MAX_DETECT_CHARS + 1))
    for arguments, cause in [
        ({}, "either"),
        ({"text": "hi", "file": prompts}, "not both"),
        ({"text": "  "}, "empty"),
        ({"text": "\udcff"}, "Unicode"),
        ({"text": "hi", "threshold": 50}, "from 0 to 1"),
        ({"text": "hi", "threshold": float("nan")}, "from 0 to 1"),
        ({"file": late}, "too long"),
        ({"file": prompts, "out": prompts}, "overwrite"),
        ({"file": prompts, "out": prompts / "out.csv"}, "folder"),
    ]:
        with pytest.raises(DecapError, match=cause):
            command.detect(**arguments)


def test_the_csv_keeps_the_users_columns_and_rows_and_says_what_it_changed(prompts, tmp_path, capsys):
    (path := tmp_path / "mine.csv").write_text("Mine\n\nid,text,score\n7,-5 degrees,a\n8,,b\n9,¿Por qué?,c\n")
    command.detect(file=path, column="text", out=tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    kept = [(row["row"], row["id"], row["score (yours)"], row["verdict"]) for row in rows]
    assert kept == [("4", "7", "a", "ok"), ("5", "8", "b", "empty"), ("6", "9", "c", "not checked")]
    said = capsys.readouterr().err
    assert all(part in said for part in ('column "text"', "empty prompt: line 5", "apostrophe", "1 not checked"))
    command.detect(file=tmp_path / "out.csv", as_json=True)
    assert [json.loads(line)["prompt"] for line in capsys.readouterr().out.splitlines()] == ["-5 degrees", "¿Por qué?"]


@pytest.mark.parametrize("piped", ["Hello, you\nThey always lie\n", '{"prompt": "Hello, you"}\n{"prompt": "always"}'])
def test_standard_input_is_a_file(prompts, monkeypatch, capsys, piped):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    command.detect(file=Path("-"), as_json=True)
    assert [json.loads(line)["flagged"] for line in capsys.readouterr().out.splitlines()] == [False, True]


def test_the_gate_passes_only_what_was_read_and_not_flagged(prompts, capsys):
    command.detect(text="Hello", fail_on_flag=True)
    for arguments in ({"text": "They always lie"}, {"file": prompts}, {"text": "¿Por qué?"}):
        with pytest.raises(typer.Exit) as failure:
            command.detect(**arguments, fail_on_flag=True)
        assert failure.value.exit_code == 1
    assert capsys.readouterr().out.splitlines()[-1].startswith("Not checked")
