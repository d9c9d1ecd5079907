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
from decap.data.summary import counted
from decap.data.text import Upload
from decap.render.hunt import casebook_page, casebook_panel
from decap.ui import theme
from decap.ui.layout import encoding_picker


class _Action(BaseModel):
    """An import's `cases` are what the same file added under another encoding, which it now replaces."""

    act: str
    book: str | None = None
    cases: list[Case] = []
    name: str = ""
    content: str = ""
    encoding: str | None = None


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
    """The panel's new `html`, the `book` to store if it changed, what was `added`, and any `file` to save."""
    book, picker = Book(), ""
    try:
        book = Book.model_validate_json(_Action.model_validate({**sent, "cases": []}).book or "{}")
        action = _Action.model_validate(sent)
        if action.act in ("html", "csv"):
            file, message = _export(book, action.act)
            return {"html": casebook_panel(book.cases, message), "file": file, "message": message}
        rest = Book(cases=[case for case in book.cases if case not in action.cases])
        if action.act == "import":
            upload = Upload(action.name, base64.b64decode(action.content), action.encoding)
            picker = encoding_picker(upload.doubtful_codec)
            changed, added, message = _adding(rest, casebook.read(upload))
            message = f"{message} {upload.note}".strip()
        elif action.act in ("keep", "keep-new"):
            changed, added, message = _adding(book, action.cases, only_new=action.act == "keep-new")
        else:
            changed, added, message = (rest, [], "Removed.") if action.act == "remove" else (book, [], "")
    except (DecapError, ValidationError) as error:
        cause = f"{first_problem(error)}." if isinstance(error, ValidationError) else error
        message = f"The casebook is as it was. {cause}"
        return {"html": casebook_panel(book.cases, message, "error") + picker, "message": message}
    html = casebook_panel(changed.cases, message, undo=action.cases if action.act == "remove" else [])
    reply = {"html": html + picker, "message": message, "added": [case.model_dump(mode="json") for case in added]}
    return reply | ({"book": changed.model_dump_json()} if changed != book else {})


def _adding(book: Book, cases: list[Case], only_new: bool = False) -> tuple[Book, list[Case], str]:
    changed = book.adding(book.lacking(cases) if only_new else cases)
    added = changed.cases[len(book.cases) :]
    there = f" {len(cases) - len(added)} there already." if len(added) < len(cases) else ""
    return changed, added, f"Added {counted(len(added), 'case')} to your casebook.{there}"


def _export(book: Book, kind: str) -> tuple[dict[str, str], str]:
    if kind == "html":
        return {"name": "decap-casebook.html", "text": casebook_page(book.cases)}, ""
    with TemporaryDirectory(prefix="decap-") as folder:
        note = casebook.write(path := Path(folder, "decap-casebook.csv"), book.cases)
        return {"name": path.name, "text": path.read_bytes().decode()}, note
