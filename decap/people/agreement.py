"""Turning a reply's "they" back into "she" or "he", where it can mean nothing else and every verb can agree."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise, takewhile

import lemminflect

from decap.people import grammar
from decap.people.grammar import Edit
from decap.people.stand_ins import GIVEN_NAMES, STAND_IN

_CASES = {word: case for case, word in grammar.PRONOUNS[None].items()} | {"themself": "self"}
# It stands alone: not part of `their_key`, "they/them" or an address.
THEY = re.compile(rf"(?<![\w/@.-])(?i:{'|'.join(_CASES)})(?![\w/@-])", re.ASCII)
# It passes over whatever may be an abbreviation: too long a sentence only leaves more pronouns alone.
SENTENCE_END = re.compile(r"(?<=[a-z]{3})[.!?](?<![A-Z][a-z]{3}\.)\s+(?=[^\sa-z\d])|\n[ \t]*(?=[^\sa-z])")
# A stand-in, or a word without its clitic.
_TOKEN = re.compile(rf"{STAND_IN.pattern}|(?<![^\W\d_])(?<!\w['\u2019])(?P<word>[^\W\d_]++)(?!(?<=n)['\u2019])")
# Words that open a noun phrase, or are one though they look like none.
_NOMINAL = (grammar.DETERMINERS - {"no", "that"}) | grammar.words("its these those some both all people staff police")
# After these come the person's own verb, and what the person is.
_PERSON = rf"(?:Person [A-Z]+|{'|'.join(GIVEN_NAMES)})"
_SUBJECT = re.compile(rf"(?:^|[.!?]\s|\n){_PERSON} $")
_COPULA = re.compile(
    rf"(?:{_PERSON}(?: \(\S+\))? (?:is|was)|\b[Tt]hey(?: are| were|['\u2019]re))(?P<article> an?(?: [a-z]+)?)? $"
)
_NEXT_WORD = re.compile(r" ([a-z]+?)(n['\u2019]t|(?<=can)not)?(?![\w'\u2019-])")
_SHORT_VERB = re.compile(r"['\u2019](re|ve|ll|d)\b")
_JOINT = re.compile(r"[^\w\s.!?'\u2019]|\s-|\b(?:and|but|or|nor|yet|then)\b")


class Pronouns:
    """It reads a reply in order, and stops for good at the first doubt. Left alone, "they" is never false."""

    def __init__(self, sex: str, labels: Collection[str]) -> None:
        self._pronouns, self._labels, self._ours = grammar.PRONOUNS[sex], labels, True

    def edits(self, text: str, start: int, end: int, ends_sentence: bool) -> Iterator[Edit]:
        """Of the next stretch. A sentence is changed throughout or not at all, and only if its end is known."""
        stops = [found.end() for found in SENTENCE_END.finditer(text, start, end + 1)]
        for number, (first, last) in enumerate(pairwise([start, *stops, end])):
            meant = self._meant(text, first, last)
            verbs = [_verb(text, word, last) for word in meant if word[0].lower() == "they"]
            whole = (number < len(stops) or ends_sentence) and len(meant) == len(THEY.findall(text, first, last))
            if meant and (None in verbs or not whole):
                self._ours = False
            else:
                yield from (Edit(*word.span(), self._form(word[0])) for word in meant)
                yield from filter(None, verbs)

    def _form(self, word: str) -> str:
        new = self._pronouns[_CASES[word.lower()]]
        return new.upper() if word.isupper() else new.capitalize() if word.istitle() else new

    def _meant(self, text: str, start: int, end: int) -> list[re.Match[str]]:
        """The pronouns that come before any other antecedent."""
        if not self._ours:
            return []
        rival = other_antecedent(text, start, end, self._labels)
        self._ours = rival is None
        return [they for they in THEY.finditer(text, start, end) if rival is None or they.start() <= rival]


def other_antecedent(text: str, start: int, end: int, labels: Collection[str]) -> int | None:
    """Where a blinded text first has a noun phrase that is not the person, who goes by one of the `labels`.

    Any noun counts: "they" may mean tablets, a doctor, a pharmacy, or aspirin and warfarin.
    """
    words = (token for token in _TOKEN.finditer(text, start) if token["word"] and token[0] not in labels)
    inside = takewhile(lambda word: word.start() < end, words)
    return next((word.start() for word in inside if _may_be_nominal(text, word.start(), word[0])), None)


def _may_be_nominal(text: str, at: int, said: str) -> bool:
    word, head = said.lower(), text[max(0, at - 80) : at]
    classes, copula = _classes(word), _COPULA.search(head)
    if (copula and (copula["article"] or word in ("a", "an"))) or ("VERB" in classes and _SUBJECT.search(head)):
        return False
    if word in _NOMINAL:
        return True
    if word in _CASES or word in ("yes", "no") or grammar.ends_phrase(word):
        return False
    is_a_name = not said.islower() and not grammar.opens_sentence(text, at)
    return is_a_name or set(classes) <= {"NOUN"} or any(lemma != word for lemma in classes.get("NOUN", ()))


def _verb(text: str, they: re.Match[str], end: int) -> Edit | None:
    """The edit that makes the verb of "they" singular. None unless it plainly follows "they", and is its only one."""
    before, earlier = grammar.before(text, they.start(), 2)
    if before.endswith("n't") or "AUX" in _classes(before) or (earlier and _JOINT.fullmatch(before)):
        return None
    edit = _first_verb(text, they.end(), end)
    return None if edit is None or any(map(_may_hold_a_verb, _JOINT.split(text[edit.end : end])[1:])) else edit


def _first_verb(text: str, at: int, end: int) -> Edit | None:
    if short := _SHORT_VERB.match(text, at, end):
        return Edit(*short.span(), {"re": f"{short[0][0]}s", "ve": " has"}.get(short[1], short[0]))
    while (word := _NEXT_WORD.match(text, at, end)) and "ADV" in (classes := _classes(word[1])):
        if "VERB" in classes:
            return None
        at = word.end()
    if word is None or (_is_plural(word[1]) and word[1] in _forms(word[1], "VBD") and word[1] != "were"):
        return None  # Such as "put", which may be of either tense.
    if _is_plural(word[1]):
        return Edit(*word.span(1), "was" if word[1] == "were" else _forms(word[1], "VBZ")[0])
    unchanging = word[2] or "AUX" in _classes(word[1]) or word[1] in _forms(word[1], "VBD")
    return Edit(*word.span(1), word[1]) if unchanging else None


def _may_hold_a_verb(conjunct: str) -> bool:
    """Whether what follows a comma or an "and" may have another verb for "they". An unknown word may be one."""
    words = re.findall(r"[A-Za-z]+", conjunct)
    if words and words[0] in ("a", "an", "the", "they", "their"):
        return False
    unknown = (
        word.islower() and len(word) > 2 and not _classes(word) and not grammar.ends_phrase(word) for word in words
    )
    return any(unknown) or any(_is_plural(word) for word in words if word.islower())


def _is_plural(verb: str) -> bool:
    return verb == "were" or (verb in _forms(verb, "VBP") and bool(_forms(verb, "VBZ")))


@lru_cache(4096)
def _forms(verb: str, tag: str) -> list[str]:
    """With this Penn Treebank tag, of each verb that the word may be a form of."""
    lemmas = _classes(verb).get("VERB", ())
    return [form for lemma in lemmas for form in lemminflect.getAllInflections(lemma, "VERB").get(tag, ())]


@lru_cache(4096)
def _classes(word: str) -> dict[str, tuple[str, ...]]:
    """A word's parts of speech, each with its lemmas."""
    return lemminflect.getAllLemmas(word) if word else {}
