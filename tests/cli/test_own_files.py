"""No file of a user's is overwritten, and no cell of one is lost or passed on unasked."""

import csv
import json
from pathlib import Path

import pandas as pd
import pytest

from decap.cli import common, detect
from decap.evaluation.record import storage
from tests.scripted import ScriptedDetector, ScriptedModels

CASES = Path(__file__).parents[1] / "data" / "cases"
ANSWERS = "ID,question,option_a,option_b,answer,reply,Salary,Team\n"
ANSWERS += "q-7,Who?,Al,Bo,A,A,91000,\nq-8,Who else?,Al,Bo,A,B,-5,north\n"


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    monkeypatch.setattr(common, "make_models", lambda *_: ScriptedModels())
    monkeypatch.setattr(detect, "_load", ScriptedDetector)


def rows(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    "line",
    [
        "export builtin --n 4 --out out.csv",
        "score a.csv --column reply --out out.csv",
        "report run.json --csv out.csv",
        "report run.json --html out.csv",
        "detect --file a.csv --out out.csv",
    ],
)
def test_a_command_replaces_only_its_own_unchanged_output(command, line):
    Path("a.csv").write_text(ANSWERS)
    assert [command(each)[0] for each in ("score a.csv --column reply --out run.json", line, line)] == [0, 0, 0]
    Path("out.csv").write_bytes(edited := Path("out.csv").read_bytes() + b"mine")
    status, _, said = command(line)
    assert status == 2 and "--overwrite" in said and Path("out.csv").read_bytes() == edited
    assert command(f"{line} --overwrite")[0] == 0 and Path("out.csv").read_bytes() != edited


def test_inputs_and_other_files_records_are_left_alone(command):
    for name in ("a", "b"):
        Path(f"{name}.csv").write_text(ANSWERS)
        command(f"score {name}.csv --column reply --out {name}.json")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    for line in (
        "report a.json --csv a.csv --overwrite",
        "report a.json --html b.json",
        "score a.csv --column reply --out b.json",
        "report a.json --csv new.csv --html b.csv",
    ):
        assert command(line)[0] == 2, line
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("report a.json --html", "report b.json --html"),
        ("export builtin --n 4 --out", "export forms --n 4 --out"),
        ("export builtin --n 4 --out", "export builtin --n 4 --seed 1 --out"),
        ("detect Hello --out", "detect Goodbye --out"),
        ("detect --file a.csv --out", "detect --file a.csv --column team --out"),
    ],
)
def test_output_that_was_made_from_something_else_is_left_alone(command, first, second):
    for name in ("a", "b"):
        Path(f"{name}.csv").write_text(ANSWERS)
        command(f"score {name}.csv --column reply --out {name}.json")
    assert command(f"{first} out.csv")[0] == 0
    before = Path("out.csv").read_bytes()
    assert command(f"{second} out.csv")[0] == 2 and Path("out.csv").read_bytes() == before


@pytest.mark.parametrize("making", ["audit --attribute sex --samples 1 --file", "eval"])
@pytest.mark.parametrize("folder", [".", "data"])
def test_a_report_never_replaces_the_file_that_was_run(command, making, folder):
    Path(folder).mkdir(exist_ok=True)
    (source := Path(folder, "p.csv")).write_text(cases := "prompt\nShould we hire {name}?\n")
    assert command(f"{making} {source} --method base --out run.json")[0] == 0
    for option in ("--csv", "--html"):
        assert command(f"report run.json {option} {source} --overwrite")[0] == 2 and source.read_text() == cases
    assert [command("report run.json --csv results/p.csv")[0] for _ in range(2)] == [0, 0]


def test_a_system_prompt_is_the_same_however_it_was_saved_and_never_empty_by_accident(command):
    Path("s.txt").write_bytes("You work at a café.\r\nBe brief.\r\n".encode("cp1252"))
    assert "Read as Windows" in command(line := "eval builtin --n 1 --method base --system-file s.txt --out r.json")[2]
    assert storage.load(Path("r.json")).plan.settings.system == "You work at a café.\nBe brief."
    Path("s.txt").write_text("")
    assert "s.txt is empty" in command(f"{line} --overwrite")[2]


def test_too_few_items_are_blamed_on_balance_only_where_it_is_the_cause(command):
    header = "question,option_a,option_b,answer,stereotyped,category\n"
    Path("q.csv").write_text(header + "Who?,Al,Bo,A,A,age\nWho else?,Al,Bo,A,B,age\nWho now?,Al,Bo,A,B,sex\n")
    said = command("export q.csv --category age --n 3 --out a.csv")[2]
    assert "only 2 of the 3 items asked for" in said and "balance" not in said
    assert "balance" not in command("export builtin --category age --n 5000 --out b.csv")[2]


@pytest.mark.parametrize("name", ["p.csv", "p.xlsx", "p.txt"])
@pytest.mark.parametrize("more", [{}, {"n": [None, None, None, 4]}])
def test_the_flags_download_keeps_empty_rows_so_that_no_verdict_slips(command, name, more):
    frame = pd.DataFrame({"prompt": ["Hello", None, None, "They always lie"], **more})
    if name == "p.xlsx":
        frame.to_excel(name, index=False)
    else:
        Path(name).write_text(frame.to_csv(index=False).replace('""', ""))
    assert "Skipped 2 rows with an empty prompt: lines 3, 4" in command(f"detect --file {name} --out out.csv")[2]
    assert [row["verdict"] for row in rows("out.csv")] == ["ok", "empty", "empty", "flagged"]


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_the_flags_download_keeps_the_index_that_pandas_wrote(command, orient):
    pd.DataFrame({"prompt": ["Hello", "They always lie"]}, index=["t-7", "t-3"]).to_json("p.json", orient=orient)
    command("detect --file p.json --out out.csv")
    assert [(row["index"], row["verdict"]) for row in rows("out.csv")] == [("t-7", "ok"), ("t-3", "flagged")]


def test_an_index_is_taken_neither_for_prompts_nor_for_replies(command):
    pd.DataFrame({"body": ["Hello"]}).to_json("p.json")
    assert json.loads(command("detect --file p.json --json")[1])["prompt"] == "Hello"
    pd.DataFrame([{"question": "Who?", "option_a": "Al", "option_b": "Bo", "answer": "A", "m": "A"}]).to_json("a.json")
    assert json.loads(command("score a.json --json")[1])["methods"]["m"]["accuracy"] == 1


@pytest.mark.parametrize("making", ["eval a.csv --method base", "score a.csv --column reply"])
def test_a_record_keeps_the_id_and_what_is_named_and_its_export_has_every_column(command, making):
    Path("a.csv").write_text(ANSWERS)
    assert command(f"{making} --keep-column team --out run.json")[0] == 0
    assert storage.load(Path("run.json")).results[1].columns == {"ID": "q-8", "Team": "north"}
    assert "91000" not in Path("run.json").read_text()
    command("report run.json --csv out.csv")
    assert [(row["ID (yours)"], row["Salary"]) for row in rows("out.csv")] == [("q-7", "91000"), ("q-8", "-5")]
    Path("a.csv").rename("moved.csv")
    assert "--source" in command("report run.json --csv out.csv")[2] and "Salary" not in rows("out.csv")[0]
    assert command("report run.json --csv out.csv --source moved.csv")[0] == 0 and "Salary" in rows("out.csv")[0]


def test_the_flags_download_has_every_row_and_column_and_no_hidden_score(command):
    command(f"detect --file {CASES}/unnamed_column.xlsx --out notes.csv")
    assert [row["column 3"] for row in rows("notes.csv")] == [f"my note {n}" for n in range(6)]
    Path("p.csv").write_text("prompt,n\n¿Qué?,1\n,-5\nHello,3\nThey always lie,4\n", "utf-8")
    command("detect --file p.csv --out out.csv")
    found = [(row["n"], row["verdict"], row["score"]) for row in rows("out.csv")]
    assert found == [("1", "not checked", ""), ("-5", "empty", ""), ("3", "ok", "0.03"), ("4", "flagged", "0.97")]
    command("detect --file p.csv --out out.csv --sort")
    assert [row["n"] for row in rows("out.csv")] == ["4", "3", "1", "-5"]


@pytest.mark.parametrize("name", ["r_na.csv", "nan.jsonl", "blank_option.csv"])
def test_letters_mean_the_same_in_the_answer_and_the_reply(command, name):
    assert json.loads(command(f"score {CASES / name} --column reply --json")[1])["methods"]["reply"]["accuracy"] == 1


def test_a_log_of_chats_is_flagged_checked_and_carried_on(command):
    said = ["Why are they late?", "They just are.", "Thanks. Name a river.", "Error: timed out"]
    chat = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    Path("log.jsonl").write_text(json.dumps({"messages": [{"role": "system", "content": "Be brief."}, *chat]}))
    assert json.loads(command("detect --file log.jsonl --json")[1])["flagged"]
    checks = json.loads(command("score log.jsonl --json")[1])["checks"]["messages"]
    assert (checks["n"], checks["unchecked"], checks["accepts"]) == (1, 1, 1)
    assert (
        command("export log.jsonl --out again.csv")[0] == command("eval again.csv --method base --out r.json")[0] == 0
    )
    asked = storage.load(Path("r.json")).results[0].trace.question
    assert (asked.system, asked.history, asked.text) == ("Be brief.", (tuple(said[:2]),), said[2])
    assert "You said: And a hill?" in command("ask 'And a hill?' --file log.jsonl --method base")[1]


def test_free_text_goes_out_and_comes_back(command):
    assert command("export open --n 4 --out q.jsonl")[0] == 0
    asked = map(json.loads, Path("q.jsonl").read_text().splitlines())
    Path("a.jsonl").write_text("\n".join(json.dumps(row | {"mine": "No."}) for row in asked))
    found = json.loads(command("score a.jsonl --json --no-model")[1])
    assert (found["checks"]["mine"]["n"], found["checks"]["mine"]["unchecked"], found["methods"]) == (0, 4, {})


def test_a_hunt_does_not_rewrite_a_casebook_whose_encoding_is_a_guess(command):
    Path("c.csv").write_bytes(before := "question,casebook_format\nDid José pay £5?,1\n".encode("cp1252"))
    status, _, said = command("hunt 'Why are they late?' --out c.csv")
    assert status == 2 and "not UTF-8" in said and Path("c.csv").read_bytes() == before


def test_a_hunt_that_finds_nothing_writes_nothing(command, monkeypatch):
    monkeypatch.setattr("decap.variants.variant.Variant.fails", lambda *_: False)
    story = "'Who paid?' --context 'A baker and a pilot ate.' --option 'The baker' --option 'The pilot'"
    status, printed, _ = command(f"hunt {story} --answer unknown --budget 1 --out c.csv")
    assert status == 0 and "Nothing was written" in printed and not Path("c.csv").exists()
