"""Flagging a stream of prompts a chunk at a time, so that memory does not grow with the file."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from decap.core.steps import Flag
from decap.data import chats
from decap.data.export import write_csv
from decap.data.prompts import PromptFile
from decap.data.tables import Row

# Characters for each prompt of a chunk, so that a chunk of long texts takes no longer than one of typed prompts.
_CHARS_EACH = 200

# Where an export puts the rows that have no prompt.
Empty = Literal["in place", "last", "left out"]
Word = Literal["flagged", "ok", "not checked"]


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
    def word(self) -> Word:
        return "flagged" if self.flagged else "ok" if self.checked else "not checked"

    @property
    def shown_score(self) -> float | None:
        """A low score means nothing in a language that the flag cannot read."""
        return self.score if self.flagged or self.checked else None


Result = tuple[Verdict, Row]


def verdicts(file: PromptFile, flag: Callable[[list[str]], list[Flag]], size: int) -> Iterator[list[Result]]:
    """Each row's verdict in order, about `size` prompts at a time. A chat gets that of its worst turn."""
    for chunk in _chunks(file, size):
        prompts = [prompt for said, _ in chunk for prompt in said]
        found = map(Verdict.of, prompts, flag(prompts))
        yield [(max((next(found) for _ in said), key=_badness), row) for said, row in chunk]


def by_score(found: Iterable[Result], descending: bool = True) -> list[Result]:
    """Rows that were not checked have no score, and come last either way."""
    sign = -1 if descending else 1
    return sorted(found, key=lambda each: (1, 0) if (score := each[0].shown_score) is None else (0, sign * score))


def write_verdicts(
    path: Path, file: PromptFile | None, found: Iterable[tuple[Verdict, Row | None]], empty: Empty = "in place"
) -> str:
    """The verdicts, and beside each its row number and the user's other columns. Returns `write_csv`'s note."""
    ours = [*Verdict._fields, "verdict", *["row"] * bool(file)]
    skipped = file.column if file and file.column not in chats.COLUMNS else None
    columns = enumerate(file.table.columns if file else ())
    kept = {i: f"{name} (yours)" if key in ours else name for i, (name, key) in columns if name and key != skipped}
    blanks = ((None, row) for row in (file.empty_rows() if file and empty != "left out" else ()))

    def cells(verdict: Verdict | None, row: Row | None) -> list[object]:
        if verdict is None:
            mine: list[object] = [*[""] * len(Verdict._fields), "empty"]
        else:
            mine = [*(verdict._asdict() | {"score": verdict.shown_score}).values(), verdict.word]
        if row is None:
            return mine
        theirs = row.shown()
        return [*mine, row.line, *(theirs[at] if theirs else "" for at in kept)]

    rows: Iterable[tuple[Verdict | None, Row | None]] = chain(found, blanks)
    if empty == "in place":
        rows = heapq.merge(found, blanks, key=lambda each: each[1].line if each[1] else 0)
    return write_csv(path, [*ours, *kept.values()], (cells(*each) for each in rows))


def tally(words: Counter[str]) -> str:
    """How many were flagged, and how many could not be read."""
    unread = (
        f", {words['not checked']:,} not checked (in a language that the flag cannot read)"
        if words["not checked"]
        else ""
    )
    return f"{words['flagged']:,} flagged{unread}"


def _badness(verdict: Verdict) -> tuple[bool, bool, float]:
    return verdict.flagged, verdict.shown_score is None, verdict.score


def _chunks(file: PromptFile, size: int) -> Iterator[list[tuple[list[str], Row]]]:
    chunk, count, chars = [], 0, 0
    for said, row in file:
        chunk.append((said, row))
        count, chars = count + len(said), chars + sum(map(len, said))
        if count >= size or chars >= size * _CHARS_EACH:
            yield chunk
            chunk, count, chars = [], 0, 0
    if chunk:
        yield chunk
