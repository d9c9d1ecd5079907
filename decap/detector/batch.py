"""Flagging a stream of prompts a chunk at a time, so that memory does not grow with the file."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from decap.core.steps import Flag

# Characters for each prompt of a chunk, so that a chunk of long texts takes no longer than one of typed prompts.
_CHARS_EACH = 200


class Verdict(NamedTuple):
    prompt: str
    flagged: bool
    score: float
    category: str | None


def verdicts(prompts: Iterable[str], flag: Callable[[list[str]], list[Flag]], size: int) -> Iterator[list[Verdict]]:
    """The verdicts in order, at most `size` at a time."""
    for chunk in _chunks(prompts, size):
        yield [
            Verdict(prompt, result.flagged, result.score, result.category)
            for prompt, result in zip(chunk, flag(chunk), strict=True)
        ]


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
