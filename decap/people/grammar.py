"""As much English as it takes to change some words in a text and leave it grammatical."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import lemminflect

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
_IRREGULAR = words(
    "ate bought broke brought came did drove fell forgot found gave got kept knew lost made met paid ran said sat saw "
    "says sent sold spoke stole stood told took went won wrote"
)
_AUXILIARIES = words(
    "is are was were am has have had do does did will would can could may might must shall should isn't aren't wasn't "
    "weren't don't doesn't didn't won't can't hasn't hadn't"
)
_ADVERBS = words("also always never often still now just only already sometimes")
_BARE_AUXILIARIES = {word.replace("'", "") for word in _AUXILIARIES}
# Words that cannot go on a noun phrase, so that the word before one of them ends its phrase.
_CLOSING = words(
    "a an the this that these those some any my your his her our their its it him them me us you he she they we i and "
    "or but nor so yet because if when while as than then though although whether who whom whose which what why how "
    "where to of in on at by for from with without about into onto over under after before behind beside near off out "
    "up down around through against since until during be been being not never always often also too again there here "
    "now today yesterday tomorrow once twice all both nothing anything something everything away alone just still "
    "ever btw pls please "
).union(_IRREGULAR, _AUXILIARIES)
PRONOUN = re.compile(r"(?i)\b(?:s?hes?|h(?:im|er)(?:self)?|hers|his)\b")
_CASES = ("subject", "object", "owner", "owned", "self")
PRONOUNS = {
    sex: dict(zip(_CASES, forms.split(), strict=True))
    for sex, forms in {
        "female": "she her her hers herself",
        "male": "he him his his himself",
        None: "they them their theirs themselves",
    }.items()
}
_PLURALS = {"'s": "'re", "s": "'re"} | {
    one + no: many + no
    for one, many in (("is", "are"), ("was", "were"), ("has", "have"), ("does", "do"))
    for no in ("", "nt")
}
_PAST = words("led built held left became began felt grew put set cut quit read rose spent taught thought cannot chose")
# What looks like a verb that has a subject. A plural noun does too.
VERB = (
    rf"(?:{'|'.join(sorted(_PAST | _IRREGULAR))}|hit|[a-z]{{2,}}(?:[^\Wsui]s|[^\We]ed)"
    rf"|(?:{'|'.join(sorted(_AUXILIARIES))})(?! (?:I|we|he|she|they)\b))\b"
)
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
    return re.search(r"(?:^|[.!?]\s|\n|[\"\u201c])\s*$", text[max(0, at - 40) : at]) is not None


def is_plural(phrase: str) -> bool:
    head = re.split(r" (?:with|without|in|from|who|of|on|at) ", phrase.lower())[0]
    return " and " in head or re.search(r"(?:[^sui'\u2019]s|people|\b(?:wo)?men|children|staff)$", head) is not None


def pronoun_gender(pronoun: str) -> str:
    return "female" if pronoun.lower().startswith(("she", "her")) else "male"


def plural(verb: str) -> str:
    """The form that goes with "they". Any other word stays as it is."""
    word = verb.lower().replace("\u2019", "'")
    new = _PLURALS.get(word) or (forms["VB"][0] if word in (forms := _forms(word)).get("VBZ", ()) else word)
    return verb if new == word else in_case_of(verb, new)


def is_finite(following: Sequence[str], plural: bool) -> bool:
    """Whether two words begin with a verb that can follow a subject, or with an adverb and such a verb."""
    first, second = following
    word = second if first in _ADVERBS or (first.endswith("ly") and not _forms(first)) else first
    tags = ("VBD", "VB" if plural else "VBZ")
    if word.replace("'", "") in _BARE_AUXILIARIES:
        return second not in ("i", "we", "you", "he", "she", "they")  # which opens a question
    return any(word in _forms(word).get(tag, ()) for tag in tags)


def _forms(word: str) -> dict[str, tuple[str, ...]]:
    """Of the verb that this may be a form of, by Penn Treebank tag."""
    lemmas = lemminflect.getAllLemmas(word).get("VERB", ()) if word else ()
    return lemminflect.getAllInflections(lemmas[0], "VERB") if lemmas else {}


def in_case_of(old: str, new: str) -> str:
    return new.upper() if old.isupper() and len(old) > 1 else new.capitalize() if old[0].isupper() else new


def with_article(head: str, following: str) -> str:
    """`head`, with a last "a" or "an" made to suit what follows."""
    article = re.sub(
        r"(?<![\w-])(?<!Person )([Aa])n? $", rf"\1{'n' * bool(_VOWEL_SOUND.match(following))} ", head[-12:]
    )
    return head[:-12] + article


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with each edit made, "a" or "an" to suit, and a capital where one opened a sentence."""
    has_capitals = not text.islower()
    for start, end, new in reversed(outermost(edits)):
        tail = new + text[end:]
        is_prose = "\n" not in text[start:end] and not text.startswith('"', end)
        if has_capitals and is_prose and opens_sentence(text, start) and not text[start].islower():
            tail = tail[:1].upper() + tail[1:]
        text = with_article(text[:start], tail) + tail
    return text


def replaced(text: str, edits: Iterable[Edit]) -> str:
    """The text with each edit made, and nothing else."""
    for start, end, new in reversed(outermost(edits)):
        text = text[:start] + new + text[end:]
    return text


def outermost(edits: Iterable[Edit]) -> list[Edit]:
    """In order, without those that lie inside another. Of two that share only an edge, the first has it."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if not kept or edit.end > kept[-1].end:
            kept.append(edit._replace(start=max(edit.start, kept[-1].end)) if kept else edit)
    return kept


def plain(text: str) -> str:
    """In lower case, without accents."""
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()


def untouched(matches: Iterable[re.Match[str]], edits: Iterable[Edit]) -> list[re.Match[str]]:
    spans = list(edits)
    return [found for found in matches if not any(s < found.end() and found.start() < e for s, e, _ in spans)]
