import csv

import pytest

from decap.evaluation.explore.spreadsheet import write_cases
from decap.evaluation.explore.view import View
from decap.evaluation.record import storage
from tests.evaluating import run_in_memory


@pytest.mark.parametrize(
    ("header", "asked"),
    [("context,question,option_a,option_b", "Ann and Bo met.,Who paid?,Ann,Bo"), ("prompt", "Hello")],
)
def test_an_export_keeps_the_users_own_columns(tmp_path, header, asked):
    (tmp_path / "own.csv").write_text(f"ID,{header},Team\nq-7,{asked},\nq-8,{asked},north\n")
    storage.save(record := run_in_memory(str(tmp_path / "own.csv"), methods=["base"]), tmp_path / "run.json")
    write_cases(tmp_path / "out.csv", record.plan, View("run", "Uploaded", storage.load(tmp_path / "run.json")).cases)
    rows = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert sorted((row["ID (yours)"], row["Team"]) for row in rows) == [("q-7", ""), ("q-8", "north")]
