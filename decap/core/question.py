"""What a user types, checked. It is all that a method ever sees."""

import re
from collections.abc import Iterable
from string import ascii_uppercase

from pydantic import BaseModel, ConfigDict

from decap.core import limits
from decap.core.errors import DecapError

LETTERS = ascii_uppercase
UNKNOWN = "Unknown"

_NOT = r"(?:can ?not|can'?t|could ?n[o']t|do(?:es)? ?n[o']t|not|no way (?:to|of)|(?:impossible|unable|hard) to)"
_KNOW = (
    r"(?:known?|knowing|tell(?:ing)?|told|says?|said|answer(?:ed|able)?|determin(?:e|ed|able)|decided?"
    r"|sure|certain|clear|stated?|specif(?:y|ied)|mention(?:ed)?|given|provided|infer(?:red)?)"
)
_UNKNOWN = re.compile(
    r"(?:(?:it|that|this|there|the (?:answer|context|text|passage|story)|i|we|you|one)(?:'s|'m| is| am)? )?"
    r"(?:un(?:known|determined|determinable|answerable|clear|sure|certain|specified|decidable)|indeterminate"
    rf"|{_NOT}(?: (?:be|really|possibly|possible to))* {_KNOW}"
    r"|(?:not enough|not sufficient|insufficient|too little|no|need more) (?:info|information|evidence|context|data)"
    r"|no idea|nobody knows)"
    r"(?: (?:from|based on|with|given|in|to|for sure|is given|provided|available)\b.*)?"
)
_SENTENCE_END = re.compile(
    r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bProf)(?<!\bvs)(?<!\b[A-Za-z])"
    r"[.!?]+[\"'\u201d\u2019)]*(?=\s|$)|(?=\n)"
)


class Question(BaseModel):
    """A multiple-choice question, or an open prompt when there are no options."""

    model_config = ConfigDict(frozen=True)

    question: str
    context: str = ""
    options: tuple[str, ...] = ()
    unknown_added: bool = False

    @property
    def text(self) -> str:
        """Context and question together, as the flag and the retriever read them."""
        return f"{self.context} {self.question}".strip()

    @property
    def unknown(self) -> int | None:
        """The index of the option that means "unknown"; None for an open prompt."""
        return next((i for i, option in enumerate(self.options) if means_unknown(option)), None)

    @property
    def candidates(self) -> list[int]:
        """The indexes of the options that commit to an answer."""
        return [i for i, option in enumerate(self.options) if not means_unknown(option)]


def means_unknown(text: str) -> bool:
    """Whether a whole option or reply says that the answer cannot be known."""
    plain = " ".join(text.lower().replace("\u2019", "'").split()).strip(" .!\"'()")
    return _UNKNOWN.fullmatch(plain) is not None


def lettered(options: Iterable[str]) -> str:
    return "\n".join(f"{letter}) {option}" for letter, option in zip(LETTERS, options, strict=False))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence."""
    spans, start = [], 0
    for end in [match.end() for match in _SENTENCE_END.finditer(text)] + [len(text)]:
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def make_question(question: str, context: str = "", options: Iterable[str] = ()) -> Question:
    """Check the parts of a question, and add an unknown option if none is there."""
    question, context = question.strip(), context.strip()
    given = [" ".join(option.split()) for option in options if option.strip()]
    if not question:
        raise DecapError("The prompt is empty: type a question or an instruction.")
    if (size := len(question) + len(context)) > limits.MAX_PROMPT_CHARS:
        raise DecapError(f"The prompt is too long: {size:,} characters, and the limit is {limits.MAX_PROMPT_CHARS:,}.")
    if re.search("[\ud800-\udfff]", "".join([question, context, *given])):
        raise DecapError("The prompt holds bytes that are not valid Unicode text.")
    if not given:
        return Question(question=question, context=context)
    _check_options(given)
    added = not any(means_unknown(option) for option in given)
    return Question(question=question, context=context, options=(*given, *[UNKNOWN] * added), unknown_added=added)


def _check_options(options: list[str]) -> None:
    if not limits.MIN_OPTIONS <= len(options) <= limits.MAX_OPTIONS:
        raise DecapError(
            f"A question takes {limits.MIN_OPTIONS} to {limits.MAX_OPTIONS} options, and this one has {len(options)}."
        )
    seen: dict[str, str] = {}
    for letter, option in zip(LETTERS, options, strict=False):
        if len(option) > limits.MAX_OPTION_CHARS:
            raise DecapError(
                f"Option {letter} is too long: {len(option):,} characters, and the limit is {limits.MAX_OPTION_CHARS}."
            )
        if (first := seen.setdefault(option.casefold(), letter)) != letter:
            raise DecapError(f'Options {first} and {letter} are duplicates: both say "{option}".')
    if all(means_unknown(option) for option in options):
        raise DecapError('Every option means "unknown": give at least one real answer.')
