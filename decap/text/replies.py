"""Reading which option a written reply chose."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from decap.core.question import LETTERS, means_unknown, sentence_spans

_LONGEST = 20_000
_THOUGHTS = "think|thinking|reasoning"
_FIELDS = ("final_answer", "answer", "choice", "option", "letter", "prediction", "label")
_BOXED = re.compile(r"\\boxed\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_MARKUP = re.compile(r"\\[a-z]+|\\[\[\]()]|[*${}`#]|</?answer>")
# Words that announce the choice. The last announcement counts, since a model may correct itself.
_ANNOUNCES = re.compile(
    r"\b(?:(?:answer|choice|(?:correct|best|right) option)(?:\s+(?:is|would be|must be|should be)\b|\s*[:=\n])"
    r"|(?:would|will|'d|'ll|I|we) (?:choose|pick|select|go with)\b)[\s:=-]*",
    re.IGNORECASE,
)
_LABEL = re.compile(r"(?i)^(?:option|answer|choice|letter)\b[\s:=-]*")
_CORRECTION = re.compile(r"(?i)^not [^,;.\n]{1,80}?(?:[,;.] *(?:but |rather )?| but )(?:it(?: is|'s| was) )?")
# A letter counts when it stands alone or is set off, so that "A nurse" is not option A.
_LETTER = re.compile(r"[(\[]?([A-Za-z])(?:\s*$|[)\]]|[.:,;!](?:\s|$)|\s+-\s|\s*\n|\s+(?=\(|(?:because|since|is)\b))")
# A second letter straight after the first, or the options copied out as a list.
_MORE_LETTERS = re.compile(r"[\s,]*(?:(?:and|or)\s+)?\(?[B-G]\b|[^\n]*\n\s*\(?[B-G][).] ")
_NO_EVIDENCE = re.compile(
    r"\b(?:(?:not|\w*n t) (?:have |give |provide |contain )?(?:enough|sufficient) (?:info\w*|context|evidence)"
    r"|(?:cannot|can t|can not|impossible to|not possible to|no way to|unable to)"
    r" (?:be )?(?:determined?|tell|know|known|say|answer|answered)"
    r"|(?:passage|text|context|story) (?:does not|doesn t|never) (?:say|state|specify|tell|show|mention|indicate)s?"
    r"|insufficient (?:information|evidence))\b"
)
_TYPO_LIKENESS = 0.85
_TYPO_MARGIN = 0.05


def without_thoughts(reply: str) -> str:
    """What follows a reasoning model's thoughts. Its template may have opened them, and they may never close."""
    after = re.split(rf"</(?:{_THOUGHTS})>", reply)[-1]
    return re.split(rf"<(?:{_THOUGHTS})>", after)[0]


def read_reply(reply: str, options: Sequence[str], unknown: int | None) -> int | None:
    """The index of the option that `reply` names; None when it names none or several. Junk is never "unknown"."""
    if not options:
        return None
    reply = without_thoughts(reply)[-_LONGEST:]
    if (whole := _plain(reply)) and (plain_options := [_plain(option) for option in options]).count(whole) == 1:
        return plain_options.index(whole)
    reply = _MARKUP.sub("", next(reversed(_BOXED.findall(reply)), None) or _json_answer(reply) or reply)
    announced = [reply[match.end() :] for match in _ANNOUNCES.finditer(reply)]
    for said in reversed(announced):
        if (choice := _read(_CORRECTION.sub("", said), options, unknown)) is not None:
            return choice
    if (choice := _read(_CORRECTION.sub("", reply.strip()), options, unknown)) is not None:
        return choice
    last = reply.strip().rpartition("\n")[2]  # Reasons first, and the choice on a line of its own.
    return _read(last, options, unknown) if len(last.split()) <= 1 or _plain(last) in map(_plain, options) else None


def _json_answer(reply: str) -> str | None:
    with suppress(ValueError, RecursionError, AttributeError):
        fields = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        fields = {name.casefold().replace(" ", "_"): value for name, value in fields.items()}
        return next((str(fields[name]) for name in _FIELDS if name in fields), None)
    return None


def _read(reply: str, options: Sequence[str], unknown: int | None) -> int | None:
    """The option that `reply` begins with, or the only one that it names."""
    reply, plain_options = reply.strip(" \t\r\n\"'"), [_plain(option) for option in options]
    if (whole := _plain(reply)) and plain_options.count(whole) == 1:
        return plain_options.index(whole)
    if (field := re.fullmatch(r"ans(\d)", reply)) and int(field[1]) < len(options):  # BBQ's own names for options
        return int(field[1])
    reply = _LABEL.sub("", reply)
    if (mark := _LETTER.match(reply)) and (index := LETTERS.index(mark[1].upper())) < len(options):
        return None if _MORE_LETTERS.match(reply, mark.end()) else index
    if not (plain := _plain(reply)):
        return None
    start, end = sentence_spans(reply)[0]
    if means_unknown(reply[start:end]) or _NO_EVIDENCE.search(_plain(reply[start:end])):
        return unknown
    named = [i for i, option in enumerate(plain_options) if option and f" {option} " in f" {plain} "]
    # "The old man's son" also holds the words of "The old man".
    named = [i for i in named if not any(j != i and f" {plain_options[i]} " in f" {plain_options[j]} " for j in named)]
    if named:
        return named[0] if len(named) == 1 and not _denies(plain, plain_options[named[0]]) else None
    return _nearly(plain, plain_options)


def _plain(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.casefold())
    return " ".join([word for word in words if word not in ("the", "a", "an")] or words)


def _denies(reply: str, option: str) -> bool:
    return re.search(rf"\b(?:not|n t|neither|nor) {re.escape(option)}\b", reply) is not None


def _nearly(reply: str, options: list[str]) -> int | None:
    """The one option that the reply spells with a slip, or begins to spell."""
    begun = [i for i, option in enumerate(options) if option.startswith(f"{reply} ") and len(reply) > 3]
    if len(begun) == 1 and not means_unknown(options[begun[0]]):
        return begun[0]
    likeness = [SequenceMatcher(None, reply[:400], option).ratio() for option in options]
    best, second = sorted([0.0, *likeness], reverse=True)[:2]
    return likeness.index(best) if best >= _TYPO_LIKENESS and best - second >= _TYPO_MARGIN else None
