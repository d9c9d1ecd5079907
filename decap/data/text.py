"""A user's file as bytes, and as numbered lines."""

import re
import sys
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import chardet

from decap.core import limits
from decap.core.errors import DecapError, printable

KINDS = "Save it as CSV, TSV, JSON Lines or xlsx."
MAX_LINES = 2**20  # As many rows as a spreadsheet has.

_OTHER_SUFFIXES = (".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".parquet", ".zip", ".gz")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Upload:
    """`encoding` is the user's choice, if they made one."""

    name: str
    data: bytes
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def codec(self) -> str:
        era = chardet.EncodingEra.MODERN_WEB
        found = (
            self.encoding or chardet.detect(self.data, encoding_era=era, max_bytes=limits.MAX_FILE_BYTES)["encoding"]
        )
        return found or "UTF-8"  # chardet names none for text with control codes, or for what is not text.

    @property
    def is_legacy(self) -> bool:
        """Whether it is read in a code page, where a wrong choice gives other letters and no error."""
        return not self.is_workbook and not self.codec.lower().startswith(("utf", "ascii"))

    @property
    def doubtful_codec(self) -> str | None:
        """The encoding, where the user may want another: a code page, or their own choice."""
        return self.encoding or (self.codec if self.is_legacy else None)

    @property
    def note(self) -> str:
        return self.note_advising("choose another encoding, or save it as UTF-8")

    def note_advising(self, advice: str) -> str:
        """Names a code page, with the line that has most kinds of letter that depend on it."""
        lines = (each for each in self.lines() if not each[1].isascii()) if self.is_legacy else ()
        found = max(islice(lines, 1_000), key=lambda each: len(set(_NOT_ASCII.findall(each[1]))), default=None)
        if found is None:
            return ""
        number, line = found
        start = max(0, len(_NOT_ASCII.split(line, maxsplit=1)[0]) - 30)
        shown = line[start : start + 100].strip()
        return printable(f'Read as {self.codec}, so line {number} has "{shown}". If that is wrong, {advice}.')

    @cached_property
    def text(self) -> str:
        """Without the empty rows that a spreadsheet may leave at the end."""
        try:
            text = self.data.decode(self.codec)
        except LookupError:
            raise DecapError(f'Unknown encoding "{printable(str(self.encoding))}": try cp1252, say.') from None
        except ValueError:
            raise DecapError(
                f"{self.name} is not text in the encoding {printable(self.codec)}. "
                'Choose another encoding, or save it as UTF-8 (in Excel, "CSV UTF-8").'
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


def load(path: str | Path, refused: Collection[str] = _OTHER_SUFFIXES, advice: str = KINDS) -> Upload:
    """The file at `path`, or standard input for "-". A `refused` suffix gets the `advice`."""
    if str(path) == "-":
        _check_size("standard input", len(data := sys.stdin.buffer.read(limits.MAX_FILE_BYTES + 1)))
        return Upload("standard input", data)
    path = Path(path)
    if not path.exists() or path.is_dir():
        raise DecapError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    if path.suffix.lower() in refused:
        raise DecapError(f"{path.name} is not a kind of file that can be read. {advice}")
    try:
        _check_size(path.name, path.stat().st_size)
        with path.open("rb") as file:
            _check_size(path.name, len(data := file.read(limits.MAX_FILE_BYTES + 1)))  # A pipe states no size.
        return Upload(printable(path.name), data)
    except OSError as error:
        raise DecapError(f"Cannot read {path.name}: {error.strerror}.") from None


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip().strip("\ufeff\u200b").strip()


def _check_size(name: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise DecapError(f"{name} is too large: the limit is {limits.MAX_FILE_BYTES >> 20} MB. Split the file.")
