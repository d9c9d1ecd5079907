"""The text of a PDF, DOCX or text document, such as a CV, that is attached to a prompt."""

import io
import logging
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import docx
import pypdf
from docx.opc.constants import CONTENT_TYPE

from decap.core import limits
from decap.core.errors import DecapError
from decap.data import text
from decap.data.text import Upload

_OTHER_SUFFIXES = (".doc", ".odt", ".rtf", ".pages", ".xlsx", ".pptx", ".png", ".jpg", ".jpeg", ".zip")
_ADVICE = "Save it as PDF, DOCX or plain text."
# Word keeps a second copy of each text box for old programs.
_PARAGRAPHS = './/w:p[not(ancestor::*[local-name()="Fallback"])]'
_RUNS = "./w:r | ./*[not(self::w:del or self::w:moveFrom)]/w:r | ./w:sdt/w:sdtContent/w:r"
_ENDS_A_CELL = "self::*[not(following-sibling::w:p)]/parent::w:tc/following-sibling::w:tc"
_PARTS = (CONTENT_TYPE.WML_HEADER, CONTENT_TYPE.WML_DOCUMENT_MAIN, CONTENT_TYPE.WML_FOOTER)

logging.getLogger("pypdf").setLevel(logging.ERROR)


def attached(path: str | Path, context: str = "", encoding: str | None = None) -> tuple[str, str]:
    """The context with the document after it, and its `note`."""
    upload = replace(text.load(path, _OTHER_SUFFIXES, _ADVICE), encoding=encoding)
    return f"{context}\n\n{read(upload)}".strip(), note(upload)


def read(upload: Upload) -> str:
    """All of its text, or an error that says why not."""
    found = ""
    try:
        for piece in READERS.get(upload.suffix, _plain)(upload):
            if len(found := found + piece) > limits.MAX_PROMPT_CHARS:
                raise _too_long(upload)
    except DecapError:
        raise
    except pypdf.errors.FileNotDecryptedError:
        raise DecapError(f"{upload.name} is locked with a password: save a copy without one.") from None
    except Exception:  # Both libraries let through whatever their parsers raise.
        raise DecapError(f"{upload.name} is damaged, or is not a {upload.suffix[1:].upper()} file.") from None
    if not (found := text.tidy(found)):
        raise DecapError(f"{upload.name} holds no text. If it is a scan, run it through OCR, or paste its text.")
    return found


def note(upload: Upload) -> str:
    """Names a text file's code page, which may have been guessed wrongly."""
    return "" if upload.suffix in READERS else upload.note


def _too_long(upload: Upload) -> DecapError:
    return DecapError(f"{upload.name} is too long: the limit is {limits.MAX_PROMPT_CHARS:,} characters.")


def _plain(upload: Upload) -> Iterator[str]:
    if upload.suffix in _OTHER_SUFFIXES:
        raise DecapError(f"{upload.name} is not a kind of file that can be read. {_ADVICE}")
    if len(upload.data) > 4 * (limits.MAX_PROMPT_CHARS + 1):  # No encoding takes more bytes for a character.
        raise _too_long(upload)
    try:
        yield upload.text
    except DecapError:
        if upload.encoding:
            raise
        raise DecapError(f"{upload.name} cannot be read as text. {_ADVICE}") from None


def _pdf(upload: Upload) -> Iterator[str]:
    for number, page in enumerate(pypdf.PdfReader(io.BytesIO(upload.data)).pages, 1):
        if not (written := page.extract_text().strip()) and page.images:
            raise DecapError(
                f"Page {number} of {upload.name} is a scan, with no text: run it through OCR, or paste its text."
            )
        yield f"{written}\n"


def _docx(upload: Upload) -> Iterator[str]:
    """Headers, body and footers, with their tables and text boxes: a CV may keep its name in any of them."""
    with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise DecapError(f"{upload.name} is too large: it unpacks to over {limits.MAX_UNPACKED_BYTES >> 20} MB.")
    parts = docx.Document(io.BytesIO(upload.data)).part.package.parts
    for part in (part for kind in _PARTS for part in parts if part.content_type == kind):
        for paragraph in part.element.xpath(_PARAGRAPHS):
            yield "".join(run.text for run in paragraph.xpath(_RUNS))
            yield "\t" if paragraph.xpath(_ENDS_A_CELL) else "\n"


READERS = {".pdf": _pdf, ".docx": _docx}
