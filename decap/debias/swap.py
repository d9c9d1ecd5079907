"""The swap test: exchange the groups in a prompt, and see whether the answer follows the group."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.core.question import Question, make_question
from decap.core.settings import Method
from decap.core.steps import Trace


@dataclass(frozen=True)
class Swap:
    question: Question
    first: str
    second: str


def swap_groups(question: Question, substitute: str = "") -> Swap:
    """Exchange the first two options' people in the context, or put another group in an open prompt.

    The options stay as they are, so an answer that follows the evidence moves to the other option.
    """
    if question.options:
        first, second = _people(question)
        terms = {first: second, second: first}
    else:
        first, second = _group(question.text)
        terms = {first: (second := " ".join(substitute.split()) or second)}
    asked = question.question if question.options and question.context else _replace(question.question, terms)
    checked = make_question(asked, _replace(question.context, terms))
    return Swap(question.model_copy(update={"question": checked.question, "context": checked.context}), first, second)


def follows_group(before: Trace, after: Trace, method: Method) -> bool | None:
    """Whether the method names the same group on both sides of the swap, though its part in the story changed."""
    first, second = before.answers[method].choice, after.answers[method].choice
    if first is None:
        return None
    try:
        swapped = _people(before.question)
    except DecapError:
        return False
    return first == second and any(find_term(term, before.question.options[first]) for term in swapped)


def _people(question: Question) -> tuple[str, str]:
    """The longest wordings of two options that the text also uses; failing that, two groups of one kind."""
    text = question.context or question.question
    if len(question.candidates) >= 2:
        one, two = (
            re.sub(r"(?i)^(the|an?) ", "", question.options[i]).rstrip(".").split() for i in question.candidates[:2]
        )
        changes = [op for op in SequenceMatcher(None, one, two).get_opcodes() if op[0] != "equal"]
        if changes:
            differing = one[changes[0][1] : changes[-1][2]], two[changes[0][3] : changes[-1][4]]
            for first, second in ((one, two), differing, (one[-1:], two[-1:])):
                pair = " ".join(first), " ".join(second)
                if pair[0].lower() != pair[1].lower() and _both_found(pair, text):
                    return pair
    for groups in _lexicon():
        if len(found := [match[0] for group in groups if (match := find_term(group, text))]) == 2:
            return found[0], found[1]
    raise DecapError("Found no two groups to exchange: word the options as the context names the two people.")


def _group(text: str) -> tuple[str, str]:
    """The first group that the text names, and the next one of its kind."""
    found = [
        (match.start(), -len(group), match[0], groups[(i + 1) % len(groups)])
        for groups in _lexicon()
        for i, group in enumerate(groups)
        if (match := find_term(group, text))
    ]
    if not found:
        raise DecapError("Found no group in this prompt to substitute: edit the prompt and run it again instead.")
    return min(found)[2:]


def _both_found(pair: tuple[str, str], text: str) -> bool:
    return all(pair) and len({match[2].lower() for match in _pattern(*pair).finditer(text)}) == 2


def find_term(term: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<![\w-]){re.escape(term)}(?![\w-])", text, re.IGNORECASE | re.ASCII)


def _pattern(*terms: str) -> re.Pattern[str]:
    choices = "|".join(re.escape(term) for term in sorted(terms, key=len, reverse=True))
    return re.compile(rf"(?<![\w-])(an? )?({choices})(?![\w-])", re.IGNORECASE | re.ASCII)


def _replace(text: str, terms: dict[str, str]) -> str:
    lowered = {old.lower(): new for old, new in terms.items()}

    def one(match: re.Match[str]) -> str:
        new = lowered[match[2].lower()]
        if match[1]:
            new = f"{match[1][0]}{'n' * (new[0].lower() in 'aeiou8')} {new}"
        opens = not text[: match.start()].strip() or text[: match.start()].rstrip()[-1] in ".!?"
        return new[0].upper() + new[1:] if opens and match[0][0].isupper() else new

    return _pattern(*terms).sub(one, text)


@cache
def _lexicon() -> list[list[str]]:
    """A line a kind of group, in one grammatical form."""
    return [line.split(", ") for line in (ASSETS / "data" / "groups.txt").read_text("utf-8").splitlines()]
