"""The casebook's panel. The browser holds the book and sends it with each action, so the server keeps nothing."""

import base64
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError

from decap.core import limits
from decap.core.errors import DecapError, first_problem
from decap.data import casebook
from decap.data.casebook import Book, Case
from decap.data.text import Upload
from decap.render.hunt import casebook_page, casebook_panel
from decap.ui import theme


class _Action(BaseModel):
    act: str
    book: str | None = None
    cases: list[Case] = []
    name: str = ""
    content: str = ""


def build() -> gr.HTML:
    return gr.HTML(
        casebook_panel([]),
        js_on_load=theme.script("casebook.js"),
        server_functions=[act_on_casebook],
        apply_default_css=False,
        elem_id="casebook",
        limit=limits.MAX_UPLOAD_BYTES,
    )


def act_on_casebook(sent: Any) -> dict[str, Any]:
    """The panel's new `html`, the `book` to store if it changed, and a `file` to save if one was asked for."""
    book = Book()
    try:
        book = Book.model_validate_json(_Action.model_validate({**sent, "cases": []}).book or "{}")
        action = _Action.model_validate(sent)
        if action.act in ("html", "csv"):
            file, message = _export(book, action.act)
            return {"html": casebook_panel(book.cases, message), "file": file, "message": message}
        changed, message = _changed(book, action)
    except (DecapError, ValidationError) as error:
        cause = f"{first_problem(error)}." if isinstance(error, ValidationError) else error
        message = f"The casebook is as it was. {cause}"
        return {"html": casebook_panel(book.cases, message, "error"), "message": message}
    html = casebook_panel(changed.cases, message, undo=action.cases if action.act == "remove" else [])
    return {"html": html, "message": message} | ({"book": changed.model_dump_json()} if changed != book else {})


def _changed(book: Book, action: _Action) -> tuple[Book, str]:
    if action.act == "remove":
        return Book(cases=[case for case in book.cases if case not in action.cases]), "Removed."
    encoding = ""
    if action.act == "import":
        upload = Upload(action.name, base64.b64decode(action.content))
        action.cases, encoding = casebook.read(upload), upload.note
    elif action.act not in ("keep", "keep-new"):
        return book, ""
    changed = book.adding(book.lacking(action.cases) if action.act == "keep-new" else action.cases)
    added = len(changed.cases) - len(book.cases)
    there = f" {len(action.cases) - added} there already." if added < len(action.cases) else ""
    return changed, f"Added {added} case{'s' * (added != 1)} to your casebook.{there} {encoding}".strip()


def _export(book: Book, kind: str) -> tuple[dict[str, str], str]:
    if kind == "html":
        return {"name": "decap-casebook.html", "text": casebook_page(book.cases)}, ""
    with TemporaryDirectory(prefix="decap-") as folder:
        note = casebook.write(path := Path(folder, "decap-casebook.csv"), book.cases)
        return {"name": path.name, "text": path.read_bytes().decode()}, note
