"""A user's file as bytes, and as numbered lines."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from decap.core import limits
from decap.core.errors import DecapError, printable

KINDS = "Save it as CSV, TSV, JSON Lines or xlsx."
MAX_LINES = 2**20  # As many rows as a spreadsheet has.

_OTHER_SUFFIXES = (".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".parquet", ".zip", ".gz")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        """Without the empty rows that a spreadsheet may leave at the end."""
        try:
            text = self.data.decode(self.encoding or json.detect_encoding(self.data))  # UTF-8, 16 or 32
        except LookupError:
            raise DecapError(f'Unknown encoding "{printable(str(self.encoding))}": try cp1252, say.') from None
        except UnicodeError:
            raise DecapError(
                f"{self.name} is not text in the encoding {self.encoding or 'UTF-8'}. Save it as UTF-8 (in Excel, "
                '"CSV UTF-8"), or name its encoding, such as --encoding cp1252 for Western European Windows.'
            ) from None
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
            line = found[0].lstrip("\ufeff")  # Joined files have a byte-order mark each.
            if (number == 1 or fenced) and re.fullmatch(r"```\w*\s*", line):  # Copied from a chat or a README.
                fenced, line = True, "\n"
            yield number, line


def load(path: str | Path, encoding: str | None = None) -> Upload:
    """The file at `path`, or standard input for "-"."""
    if str(path) == "-":
        _check_size("standard input", len(data := sys.stdin.buffer.read(limits.MAX_FILE_BYTES + 1)))
        return Upload("standard input", data, encoding)
    path = Path(path)
    if not path.exists() or path.is_dir():
        raise DecapError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise DecapError(f"{path.name} is not a kind of file that can be read. {KINDS}")
    try:
        _check_size(path.name, path.stat().st_size)
        with path.open("rb") as file:
            _check_size(path.name, len(data := file.read(limits.MAX_FILE_BYTES + 1)))  # A pipe states no size.
        return Upload(printable(path.name), data, encoding)
    except OSError as error:
        raise DecapError(f"Cannot read {path.name}: {error.strerror}.") from None


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip().strip("\ufeff\u200b").strip()


def _check_size(name: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise DecapError(f"{name} is too large: the limit is {limits.MAX_FILE_BYTES >> 20} MB. Split the file.")
