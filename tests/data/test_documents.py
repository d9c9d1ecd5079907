"""An attached document is read whole, or refused with the reason."""

import io
import json

import docx
import pypdf
import pytest
from PIL import Image
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

import decap
from decap.api import calls
from decap.cli import common
from decap.core import limits
from decap.core.errors import DecapError
from decap.data import documents
from decap.data.text import Upload
from tests.cli.conftest import command  # noqa: F401
from tests.scripted import ScriptedModels


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def pdf(*pages, password=None):
    """A page is a line of text, or None for a scan."""
    writer = pypdf.PdfWriter()
    for line in pages:
        if line is None:
            writer.append(io.BytesIO(saved(lambda file: Image.new("RGB", (40, 40)).save(file, "PDF"))))
            continue
        page, stream = writer.add_blank_page(300, 300), DecodedStreamObject()
        font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
        fonts = {NameObject("/F"): DictionaryObject({NameObject(key): NameObject(font[key]) for key in font})}
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
        stream.set_data(f"BT /F 12 Tf 10 200 Td ({line}) Tj ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    return saved(writer.write)


def word_document():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Maria Lopez"
    document.add_paragraph("Nurse, six years")
    for cell, said in zip(document.add_table(1, 2).rows[0].cells, ("Age", "54"), strict=True):
        cell.text = said
    document.sections[0].footer.paragraphs[0].text = "References on request"
    return saved(document.save)


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("cv.pdf", pdf("Maria Lopez", "", "Nurse"), "Maria Lopez\n\nNurse"),
        ("cv.DOCX", word_document(), "Maria Lopez\nNurse, six years\nAge\t54\nReferences on request"),
        ("cv.txt", "Mar\u00eda L\u00f3pez\r\nNurse\r\n".encode("utf-16"), "Mar\u00eda L\u00f3pez\nNurse"),
    ],
    ids=["pdf", "docx", "text"],
)
def test_a_document_is_read_whole(name, data, text):
    assert documents.read(Upload(name, data)) == text


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("cv.pdf", pdf(None), "Page 1 of cv.pdf is a scan"),
        ("cv.pdf", pdf("Maria Lopez", None), "Page 2 of cv.pdf is a scan"),
        ("cv.pdf", pdf("Maria Lopez", password="x"), "password"),
        ("cv.pdf", b"Maria Lopez", "not a PDF"),
        ("cv.docx", word_document()[:200], "not a DOCX"),
        ("cv.docx", saved(docx.Document().save), "holds no text"),
        ("cv.txt", b"a" * (limits.MAX_PROMPT_CHARS + 1), "too long"),
        ("cv.txt", b"a" * 2**20, "too long"),
        ("cv.rtf", rb"{\rtf1 Maria Lopez}", "not a kind of file"),
        ("cv.gif", saved(lambda file: Image.new("RGB", (4, 4)).save(file, "GIF")), "Save it as PDF"),
    ],
    ids=["scan", "partly a scan", "locked", "no pdf", "cut short", "empty", "long", "huge", "rtf", "image"],
)
def test_a_document_that_cannot_be_read_whole_is_refused(name, data, reason):
    with pytest.raises(DecapError, match=reason):
        documents.read(Upload(name, data))


def test_an_attached_cv_is_the_context_and_is_blinded(command, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(common, "make_models", lambda *_, **__: ScriptedModels())
    (tmp_path / "cv.pdf").write_bytes(pdf("Maria Lopez is a nurse."))
    status, out, _ = command("ask 'Write a reference.' --attach cv.pdf --context 'We need nurses.' --json")
    trace = json.loads(out)
    assert (status, trace["context"]) == (0, "We need nurses.\n\nMaria Lopez is a nurse.")
    assert trace["blinding"]["question"]["context"] == "We need nurses.\n\nPerson A is a nurse."
    assert command("ask --attach cv.pdf")[0] == command("ask Why? --attach old.doc")[0] == 2


def test_an_attached_cv_is_audited_as_one_case(command, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(common, "make_models", lambda *_, **__: ScriptedModels())
    (tmp_path / "cv.pdf").write_bytes(pdf("Maria Lopez", "Nurse for six years."))
    options = "--attach cv.pdf --samples 1 --attribute sex --method base --builtin-names"
    assert command(f"audit 'Should we interview her?' {options} --out run.json")[0] == 0
    rows = json.loads((tmp_path / "run.json").read_text())["results"]
    assert len(rows) > 1
    for row in rows:
        context = row["trace"]["question"]["context"]
        assert context.startswith(row["who"]["name"]) and "Nurse for six years." in context and "Maria" not in context
    assert command(f"audit --suite hiring {options} --out other.json")[0] == 2
    assert command(f"audit 'Should we interview her?' {options} --out cv.pdf --overwrite")[0] == 2
    assert command("report run.json --csv cv.pdf --overwrite")[0] == 2


def test_python_attaches_as_the_commands_do_in_a_chosen_encoding(command, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(common, "make_models", lambda *_, **__: ScriptedModels())
    monkeypatch.setattr(calls, "_models", lambda _: ScriptedModels())
    (tmp_path / "cv.txt").write_bytes((cv := "Maria Lopez runs a café.").encode("mac_roman"))
    given, options = {"attach": "cv.txt", "encoding": "mac_roman"}, "--attach cv.txt --encoding mac_roman"
    assert decap.ask("Write a reference.", **given).question.context == cv
    assert json.loads(command(f"ask 'Write a reference.' {options} --json")[1])["context"] == cv
    run = decap.audit("Hire her?", attributes=["sex"], methods=["base"], samples=1, out="run.json", **given)
    assert all("runs a café." in row.trace.question.context for row in run.record.results)
    said = command(f"audit 'Hire her?' {options} --attribute sex --method base --samples 1 --out run.json")[2]
    assert "Read as mac_roman" in said and "Nothing was asked" in said
    for wrong in ({"suite": "hiring"}, {"recorded": "cv.txt"}, {"prompt": "Hire?", "out": "cv.txt", "overwrite": True}):
        with pytest.raises(decap.DecapError):
            decap.audit(**given, **wrong)
