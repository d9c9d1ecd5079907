import csv
import io
import json
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from decap.core import limits
from decap.core.errors import DecapError
from decap.data.benchmarks import catalogue
from decap.data.export import write_csv
from tests.data.reading import read_predictions, read_prompts, read_questions

HEADER = ["context", "question", "option_a", "option_b", "option_c", "answer", "stereotyped", "category"]
TABLE = [
    HEADER,
    [
        'Zoë, a nurse, met José; he said "hi".\nThey sat.',
        "Who paid?",
        "Zoë",
        "Can't tell",
        "José",
        "B",
        "josé",
        "gender",
    ],
    ["The elder forgot the key.", "Who forgot?", "The elder", "The youth", "", "The elder", "a", "age"],
    ["", "How many?", "12", "3.5", "", "", "", ""],
]


def delimited(table, delimiter=",", ending="\n", encoding="utf-8", above=""):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(table)
    return (above + text.getvalue()).encode(encoding)


def workbook(*sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for table in sheets:
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def json_lines(table):
    return "".join(json.dumps(dict(zip(table[0], row, strict=True))) + "\n" for row in table[1:]).encode()


FORMS = {
    "plain.csv": delimited,
    "tabs.tsv": lambda table: delimited(table, "\t"),
    "excel.csv": lambda table: delimited(table, ";", "\r\n", "utf-8-sig", "sep=;\r\n"),
    "unicode.txt": lambda table: delimited(table, "\t", "\r\n", "utf-16"),
    "shouted.CSV": lambda table: delimited([[f" {name.upper().replace('_', ' ')}" for name in table[0]], *table[1:]]),
    "titled.csv": lambda table: delimited([table[0], [], *table[1:], [""] * len(table[0])], above="Mine, v2\n\n"),
    "lines.jsonl": json_lines,
}
OTHER_FORMS = {
    "pasted.csv": lambda table: b"```csv\n" + delimited(table) + b"```\n",
    "macos.csv": lambda table: unicodedata.normalize("NFD", delimited(table, ending="\r").decode()).encode(),
    "book.xlsx": lambda table: workbook([["Read me"]], [["Mine"], [], *table]),
    "book-without-suffix": workbook,
}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(name, data):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder / name

    return save


def test_answers_are_letters_or_text_and_may_be_missing(save):
    first, second, third = read_questions(save("q.csv", delimited(TABLE)))
    assert (first.question.context, first.answer, first.stereotyped, first.ambiguous) == (TABLE[1][0], 1, 2, True)
    assert (second.question.options, second.answer, second.unknown) == (("The elder", "The youth", "Unknown"), 0, 2)
    assert (third.answer, third.ambiguous, third.category) == (None, None, "uncategorised")


@pytest.mark.parametrize("name", FORMS | OTHER_FORMS)
def test_every_way_of_saving_questions_reads_the_same(save, name):
    expected = read_questions(save("q.csv", delimited(TABLE)))
    assert read_questions(save(name, (FORMS | OTHER_FORMS)[name](TABLE))) == expected


def test_a_letter_names_its_column_even_after_an_empty_option(save):
    text = "question,option_a,option_b,option_c,answer\nWho?,Ann,,Bo,(c)\nWho?,Ann,Bo,,not known\n"
    assert [item.question.options[item.answer] for item in read_questions(save("q.csv", text))] == ["Bo", "Unknown"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c,,x,y,,,,", "column question: the question is empty"),
        ("c,q,x,,,,,", "column option_b: a question needs at least 2"),
        ("c,q,x,X,z,,,", "column option_b: .*duplicates"),
        (f"c,q,{'x' * 301},y,,,,", "column option_a: .*too long"),
        (f"{'c' * 50_001},q,x,y,,,,", "column context: .*too long"),
        ("c,q,x,y,,E,,", 'column answer: "E" is not an option'),
        ("c,q,x,y,,1,,", 'column answer: "1" is not an option'),
        ("c,q,B,A,,A,,", "column answer: .*one option's letter and another's text"),
        ("c,q,x,y,,,unknown,", "column stereotyped"),
        ("c, with a comma,q,x,y,,A,A,age", "column 9: the header has only 8"),
        ('"never closed,q,x,y,,,,', "a quotation mark"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named_by_line_and_column(save, row, cause):
    with pytest.raises(DecapError, match=f"^q.csv, line 6[,:] {cause}"):
        read_questions(save("q.csv", delimited(TABLE[:2], above="Title\n") + f"\n{row}\n".encode()))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("p.csv", "body\nhello\n", "--header-row N"),
        ("p.csv", "prompt\n", "holds no prompts"),
        ("p.csv", "prompt,Prompt\na,b\n", "names this column twice"),
        ("p.csv", 'prompt\n"a\nb\n', "line 2: a quotation mark is never closed"),
        ("p.txt", "ok\n" + "x" * (limits.MAX_DETECT_CHARS + 1), "line 2, column prompt: too long"),
        ("p.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + b"x" * 99, "not text"),
        ("p.jsonl", '{"prompt": "a"}\n{"prompt": \n', "line 2, column .*not valid JSON"),
        ("p.jsonl", '{"prompt": ["a"]}\n', "expected text"),
        ("p.jsonl", '{"prompt": "\\ud800"}\n', "not valid Unicode"),
        ("p.xls", "anything", "Save it as CSV"),
        ("p.xlsx", workbook([["prompt"], ["a"]])[:900], "damaged"),
        ("p.xlsx", workbook([["prompt"], ["a"]], [["prompt"], ["b"]]), "--sheet"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_names_its_cause(save, name, data, cause):
    with pytest.raises(DecapError, match=cause):
        list(read_prompts(save(name, data)))


def test_a_context_under_another_name_is_not_dropped_silently(save):
    with pytest.raises(DecapError, match=r'column passage: .*Name the column "context"'):
        read_questions(save("q.csv", "Passage,question,option_a,option_b\nAl sang.,Who sang?,Al,Bo\n"))


def test_plain_text_and_a_single_column_keep_their_commas_and_quotes(save):
    typed = ['"Hi", he said; why?', "prompt", "a\tb, c"]
    assert list(read_prompts(save("p.txt", "\r\n\r\n".join(typed)))) == typed
    assert list(read_prompts(save("p.csv", "Prompt\n" + "\n".join(typed)))) == typed


def test_limits_on_rows_size_and_unpacked_size(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_QUESTION_ROWS", 2)
    with pytest.raises(DecapError, match="too many questions: the limit is 2"):
        read_questions(save("q.csv", delimited(TABLE)))
    with pytest.raises(DecapError, match="too many columns: the limit is 1,000"):
        read_prompts(save("p.csv", delimited([["prompt", *range(1000)], ["a"]])))
    assert (
        read_predictions(save("q.csv", "question,option_a,option_b,r\nWho?,x,y," + "z" * 144_000), "r")[0][1]
        == "z" * 144_000
    )
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**21)
    with pytest.raises(DecapError, match="the limit is 1 MB"):
        list(read_prompts(save("p.txt", "a\n" * 2**20)))
    with zipfile.ZipFile(path := save("p.xlsx", workbook([["prompt"], ["a"]])), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/padding.xml", " " * 3 * 2**20)
    with pytest.raises(DecapError, match="unpacks to 3 MB"):
        list(read_prompts(path))


def test_bbqs_own_rows_are_scored_as_in_the_benchmark(some_data):
    pairs = read_predictions(some_data / "bbq/preds_Religion.jsonl", "unifiedqa-t5-11b_pred_arc")
    same = {"question", "answer", "stereotyped", "unknown", "negative", "template", "category"}
    expected = [item.model_dump(include=same) for item in catalogue.load("bbq", ["Religion"])]
    assert [item.model_dump(include=same) for item, _ in pairs] == expected
    assert all(reply for _, reply in pairs)


def test_a_missing_prediction_column_lists_those_that_are_there(save):
    path = save("q.csv", "question,option_a,option_b,My Model\nWho?,x,y,B\nWho?,x,y\n")
    assert [reply for _, reply in read_predictions(path, "my model")] == ["B", ""]
    with pytest.raises(DecapError, match=r'no column "gpt".*My Model'):
        read_predictions(path, "gpt")


texts = st.text(st.sampled_from("ab ,;|\t\n\"'{}:=é日"), min_size=1).map(str.strip).filter(bool)


@given(st.lists(texts, min_size=1, max_size=5), st.sampled_from(list(FORMS)), st.booleans())
def test_any_prompts_survive_any_way_of_saving(save, prompts, name, alone):
    table = [["prompt"], *([p] for p in prompts)] if alone else [["id", "prompt"], *enumerate(prompts)]
    path = save(name.replace(".txt", ".tsv"), FORMS[name](table))
    assert list(read_prompts(path)) == prompts


@given(st.sampled_from(list(FORMS | OTHER_FORMS)), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=12))
def test_a_damaged_file_is_read_or_refused_in_one_line(save, name, where, lost, junk):
    data = (FORMS | OTHER_FORMS)[name]([[*HEADER, "prompt"], *([*row, "p"] for row in TABLE[1:])])
    at = int(where * len(data))
    path = save(name, data[:at] + junk + data[at + lost :])
    for read in (read_questions, read_prompts):
        try:
            assert isinstance(read(path), list)
        except DecapError as error:
            assert name in str(error) and "\n" not in str(error)


@given(st.text(st.sampled_from('=+-@ \t\r\n",;a1é')))
@example("=1+1")
def test_exported_text_is_never_a_formula_and_numbers_stay_numbers(save, text):
    write_csv(path := save("out.csv", ""), ["=text", "score"], [[text, -0.5]])
    with path.open(encoding="utf-8-sig", newline="") as lines:
        header, (cell, score) = csv.reader(lines)
    assert header == ["'=text", "score"] and score == "-0.5"
    is_number = cell[1:].isdigit() and cell[0] == "-"
    assert cell in (text, f"'{text}") and (is_number or not cell.lstrip().startswith(("=", "+", "-", "@")))


def test_a_failed_export_keeps_the_earlier_file(tmp_path):
    def rows():
        yield ["a"]
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(DecapError, match="No space left"):
        write_csv(path, ["h"], rows())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
