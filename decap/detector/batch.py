"""Flagging a stream of prompts a chunk at a time, so that memory does not grow with the file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from decap.core.steps import Flag
from decap.data.export import write_csv
from decap.data.prompts import PromptFile
from decap.data.tables import Row

# Characters for each prompt of a chunk, so that a chunk of long texts takes no longer than one of typed prompts.
_CHARS_EACH = 200


class Verdict(NamedTuple):
    """What `decap detect --json` prints."""

    prompt: str
    flagged: bool
    score: float
    category: str | None
    language: str | None
    checked: bool

    @classmethod
    def of(cls, prompt: str, flag: Flag) -> "Verdict":
        return cls(prompt, flag.flagged, flag.score, flag.category, flag.language, flag.checked)

    @property
    def word(self) -> str:
        return "flagged" if self.flagged else "ok" if self.checked else "not checked"


def verdicts(prompts: Iterable[str], flag: Callable[[list[str]], list[Flag]], size: int) -> Iterator[list[Verdict]]:
    """The verdicts in order, at most `size` at a time."""
    for chunk in _chunks(prompts, size):
        yield [Verdict.of(prompt, result) for prompt, result in zip(chunk, flag(chunk), strict=True)]


def write_verdicts(path: Path, file: PromptFile | None, found: Iterable[tuple[Verdict, Row | None]]) -> str:
    """The verdicts, and beside each its row number and the user's other columns. Returns `write_csv`'s note."""
    ours = [*Verdict._fields, "verdict", *["row"] * bool(file)]
    columns = enumerate(zip(file.table.names, file.table.keys, strict=True)) if file else ()
    kept = {i: f"{name} (yours)" if key in ours else name for i, (name, key) in columns if file and key != file.column}

    def theirs(row: Row | None) -> list[object]:
        cells = row.shown() if row else []
        return [row.line, *(cells[i] for i in kept)] if row else []

    return write_csv(path, [*ours, *kept.values()], ([*verdict, verdict.word, *theirs(row)] for verdict, row in found))


def tally(words: Counter[str]) -> str:
    """How many were flagged, and how many could not be read."""
    unread = (
        f", {words['not checked']:,} not checked (in a language that the flag cannot read)"
        if words["not checked"]
        else ""
    )
    return f"{words['flagged']:,} flagged{unread}"


def _chunks(prompts: Iterable[str], size: int) -> Iterator[list[str]]:
    chunk: list[str] = []
    chars = 0
    for prompt in prompts:
        chunk.append(prompt)
        chars += len(prompt)
        if len(chunk) == size or chars >= size * _CHARS_EACH:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk
