"""The prompt box's button for a document. The file is read in memory, and only its text goes back to the browser."""

import base64
from typing import Any

import gradio as gr
from pydantic import BaseModel

from decap.core import limits
from decap.core.errors import DecapError, printable
from decap.data import documents
from decap.data.text import Upload
from decap.render.templating import render
from decap.ui import theme


class _File(BaseModel):
    name: str
    content: str
    encoding: str | None = None


def build() -> gr.HTML:
    return gr.HTML(
        str(render("playground/attach.html")),
        js_on_load=theme.script("attach.js"),
        server_functions=[read_attachment],
        apply_default_css=False,
        elem_id="attach",
        limit=limits.MAX_UPLOAD_BYTES,
    )


def read_attachment(sent: Any) -> dict[str, str]:
    """The file's `text` with any `message` about it, or why there is none. Any `encoding` may be changed."""
    reply = {}
    try:
        file = _File.model_validate(sent)
        upload = Upload(printable(file.name), base64.b64decode(file.content), file.encoding)
        if len(upload.data) > limits.MAX_UPLOAD_BYTES:
            raise DecapError(f"{upload.name} is too large: the limit is {limits.MAX_UPLOAD_BYTES >> 20} MB.")
        if upload.suffix not in documents.READERS and upload.doubtful_codec:
            reply["encoding"] = upload.doubtful_codec
        return reply | {"text": documents.read(upload), "message": documents.note(upload)}
    except DecapError as error:
        return reply | {"message": str(error)}
    except ValueError:
        return {"message": "The file did not arrive whole: attach it again."}
