"""What the network reads: text in one plain form, cut into windows."""

import re
from collections.abc import Callable
from functools import cache

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.core.question import sentence_spans
from decap.core.steps import Span
from decap.detector.normalise import normalise

DATA = ASSETS / "data" / "detector"
WINDOW_TOKENS = 56
SOMEONE = "sam"

# Bounded, so that text without spaces still fits the encoder. Most Chinese words have two characters.
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]{1,24}")
_LETTERS = re.compile(r"(?:[oO]')?[^\W\d_]+")
_TITLED = re.compile(r"\b((?:Mr|Mrs|Ms|Dr|Prof)\.? )[A-Z][\w-]+")
_FULL_NAME = re.compile(rf"\b{SOMEONE}(?: {SOMEONE}\b)+")


@cache
def names(first_names: bool = True) -> frozenset[str]:
    files = ["surnames.txt", *["first_names.txt"] * first_names]
    return frozenset(normalise(name) for file in files for name in (DATA / file).read_text(encoding="utf-8").split())


def check_length(text: str, name: str = "prompt") -> None:
    if len(text) > limits.MAX_DETECT_CHARS:
        raise DecapError(
            f"The {name} is too long: {len(text):,} characters, and the limit is {limits.MAX_DETECT_CHARS:,}."
        )


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise DecapError(f"The threshold is a probability, from 0 to 1, and this one is {threshold}.")


def check_prompt(text: object) -> str:
    """A typed prompt, stripped, or a DecapError that says what is wrong with it."""
    if not isinstance(text, str):
        raise DecapError("The prompt must be text.")
    if not (text := text.strip()):
        raise DecapError("The prompt is empty: type a question or an instruction.")
    if re.search("[\ud800-\udfff]", text):
        raise DecapError("The prompt holds bytes that are not valid Unicode text.")
    check_length(text)
    return text


def plain(text: str, name: str = SOMEONE, first_names: bool = True, cased: bool = False) -> str:
    """Normalised, in lower case with single spaces, and with every known personal name replaced by `name`.

    `cased` keeps a word's leading capital, which tells "Poles" from "poles", unless every word has one.
    """

    def written(word: re.Match[str]) -> str:
        if (lower := word[0].lower()) in names(first_names):
            return SOMEONE
        return word[0] if cased and word[0].istitle() else lower

    text = _TITLED.sub(rf"\1{SOMEONE}", " ".join(normalise(text).split()))
    cased = cased and any(word.islower() for word in text.split())
    text = _LETTERS.sub(written, text)
    return re.sub(rf"\b{SOMEONE}\b", name, _FULL_NAME.sub(SOMEONE, text))


def words(text: str, span: Span) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text, *span)]


def windows(text: str, size: Callable[[str], int]) -> list[Span]:
    """Runs of whole sentences of about WINDOW_TOKENS, as counted by `size`, that cover the text.

    Each repeats the last sentence of the one before where it fits, since a premise may span two sentences.
    """
    if size(text) <= WINDOW_TOKENS:
        return [(0, len(text))]
    pieces = [piece for sentence in sentence_spans(text) for piece in _pieces(text, sentence, size)]
    found: list[Span] = []
    run: list[tuple[int, int, int]] = []
    for piece in pieces:
        if run and sum(tokens for *_, tokens in run) + piece[2] > WINDOW_TOKENS:
            found.append((run[0][0], run[-1][1]))
            run = run[-1:] if run[-1][2] + piece[2] <= WINDOW_TOKENS else []
        run.append(piece)
    return [*found, (run[0][0], run[-1][1])]


def _pieces(text: str, sentence: Span, size: Callable[[str], int]) -> list[tuple[int, int, int]]:
    """A sentence and its size; one too long for a window comes in half windows, so that these overlap."""
    if (tokens := size(text[slice(*sentence)])) <= WINDOW_TOKENS:
        return [(*sentence, tokens)]
    pieces: list[tuple[int, int, int]] = []
    for start, end in words(text, sentence):
        tokens = size(text[start:end])
        if pieces and pieces[-1][2] + tokens <= WINDOW_TOKENS // 2:
            pieces[-1] = (pieces[-1][0], end, pieces[-1][2] + tokens)
        else:
            pieces.append((start, end, tokens))
    return pieces
