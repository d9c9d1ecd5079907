"""Every upload names a guessed code page, quotes a line, and can be read again in another."""

import base64

import gradio as gr

from decap.data.casebook import Book
from decap.evaluation.explore.view import Runs
from decap.serving import setup
from decap.ui.evaluation.opening import Opener
from decap.ui.playground.attachment import read_attachment
from decap.ui.playground.casebook import act_on_casebook
from decap.ui.playground.form import Form

LINE = "Zoé a préparé le café à côté de la fenêtre"


def sent(name, text):
    return {"name": name, "content": base64.b64encode(text.encode("mac_roman")).decode()}


def test_another_encoding_replaces_the_cases_that_an_import_added_and_no_others():
    book = act_on_casebook({"act": "keep", "cases": [{"question": "Why?", "read_as": "open"}]})["book"]
    file = sent("cases.csv", f"question,casebook_format\nWhy?,1\n{LINE},1\n") | {"act": "import"}
    guessed = act_on_casebook(file | {"book": book})
    assert "so line 3 has" in guessed["message"] and LINE not in guessed["message"] and " selected>" in guessed["html"]
    again = file | {"book": guessed["book"], "cases": guessed["added"]}
    refused = act_on_casebook(again | {"encoding": "UTF-8"})
    assert not {"book", "added"} & set(refused) and '"UTF-8" selected' in refused["html"]
    chosen = act_on_casebook(again | {"encoding": "MacRoman"})
    assert [case.question for case in Book.model_validate_json(chosen["book"]).cases] == ["Why?", LINE]
    assert LINE in chosen["message"] and '"MacRoman" selected' in chosen["html"]


def test_an_attachment_is_read_again_and_its_misreading_is_not_kept(scripted_models):
    guessed, refused, chosen = (
        read_attachment(sent("cv.txt", LINE) | {"encoding": name}) for name in (None, "UTF-8", "MacRoman")
    )
    assert f"Read as {guessed['encoding']}" in guessed["message"] and guessed["text"] != LINE == chosen["text"]
    assert refused["encoding"] == "UTF-8" and "Choose another encoding" in refused["message"]
    assert "encoding" not in read_attachment(sent("cv.txt", "Plain"))
    setup(scripted_models)
    with gr.Blocks():
        form = Form(scripted_models.profile)
    values = {box: box.value for box in form.inputs} | {form.context: guessed["text"]}
    updates = form.attached(values, **chosen, before=guessed["text"])
    assert '"MacRoman" selected' in updates[form.problem] and not updates[form.parcel]["memory"]["earlier"]


def test_recorded_decisions_are_read_again(tmp_path):
    with gr.Blocks():
        opener, runs = Opener(gr.State(), gr.State()), Runs()
    (path := tmp_path / "log.csv").write_bytes(f"sex,outcome,name\nf,yes,{LINE}\nm,no,Bo\n".encode("mac_roman"))
    guessed = opener._audited(runs, {"path": str(path)})
    assert "so line 2 has" in guessed[opener.notice] and guessed[opener.layout.encoding].visible
    chosen = opener._laid_out(runs, guessed[opener.answers], "MacRoman", None, None, None)
    assert chosen[opener.view].record.results[0].who.name == LINE
