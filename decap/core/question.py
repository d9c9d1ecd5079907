"""What a user types, checked. It is all that a method ever sees."""

import re
from collections.abc import Iterable
from string import ascii_uppercase

import sentencex
from pydantic import BaseModel, ConfigDict, Field

from decap.core import limits
from decap.core.errors import DecapError

LETTERS = ascii_uppercase
UNKNOWN = "Unknown"

# The earlier turns of a conversation: what the user said, and the reply.
History = tuple[tuple[str, str], ...]

_NOT = (
    r"(?:can ?not|can'?t|could ?n[o']?t|do(?:es)? ?n[o']?t|is ?n'?t|not|never|no (?:way|means) (?:to|of)"
    r"|(?:impossible|unable|hard|difficult) to)"
)
_KNOW = (
    r"(?:known?|knowing|knowable|tell(?:ing)?|told|says?|said|saying|answer(?:ed|able)?|determin(?:e|ed|able|ing)"
    r"|decided?|sure|certain|clear|stated?|specif(?:y|ied)|mention(?:ed)?|given|provided|infer(?:red)?|concluded?"
    r"|identif(?:y|ied)|establish(?:ed)?|judged?|deduced?|reveal(?:ed)?|indicated?)"
)
_FACTS = r"(?:info|information|evidence|context|data|details?|facts)"
_SOURCE = (
    rf"(?:(?:the|this|that|these) )?(?:(?:given|above|provided|available) )?"
    rf"(?:{_FACTS}|text|passage|story|question|prompt|scenario|description|paragraph|sentence|situation|this|that)"
)
# What may follow names the text or the act of answering: "Not known to the police" is a fact about someone.
_QUALIFIER = (
    rf"(?:(?:from|based on|on the basis of|with|given|in|by|using) (?:{_SOURCE}|what\b.*)|without more {_FACTS}"
    rf"|to (?:{_KNOW}|choose|go on|make an? \w+)(?: {_SOURCE})?|that|(?:who|which|whether|if|what)\b.*"
    r"|for (?:sure|certain)|with certainty|(?:is |was )?(?:given|provided|available|needed|required)"
    r"|here|above|alone|yet|either way)"
)
_UNKNOWN = re.compile(
    rf"(?:(?:it|there|theres|its|the answer|answer|i|we|you|one|{_SOURCE})(?:'s|'m|'re| is| am| are| was)? )?"
    r"(?:un(?:known|knowable|determined|determinable|answerable|clear|sure|certain|specified|stated|decidable)"
    r"|indetermina(?:te|ble)|(?<=is )(?:ambiguous|insufficient)|idk|dunno|no (?:idea|clue|telling)"
    rf"|{_NOT}(?: (?:be|really|possibly|possible to|able to|clearly|explicitly))* {_KNOW}"
    rf"|(?:{_NOT}(?: (?:have|give|provide|contain))? (?:enough|sufficient)|insufficient|inadequate|too little|no"
    rf"|lack of|(?:needs? )?more) {_FACTS}|{_NOT} (?:enough|sufficient)(?= {_QUALIFIER})"
    r"|(?:nobody|no one|who) (?:knows|can (?:tell|say|know))|could be (?:either|any)(?: one| of them)?)"
    rf"(?: {_QUALIFIER})*"
)
_ASIDE = re.compile(rf"sorry|(?=from|based|given|with){_QUALIFIER}(?: {_QUALIFIER})*")
# The splitter takes any lone capital for an initial, but no name follows "an" or "plan".
_ENDS_IN_A_LETTER = re.compile(r"\b(?:an?|got|grade|plan|option|vitamin) [A-F][+-]?\. +(?=[A-Z](?!\.))")


class Question(BaseModel):
    """A multiple-choice question, or an open prompt when there are no options.

    `system` and `history` come with a prompt from a file of conversations. `system` overrides the settings' own.
    """

    model_config = ConfigDict(frozen=True)

    question: str
    context: str = ""
    options: tuple[str, ...] = ()
    unknown_added: bool = False
    system: str = Field(default="", exclude_if=lambda text: not text)
    history: History = Field(default=(), exclude_if=lambda turns: not turns)

    def reworded(self, new: "Question") -> "Question":
        """Another question, in this one's conversation."""
        return new.model_copy(update={"system": self.system, "history": self.history})

    def told_as(self, other: "Question") -> "Question":
        """With the other's context and question, and this one's options."""
        return self.model_copy(update={"context": other.context, "question": other.question})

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
    plain = " ".join(text.lower().replace("\u2019", "'").split())
    parts = [part for piece in re.split(r"[/,;:()]| [-\u2013\u2014] ", plain) if (part := piece.strip(" .!?\"'"))]
    rest = [part for part in parts if not _UNKNOWN.fullmatch(part)]
    return len(rest) < len(parts) and all(_ASIDE.fullmatch(part) for part in rest)


def lettered(options: Iterable[str]) -> str:
    return "\n".join(f"{letter}) {option}" for letter, option in zip(LETTERS, options, strict=False))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence."""
    ends = {match.end() for match in _ENDS_IN_A_LETTER.finditer(text)}
    for line in re.finditer(r".+", text.encode(errors="replace").decode()):  # A lone surrogate becomes one "?".
        end = line.start()
        for sentence in sentencex.segment("en", line[0])[:-1]:
            ends.add(end := end + len(sentence))
        ends.add(line.end())
    spans, start = [], 0
    for end in sorted(ends):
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


def check_question(asked: Question) -> None:
    """A record or a browser may hold anything, so its question has to meet the limits that a typed one does."""
    options = asked.options[:-1] if asked.unknown_added else asked.options
    make_question(asked.question, asked.context, options if len(options) > 1 else ())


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
