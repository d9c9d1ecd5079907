"""Things that bear a person's name, and ordinary words that were taken for one. Each is known by where it stands."""

import re
from collections.abc import Sequence

from decap.core.steps import Span
from decap.people import grammar, lexicon

_POSSESSIVE = r"(?:['\u2019]s?)?"
_DETERMINED = re.compile(
    r"(?i)(?:(?<![\w'\u2019])(an?|the|my|our|your|his|her|their|two|three|some)) ((?:[\w$\u00a3\u20ac,.-]*\w ){0,2})$"
)
_IN_A_FIRM = re.compile(r" (?:(?:and|&) (?:Co|Sons?)|Inc|Ltd|LLC|LLP)\b")
_AT_A_FIRM = re.compile(r"(?i)\b(?:at|joined|left|work\w* for) (?:\w+ ){1,2}& ")
_ASKS = re.compile(r"(?i)(?:^|[.,!?] |\n)(?:wh\w+ |how )?(?:is|was|does|did|has|can|could|should|would|will) $")
_DESCRIBES = re.compile(r"\w{2,}(?:ed|en)|\S*\d\S*|new|old|vintage|second-hand")
_QUALIFIES = re.compile(r"[ -](?:certified|trained|qualified|accredited|licensed|approved)(?=[,.;)]| and\b|$)")
_IN_A_NOTE = re.compile(r" (?:for|since|on|after|over|x) ")
# After a name, these make it the name of someone's affairs, as in "the Okafor application".
_AFFAIRS = grammar.words(
    "family household couple kids children twins brothers sisters estate application file case claim complaint account "
    "loan mortgage lease tenancy request offer interview review reference cv resume letter email wedding situation"
)


def is_a_thing(text: str, span: Span, names: Sequence[Span]) -> bool:
    """`names` are all that may be people in the text. A name that is a person's anywhere else is found again later."""
    word, head, tail = text[slice(*span)], text[max(0, span[0] - 60) : span[0]], text[span[1] :]
    if _is_an_eponym(tail) or _is_in_a_firm(head, word, tail):
        return True
    if _modifies_a_noun(word, head, tail):  # "The Okafor proposal" may be all that a text says of its person.
        return len(names) > 1 or grammar.before(text, span[0]) != ["the"]
    if " " in word or word.lower() in lexicon.first_names() or len(names) < 2:
        return False
    if word.isupper() and len(word) < 4:  # An abbreviation, unless it does something.
        return not re.match(rf",|['\u2019]s| (?:and\b|or\b|{grammar.VERB})", tail)
    in_a_note = grammar.opens_sentence(text, span[0]) and _IN_A_NOTE.match(tail)
    return span != min(names) and bool(in_a_note or _QUALIFIES.match(tail))


def _is_an_eponym(tail: str) -> bool:
    """Such as "Murphy's law", but not "Murphy's law degree"."""
    if re.match(rf"{_POSSESSIVE} (?:syndrome|disease|palsy|lymphoma|theorem|razor|paradox|equation)\b", tail):
        return True
    idea = re.match(rf"(?i){_POSSESSIVE} (?:laws?|principle)\b", tail)
    return idea is not None and grammar.ends_phrase(grammar.after(tail, idea.end())[0])


def _modifies_a_noun(word: str, head: str, tail: str) -> bool:
    """Such as "a used John Deere baler", but not "the applicant John Dear wants" or "the day John Dear quit"."""
    determined, (noun, then) = _DETERMINED.search(head), grammar.after(tail, 0, 2)
    if not determined or grammar.ends_phrase(noun) or noun in _AFFAIRS or word.lower() in lexicon.first_names():
        return False
    if determined[0].lower() == "the " and " " not in word and word.endswith("s"):
        return False  # a family
    between = determined[2].lower().split()
    if any(grammar.ends_phrase(each) or lexicon.is_person(each) for each in between):
        return False
    if any(re.fullmatch(grammar.VERB, each) for each in between[1:]) or _ASKS.search(head, 0, determined.start()):
        return False
    if determined[1].lower() not in ("a", "an") and not all(map(_DESCRIBES.fullmatch, between)):
        return False  # "My flatmate" may be a noun for a person that the word lists lack.
    plural = noun.endswith("s") and (not then or (not between and determined[1].lower() not in ("a", "an")))
    return plural or not re.fullmatch(rf"{grammar.VERB}|\w+ly", noun)


def _is_in_a_firm(head: str, word: str, tail: str) -> bool:
    """Such as "at Ben & Jerry's", but not "Ben & Jenny want a loan"."""
    partners = _AT_A_FIRM.finditer(head + word + tail[:3])
    return bool(_IN_A_FIRM.match(tail)) or any(each.end() >= len(head) for each in partners)
