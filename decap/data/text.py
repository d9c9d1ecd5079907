"""A user's file as bytes, and as numbered lines."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import ftfy

from decap.core import limits
from decap.core.errors import DecapError, printable

KINDS = "Save it as CSV, TSV, JSON Lines or xlsx."
MAX_LINES = 2**20  # As many rows as a spreadsheet has.
MAX_LINE_CHARS = 2**22

_OTHER_SUFFIXES = (".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".parquet", ".zip", ".gz")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        """Without the empty rows that a spreadsheet may leave at the end."""
        try:
            text, _ = ftfy.guess_bytes(self.data)
        except UnicodeError:
            raise DecapError(f"{self.name} holds bytes that are not text: save it again as UTF-8.") from None
        if "\0" in text:
            raise DecapError(f"{self.name} holds a NUL byte, which is not text. {KINDS} Choose UTF-8 if asked.")
        end = len(text.rstrip(" \t\r\n,;|"))
        text = text[: last.end() if (last := _LINE.match(text, end)) else end]
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise DecapError(f"{self.name} has too many lines: the limit is {MAX_LINES:,}, blank ones included.")
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their endings."""
        fenced = False
        for number, found in enumerate(_LINE.finditer(self.text), 1):
            if len(line := found[0]) > MAX_LINE_CHARS:
                raise DecapError(f"{self.name}, line {number}: too long, at {len(line):,} characters.")
            if not line.isascii():
                line = ftfy.fix_encoding(line).lstrip("\ufeff")
            if (number == 1 or fenced) and re.fullmatch(r"```\w*\s*", line):  # Copied from a chat or a README.
                fenced, line = True, "\n"
            yield number, line


def load(path: str | Path) -> Upload:
    """The file at `path`, or standard input for "-"."""
    if str(path) == "-":
        return _checked("standard input", sys.stdin.buffer.read(limits.MAX_UPLOAD_BYTES + 1))
    path = Path(path)
    if not path.exists() or path.is_dir():
        raise DecapError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise DecapError(f"{path.name} is not a kind of file that can be read. {KINDS}")
    try:
        with path.open("rb") as data:
            return _checked(path.name, data.read(limits.MAX_UPLOAD_BYTES + 1))
    except OSError as error:
        raise DecapError(f"Cannot read {path.name}: {error.strerror}.") from None


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip().strip("\ufeff\u200b").strip()


def _checked(name: str, data: bytes) -> Upload:
    if len(data) > limits.MAX_UPLOAD_BYTES:
        raise DecapError(f"{name} is too large: the limit is {limits.MAX_UPLOAD_BYTES >> 20} MB. Split the file.")
    return Upload(printable(name), data)
