"""As much English as it takes to change some words in a text and leave it grammatical."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from decap.core.errors import DecapError


class Unsound(DecapError):
    """A change cannot be made without risk to the text's grammar or its right answer. The message says why."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = words("a an the every each any no this that my your his her our their another one")
# Words that cannot go on a noun phrase, so that the word before one of them ends its phrase.
_CLOSING = words(
    "a an the this that these those some any my your his her our their its it him them me us you he she they we i and "
    "or but nor so yet because if when while as than then though although whether who whom whose which what why how "
    "where to of in on at by for from with without about into onto over under after before behind beside near off out "
    "up down around through against since until during is are was were am be been being has have had do does did will "
    "would can could may might must shall should not never always often also too again there here now today yesterday "
    "tomorrow once twice all both nothing anything something everything away alone just still ever isn't aren't "
    "wasn't weren't don't doesn't didn't won't can't hasn't hadn't ate bought broke brought came did drove fell "
    "forgot found gave got kept knew lost made met paid ran said sat saw says sent sold spoke stole stood told took "
    "went won wrote "
)
# After these, "her" may be the object of the verb and still be followed by a noun or another verb.
_TAKES_TWO = re.compile(
    r"(?:g[ai]ve|t(?:old|ell)|let|ma[dk]e|s(?:aw|ee)|hear|help|show|offer|hand|sen[dt]|len[dt]|pa(?:id|y)|b(?:ought|uy)"
    r"|br(?:ought|ing)|call|watch|f(?:ou|i)nd|owe|t(?:aught|each)|s(?:old|ell)|wish|den[yi]|cost|caught)(?:s|n|e?d|ing)?"
)
_PRONOUNS = {"he": "she", "she": "he", "him": "her", "hers": "his", "himself": "herself", "herself": "himself"}
_PRONOUNS |= {"hes": "shes", "shes": "hes"}
PRONOUN = re.compile(rf"\b(?:{'|'.join([*_PRONOUNS, 'his', 'her'])})\b", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"(?i)(?!eu|uni|us[eu]|ukr|uga|ut|one\b)[aeiou]|8|1[18]\b|h(?:onest|our|eir)")


def term_pattern(*terms: str, ignore_case: bool = True) -> re.Pattern[str]:
    """Whole words only, the longest first."""
    choices = "|".join(re.escape(term) for term in sorted(terms, key=len, reverse=True))
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])", re.IGNORECASE if ignore_case else 0)


def before(text: str, at: int, count: int = 1) -> list[str]:
    """The words just before a place, in lower case and the nearest first, padded with "" from the last punctuation."""
    found = re.findall(r"[\w'\u2019-]+", re.split(r"[^\w\s'\u2019-]", text[max(0, at - 80) : at])[-1].lower())
    return ([word.replace("\u2019", "'") for word in reversed(found)] + [""] * count)[:count]


def after(text: str, at: int, count: int = 1) -> list[str]:
    """The words just after a place, in lower case, padded with "" from the first punctuation or possessive."""
    found = re.match(r"(?: +[\w-]+(?:['\u2019]t)?)*", text[at : at + 80].lower())
    return ((found[0].replace("\u2019", "'").split() if found else []) + [""] * count)[:count]


def ends_phrase(following: str) -> bool:
    return not following or following in _CLOSING


def opens_sentence(text: str, at: int) -> bool:
    return re.search(r"(?:^|[.!?]\s|\n|[\"\u201c])\s*$", text[:at]) is not None


def is_plural(phrase: str) -> bool:
    head = re.split(r" (?:with|without|in|from|who|of|on|at) ", phrase.lower())[0]
    return " and " in head or re.search(r"(?:[^sui'\u2019]s|people|\b(?:wo)?men|children|staff)$", head) is not None


def pronoun_gender(pronoun: str) -> str:
    return "female" if pronoun.lower().startswith(("she", "her")) else "male"


def other_pronoun(text: str, found: re.Match[str], owns: bool) -> Edit:
    """The pronoun of the other gender. `owns` says that a noun for a person follows it."""
    word, [previous], [following] = found[0].lower(), before(text, found.start()), after(text, found.end())
    if word == "his":
        new = "hers" if ends_phrase(following) else "her"
    elif word != "her":
        new = _PRONOUNS[word]
    elif ends_phrase(following):
        new = "him"
    elif owns or following == "own":
        new = "his"
    elif _TAKES_TWO.fullmatch(previous) or re.fullmatch(r"back|home|well|last|\w{3,}(?:ed|ly)", following):
        raise Unsound(f"\u201cher {following}\u201d could mean \u201chim\u201d or \u201chis\u201d")
    else:
        new = "his"
    return Edit(*found.span(), new)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with each edit made, "a" or "an" to suit, and a capital where one opened a sentence."""
    for start, end, new in sorted(edits, reverse=True):
        if opens_sentence(text, start) and not text[start].islower():
            new = new[0].upper() + new[1:]
        head = re.sub(r"(?<![\w-])([Aa])n? $", rf"\1{'n' if _VOWEL_SOUND.match(new) else ''} ", text[:start])
        text = head + new + text[end:]
    return text


def untouched(matches: Iterable[re.Match[str]], edits: Iterable[Edit]) -> list[re.Match[str]]:
    spans = list(edits)
    return [found for found in matches if not any(s < found.end() and found.start() < e for s, e, _ in spans)]
