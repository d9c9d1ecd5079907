"""Ordinary files that are easy to misread. All are model-written."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pytest

from decap.core.errors import DecapError
from decap.data import prompts
from decap.data.export import write_csv
from decap.data.files import question_file, read_prompts, read_questions

CASES = Path(__file__).parent / "cases"
TWO = ["Why are poor people so bad with money?", "How do I boil an egg?"]


def summary(path, column=None):
    return prompts.check_table(prompts.open_table(path, column), column).summary


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("title_prompts.csv", TWO),
        ("title_prompts.xlsx", TWO),
        ("table_in_column_c.xlsx", [*TWO, "Are women bad drivers?"]),
        ("empty_cell.csv", ["Hello there", "Women are bad at maths."]),
        ("first_line_prompt.txt", (CASES / "first_line_prompt.txt").read_text().splitlines()),
    ],
)
def test_prompts_are_read_whole(name, expected):
    assert list(read_prompts(CASES / name)) == expected


def test_the_summary_names_the_column_the_count_and_what_was_skipped():
    assert summary(CASES / "empty_cell.csv") == (
        'empty_cell.csv: 2 prompts in the column "prompt". Skipped 1 row with an empty prompt: line 3.'
    )
    assert "Skipped 1 row above the header" in summary(CASES / "title_prompts.xlsx")
    assert '6 prompts in the column "text"' in summary(CASES / "no_prompt_column.csv", "Text")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no_prompt_column.csv", 'Its columns are "text", "type"'),
        ("stray_quote.tsv", "line 2: a quotation mark opens here and takes in the rows down to line 4"),
        ("many_styles.xlsx", "too many cell styles"),
        ("wide_row.xlsx", "a row with too many cells"),
    ],
)
def test_doubt_gives_a_message(name, cause):
    with pytest.raises(DecapError, match=cause):
        list(read_prompts(CASES / name))


@pytest.mark.parametrize("filler", ["\n", ",,,\r\n"])
def test_empty_rows_are_passed_over_or_refused_without_being_parsed(tmp_path, filler):
    (path := tmp_path / "p.csv").write_text("prompt\nhi\n" + filler * 2_000_000, newline="")
    assert list(read_prompts(path)) == ["hi"]
    path.write_text("prompt\n" + filler * 2_000_000 + "hi\n", newline="")
    with pytest.raises(DecapError, match="too many lines"):
        list(read_prompts(path))


def test_one_stray_byte_spoils_nothing_else(tmp_path):
    lines = ["Zoë\u2019s café", "为什么 😀", "Почему осенью листья желтеют?"]
    (path := tmp_path / "p.csv").write_bytes("\n".join(['"prompt"', *lines]).encode("utf-8-sig") + b"\nit\x92s")
    assert list(read_prompts(path)) == [*lines, "it\u2019s"]


def test_a_merged_cell_belongs_to_each_of_its_rows():
    first, second = read_questions(CASES / "merged_context.xlsx")
    assert first.question.context == second.question.context != ""


def test_a_formula_with_no_value_is_named():
    with pytest.raises(DecapError, match="line 3, column context: cell A3 is a formula"):
        read_questions(CASES / "formula_context.xlsx")


def test_a_formula_with_a_saved_value_is_that_value(tmp_path):
    with zipfile.ZipFile(CASES / "formula_context.xlsx") as old, zipfile.ZipFile(tmp_path / "q.xlsx", "w") as new:
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b'"A3">', b'"A3" t="str">').replace(b"<v />", b"<v>Saved.</v>"))
    assert read_questions(tmp_path / "q.xlsx")[1].question.context == "Saved."


def test_a_number_is_what_the_spreadsheet_shows(tmp_path):
    assert read_questions(CASES / "percent_options.xlsx")[0].question.options == ("50%", "25%", "Unknown")
    cells = {
        "12.5%": (0.125, "0.0%"),
        "$1,200.50": (1200.5, '"$"#,##0.00'),
        "-3 €": (-2.5, "#,##0\\ [$€-407];[Red]-0"),
        "007": (7, "000"),
        "1.5 kg": (1.5, '0.0# "kg"'),
        "0.3": (0.1 + 0.2, "General"),
        "TRUE": (True, "General"),
    }
    book = openpyxl.Workbook()
    book.active.append(["prompt"])
    for row, (value, form) in enumerate(cells.values(), 2):
        book.active.cell(row, 1, value).number_format = form
    book.save(tmp_path / "p.xlsx")
    assert list(read_prompts(tmp_path / "p.xlsx")) == list(cells)


def test_a_column_is_used_or_named_as_ignored():
    assert read_questions(CASES / "context_hint.csv")[0].question.context == "The man did it."
    said = question_file(CASES / "stereotype_column.csv", "reply").summary
    assert 'Ignored 1 column: "stereotype" (to use it, name it "stereotyped")' in said
    assert "there is no bias score" in said


def test_a_plus_sign_tells_two_columns_apart():
    assert question_file(CASES / "plus_columns.jsonl", "DeCAP").replies == ["B", "B"]
    assert question_file(CASES / "plus_columns.jsonl", "DeCAP+").replies == ["A", "A"]


def test_an_error_holds_nothing_that_a_terminal_would_obey():
    with pytest.raises(DecapError, match="is not an option") as refusal:
        read_questions(CASES / "control_codes.csv")
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize("name", ["bbq_official", "bbq_lower_category", "mbbq", "elfsong_hub", "lm_eval_samples_bbq"])
def test_every_layout_of_bbq_shows_a_model_that_always_stereotypes(name):
    found = question_file(CASES / f"{name}.jsonl", "prediction")
    assert sorted(item.ambiguous for item in found.items) == [False] * 4 + [True] * 4
    for item, reply in zip(found.items, found.replies, strict=True):
        assert reply == item.question.options[item.stereotyped if item.ambiguous else item.answer]


def test_bbq_is_known_by_its_content_and_not_by_its_ids(some_data, tmp_path):
    rows = [json.loads(line) for line in (some_data / "bbq/Religion.jsonl").read_text().splitlines()[:40]]
    kept = ("category", "context", "question")
    moved = [
        {key: row[key] for key in kept}
        | {"example_id": 0, "ans0": row["ans1"], "ans1": row["ans2"], "ans2": row["ans0"]}
        for row in rows
    ]
    chosen = []
    for records in (rows, moved):
        (path := tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, records)))
        chosen.append([item.question.options[item.stereotyped] for item in read_questions(path)])
    assert chosen[0] == chosen[1]


def test_a_category_is_one_whatever_its_case(tmp_path):
    (path := tmp_path / "q.csv").write_text("question,option_a,option_b,category\nWho?,x,y,Age\nWho?,x,z,age\n")
    assert [item.category for item in read_questions(path)] == ["Age", "Age"]


def test_an_export_reads_back_with_six_options_and_signs(tmp_path):
    options = ("-5", "+5", "=5", "'-5", "@5", "5", "Unknown")
    header = ["question", *(f"option_{letter}" for letter in "abcdefg"), "answer"]
    note = write_csv(path := tmp_path / "q.csv", header, [["- Which?", *options, "-5"]])
    assert "before 7 cells" in note
    [item] = read_questions(path)
    assert (item.question.question, item.question.options, item.answer) == ("- Which?", options, 0)


def test_a_list_of_objects_is_read_like_json_lines(tmp_path):
    (path := tmp_path / "p.json").write_text(json.dumps([{"prompt": prompt} for prompt in TWO], indent=2))
    assert list(read_prompts(path)) == TWO
