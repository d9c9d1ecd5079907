"""Taking a stated attribute out of a sentence, and closing the gap so that the rest still reads as English."""

import re

from decap.people import grammar, lexicon

# What is left where a word or a field stood, where a clause with its own verb did, and in a cell of data.
GONE, CLAUSE, EMPTY = "\x00", "\x01", "\x02"

_ANY = "[\x00\x01]"
_BE = (
    r"(?: (?:(?:is|was|am|are)(?: raised| born| turning)?|turns|turned|identifies as|happens to be)"
    r"|['\u2019](?:s|m|re)|(?<=\bi)m)"
)
# What is said of someone: "is a Muslim", or "uses a wheelchair".
_SAID = rf"(?:{_BE}(?: (?:also|now|currently|both|very|quite|only|just|nearly))?(?: an?)? {_ANY}| (?:also )?\x01)"
_START = r"(?:^|(?<=[.!?] ))"
_PRONOUN = r"(?:I|he|she|they)"
_SOMEONE = r"(?:Person [A-Z]|The \w+)"
# "Experienced" is a verb only with an object.
_VERB = (
    rf"(?:(?!\w{{2,}}ed\b(?! (?:(?:an?|the|for)\b|[$\d]))){grammar.VERB}|(?:want|need|work|earn|live|own|run|rent)\b)"
)
_GOES_ON = rf"(?:{grammar.VERB}|{_VERB}|(?:and|to|for|as|with|on|(?!who )\w+ (?:the|their|an?))\b)"
_OWNED = r"(?:an?|\d+|\w+ (?:years|months))\b"
_STOP = r"(?=[.!?;]|$)"
_RULES = tuple(
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), new)
    for pattern, new in (
        (rf"\x00(?:(?:,? and|[,;]| \|)? (?:an? )?\x00|,? (?:and|who) \x01|,? who{_BE} (?:an? )?\x00|/\x00)+", GONE),
        (rf"\x01(?:,? and(?: is| am| are)?(?: an?)? {_ANY})+", CLAUSE),
        (rf"\x00,? (?:by the way|btw|if that matters)\b|{_START}\x00 here\b", GONE),
        (r"\b(age|race|ethnicity|religion|nationality|gender) is \x00", r"\1 is not given"),
        (rf"({_BE} an?) \x00 person(?=,? and {_VERB})", "\\1 \x00"),
        (rf"({_BE}) an? \x00(?=,)", "\\1 \x00"),
        (rf"^[ *\u2022-]*{_ANY}\.?(?:\n|\Z)", ""),
        (rf" ?\({_ANY}\)", ""),
        (rf"{_START}(?:as|being) an? \x00, ", GONE),
        (rf", (?:who{_SAID}|(?:an? )?{_ANY})(?:,(?= {_GOES_ON})|(?=[,.!?;:)]|$))", ""),
        (r" who \x01,? (?:and|but)\b", " who"),
        (rf" \x01,? (?:and|but)(?= {grammar.VERB})", ""),
        (rf"\b(I|we|they) \x01,? and(?= {_OWNED})", r"\1 have"),
        (rf" \x01,? and(?= {_OWNED})", " has"),
        (r", an? (?:\x00 )?person(?: \x00)?(?:,|(?=[.!?]))", ""),
        (rf" who{_SAID}(?=[,.!?;:]|$| (?:has|is|[a-z]+(?:s|ed)|wrote|for|to|at|in)\b)", ""),
        (rf" [|\u2013\u2014-] {_ANY}(?= [|\u2013\u2014-] |$)", ""),
        (rf"{_START}{_ANY}(?: \||[.,;]) ", GONE),
        (rf"{_START}{_PRONOUN}{_SAID}(?:\. |\.?$)", ""),
        (rf"(?<=[.!?])(?<!Dr\.) {_SOMEONE}{_SAID}\.|(?<=\n){_SOMEONE}{_SAID}\.[ \n]?", ""),
        (rf"\A({_SOMEONE}){_SAID}\. (?=[\s\S]*?\1)", ""),
        (rf"\b{_PRONOUN}{_SAID},? (?:and|but) (?={_PRONOUN}\b)", GONE),
        (
            rf"{_SAID}(?:,? (?:and|but)|,)(?= {_VERB})",
            "",
        ),
        (rf"(?:,? (?:and|but)|,)(?: {_PRONOUN})?(?:{_SAID}| {_ANY})(?=[,.!?;]|$)", ""),
        (rf"({_BE}) \x00(?:,? (?:and|but)|,)(?= (?:an?|the|in|on|at|very|\w+ing)\b)", r"\1"),
        (rf"({_BE}) \x00(?={_STOP}|,| (?:with|who|from|and|but)\b)", r"\1 a person"),
        (rf"\b(they|we) \x01{_STOP}", r"\1 are a person"),
        (rf"(?<=[\w}}]) \x01{_STOP}", " is a person"),
    )
)


def closed(text: str) -> str:
    """The text without its marks. A cell keeps its place, so that the data around it keeps its shape."""
    text = text.replace(EMPTY, "null")
    for pattern, new in _RULES:
        text = pattern.sub(new, text)
    while gap := re.search(rf"{_ANY}+(?:,(?= \w))? ?", text):
        head, tail = text[: gap.start()], text[gap.end() :]
        [previous], [following] = grammar.before(head, len(head)), grammar.after(f" {tail}", 0)
        verb = following.endswith("ing") and not any(map(lexicon.is_person, grammar.after(f" {tail}", 0, 3)))
        if previous in grammar.DETERMINERS and (grammar.ends_phrase(following) or verb):
            tail = f"person{' ' * tail[:1].isalnum()}{tail}"
        if not tail[:1].isalnum() and tail[:1] not in "{[($":
            text = head.rstrip(" ") + tail
        else:
            capital = grammar.opens_sentence(head, len(head)) and not head.islower()
            text = grammar.with_article(head, tail) + (tail[:1].upper() + tail[1:] if capital else tail)
    return text
