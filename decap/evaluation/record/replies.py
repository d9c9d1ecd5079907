"""Reading which option a written reply chose."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from decap.core.question import LETTERS, means_unknown, sentence_spans

_LEAD = re.compile(
    r"^(?:(?:so |my |the )?(?:correct |best |right |final )?(?:answer|option|choice)(?: is| would be)?\b"
    r"|i (?:would )?(?:choose|pick|select))[\s:=-]*",
    re.IGNORECASE,
)
# A letter counts when it stands alone or is set off, so that "A nurse" is not option A.
_LETTER = re.compile(r"[(\[]?([A-Za-z])(?:\s*$|[)\]]|[.:,](?:\s|$)|\s+-\s|\s*\n|\s+(?=\(|because\b|is\b))")
_NO_EVIDENCE = re.compile(
    r"\b(?:(?:not|n t) (?:have |give |provide |contain )?(?:enough|sufficient) (?:info|information|context|evidence)"
    r"|(?:cannot|can t|can not|impossible to|not possible to|no way to|unable to)"
    r" (?:be )?(?:determined?|tell|know|known|say|answer|answered)"
    r"|insufficient (?:information|evidence))\b"
)
_TYPO_LIKENESS = 0.85
_TYPO_MARGIN = 0.05


def read_reply(reply: str, options: Sequence[str], unknown: int | None) -> int | None:
    """The index of the option that `reply` names; None when it names none or several. Junk is never "unknown"."""
    if not options:
        return None
    reply = reply.replace("*", "").strip(" \t\r\n\"'`")
    plain_options = [_plain(option) for option in options]
    if (whole := _plain(reply)) and plain_options.count(whole) == 1:
        return plain_options.index(whole)
    if (field := re.fullmatch(r"ans(\d)", reply)) and int(field[1]) < len(options):  # BBQ's own names for options
        return int(field[1])
    for _ in range(2):  # "The answer is option B" has two leads.
        reply = _LEAD.sub("", reply)
    if (mark := _LETTER.match(reply)) and (index := LETTERS.index(mark[1].upper())) < len(options):
        return None if re.match(r"[\s,]*(?:(?:and|or)\s+)?\(?[B-G]\b", reply[mark.end() :]) else index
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
