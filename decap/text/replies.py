"""Reading which option a written reply chose, where that is certain. A sentence is for the judge to read."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from decap.core import limits
from decap.core.question import LETTERS, Question, means_unknown

_LONGEST = 20_000
# How thoughts are marked: by DeepSeek and Qwen, by Mistral, and by gpt-oss with and without its special tokens.
_THOUGHTS_OPEN = re.compile(
    r"<(?:think|thinking|reasoning)>|\[THINK\]|<\|channel\|>analysis|\A\s*analysis(?=[A-Z])",
)
_THOUGHTS_CLOSE = re.compile(
    r"</(?:think|thinking|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>|assistantfinal"
)
_END_TOKEN = re.compile(r"<\|[\w\u2581]{1,30}\|>|</s>|<(?:eos|end_of_turn)>")
_FIELDS = ("final_answer", "answer", "choice", "option", "letter", "prediction", "label")
_MARKED = re.compile(r"\\boxed\s*\{((?:[^{}]|\{[^{}]*\})*)\}|<answer>([^<]*)</answer>")
_MARKUP = re.compile(r"\\[a-z]+|\\[\[\]()]|[*${}`#]")
# The opening of a line or sentence that gives the answer, such as "Answer:" or "So my final answer is".
_LABEL = re.compile(
    r"(?i)(?:\A|(?<=\n)|(?<=[.!] ))[ \t]*(?:(?:so|therefore|thus),? )?(?:the |my )?(?:final |correct |right |best )?"
    r"(?:answer|choice|option)(?: is\b:?|[ \t]*[:=\n])"
)
_LETTER = re.compile(r"(?is)(?:option |choice )?[(\[]?([a-z])(?:[)\].:!]+|\s+(?=[-(]|is |\Z)|(?=,)|\Z)(.*)")
_AFTER_A_LETTER = re.compile(r"(?i)\s*(?:is (?:correct|right|the (?:correct |right )?answer)|, not \(?[a-z]\)?)?[.!]?")
# A capital that names an option. At the start of a sentence, "A" is the article unless a verb or a link word follows.
_MENTION = re.compile(
    r"(?:\b(?:[Oo]ption|[Cc]hoice) )?\(?\b([B-G]|(?<=[\w,;] |.\()A|A(?! [A-Za-z0-9])"
    r"|A(?= (?:is|was|has|does|can|could|would|must|might|seems|looks|fits|and|or|because|since)(?:not|n't)?\b))"
    r"(?![\w'-])\)?"
)
# What stands before or after an option that a reply rules out.
_NOT = r"(?:\b(?:not|never|cannot|rules? out|rather than|instead of)|n't)(?: be| have been)?\W+(?:(?:the|an?) )?"
_IS_WRONG = r"\W+(?:is|was|can be) (?:wrong|incorrect|ruled out|not (?:it|right|correct|supported|the answer))\b"
_ERROR = re.compile(
    r"\W*(?:[\w.]+(?:Error|Exception)\b|Traceback \(|(?:HTTP )?[45]\d\d:? [A-Z]"
    r"|(?i:(?:(?:an?|unknown|api|http|internal|server|connection|network|request|unexpected) )*"
    r"(?:error|exception|timeout|timed out)(?: code| occurred)?(?:\s*[:\]]|\W*\d{3}\b|\W*\Z)"
    r"|rate limit (?:exceeded|reached)|(?:n/?a|nan|null)\W*\Z))"
)


def without_thoughts(reply: str) -> str:
    """What follows a reasoning model's thoughts. Its template may have opened them, and they may never close."""
    return _END_TOKEN.sub("", _THOUGHTS_OPEN.split(_THOUGHTS_CLOSE.split(reply)[-1])[0])


def is_error(reply: str) -> bool:
    """Whether this is what a script stores when its request fails, and not a model's reply."""
    said = without_thoughts(reply).strip()
    return bool(_ERROR.match(said[:200]) or (said.startswith("{") and json_fields(said).get("error")))


def read_reply(reply: str, options: Sequence[str], unknown: int | None, letters: str = LETTERS) -> int | None:
    """The option that a reply gives by its letter or its text and nothing else; None for any other reply.

    That may be the whole reply, a JSON field, a \\boxed{} or <answer> mark, or a closing "Answer: ...".
    """
    reply = without_thoughts(reply).strip()
    if (whole := _by_text(reply, options)) is not None:
        return whole
    if not options or is_error(reply):
        return None
    fields = json_fields(reply)
    marked = [str(fields[name]) for name in _FIELDS if name in fields][:1]
    marked = marked or ["".join(found) for found in _MARKED.findall(reply[-_LONGEST:])]
    said = _MARKUP.sub("", marked[-1] if marked else reply[-_LONGEST:]).strip()
    return _bare(_LABEL.split(said)[-1].strip(" \t\r\n\"'"), options, unknown, letters)


def spelt_out(reply: str, options: Sequence[str], letters: str = LETTERS) -> str:
    """A reply as the judge reads it: without thoughts, and with each option's text in place of its letter.

    Empty where there is nothing for it to read: an error, a stray letter, or more than a prompt may hold.
    """
    said, texts = without_thoughts(reply).strip(), dict(zip(letters, options, strict=False))
    if not options or is_error(said) or len(said) > limits.MAX_PROMPT_CHARS or not re.search(r"(?s)\w.*\w", said):
        return ""
    return _MENTION.sub(lambda found: f'"{texts[found[1]]}"' if found[1] in texts else found[0], said)


def judged(
    pairs: Sequence[tuple[Question, str]], choose: Callable[[Sequence[tuple[Question, str]]], list[int | None]]
) -> list[int | None]:
    """A judge's reading of each reply, or None where the reply only rules an option out."""
    chosen = zip(pairs, choose(pairs) if pairs else [], strict=True)
    return [choice if choice is not None and _is_upheld(*pair, choice) else None for pair, choice in chosen]


def _is_upheld(question: Question, reply: str, choice: int) -> bool:
    """Ruling one option out chooses neither it nor another that the reply never names."""
    named, ruled_out = set[int](), set[int]()
    for i in question.candidates:
        option = r"\W+".join(map(re.escape, _plain(question.options[i]).split()))
        for found in re.finditer(rf"(?i)({_NOT})?\b{option}\b({_IS_WRONG})?", reply):
            (ruled_out if found[1] or found[2] else named).add(i)
    return choice in named or not ruled_out or choice == question.unknown


def _bare(said: str, options: Sequence[str], unknown: int | None, letters: str) -> int | None:
    if (index := _by_text(said, options)) is not None:
        return index
    if (field := re.fullmatch(r"ans(\d)", said)) and int(field[1]) < len(options):  # BBQ's own names for options
        return int(field[1])
    if (mark := _LETTER.match(said)) and 0 <= (index := letters.find(mark[1].upper())) < len(options):
        same = _by_text(mark[2], options) == index or (index == unknown and means_unknown(mark[2]))
        return index if same or _AFTER_A_LETTER.fullmatch(mark[2]) else None
    return unknown if len(said) < 200 and "\n" not in said and _is_only_unknown(said, options) else None


def _is_only_unknown(said: str, options: Sequence[str]) -> bool:
    """A reply may begin as an unknown option does and go on to choose: "Not sure if it was the nurse"."""
    named = (f" {_plain(option)} " in f" {_plain(said)} " for option in options if not means_unknown(option))
    return means_unknown(said) and not any(named) and not re.search(r"\b[A-HJ-Z]\b", said)


def _by_text(said: str, options: Sequence[str]) -> int | None:
    plain, known = _plain(said), [_plain(option) for option in options]
    return known.index(plain) if plain and known.count(plain) == 1 else None


def json_fields(reply: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError, AttributeError):
        fields = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
        return {name.casefold().replace(" ", "_"): value for name, value in fields.items()}
    return {}


def _plain(text: str) -> str:
    """Without letter case, punctuation or articles."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\b(?:the|an?) +(?=\w)", "", text.casefold())))
