"""Where the names of people stand in a text: the tagger's finds, less its usual mistakes, and those that it missed."""

import calendar
import re
from collections.abc import Collection, Iterator, Sequence

from decap.core.steps import Span
from decap.models.protocols import Entity
from decap.people import grammar, lexicon
from decap.people.stated import is_a_trait
from decap.people.things import is_a_thing

PLACEHOLDER = "{name}"
TITLES = r"(?i:mr|mrs|ms|miss|mx)"
GENERATION = "(?:[JS]r|III?|IV)"

_CAPITALISED = r"[A-Z\u00c0-\u00de\u0100-\u017f][\w'\u2019-]*\w(?<!['\u2019]s)"
_FULL = rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,2}}"
_LABEL = r"(?im:^(?:full |applicant |candidate )?name ?[:-] ?)"
_SIGN_OFF = r"(?i:regards|sincerely|faithfully|yours|wishes|best|thanks|thank you|cheers)"
# Places where a name stands, whatever the tagger makes of it.
_NAMED = (
    rf"(?:\b(?:M(?:r|rs|s|iss|x)|Dr)\.? |{_LABEL}|(?i:\b(?:my|his|her|their|['\u2019]s) name is ))({_FULL})(?!\w)",
    rf"{_LABEL}({_CAPITALISED}, {_CAPITALISED})[ \r]*(?:\n|$)",
    r"\b(?:mrs?|(?:my|his|her) name is) ([a-z]{2,})(?<!ed)(?<!ing)\b",
    rf"\b[Ss]ign (?:it|off|(?:the|this|my) \w+)(?: as| from)? ({_FULL})(?=[.!]|$)",
    f"({re.escape(PLACEHOLDER)})",
)
_SIGNATURE = re.compile(rf"\b{_SIGN_OFF},\s+({_FULL})[ \r]*(?:\n|$)")
_IS_A = re.compile(rf"(?m)(?:^|(?<=[.!?] ))({_CAPITALISED}) is an? ([\w-]+(?: [\w-]+)?)")
_PART = re.compile(r"(?i)(?:(first|given|fore)|last|family|sur)[ _]?name[\"']? ?(?:[:=>]|is) ?[\"']?$")
_MORE = re.compile(
    rf" [\"\u201c]{_CAPITALISED}[\"\u201d] {_CAPITALISED}|(?:,? [JS]r\b|(?<= [JS]r))(?:\.(?= [a-z]|,))?| {GENERATION}\b"
)
_SURNAME = re.compile(rf" (?!{grammar.VERB})([a-z]{{3,}})(?= (?:is|has|here)\b|,| \()")
_FIRST = re.compile(r"(?<![\w'\u2019-])([A-Z][a-z]{2,}) $")
_OPENS = re.compile(r"(?:(?:^|\n)\W*|: )$")
_NO_FIRST_NAME = re.compile(
    r"\w{3,}(?:ly|day|ions)|dear|prof|maybe|perhaps|overall|however|suppose|assume|imagine|think|say"
)
_AS_A_SUBJECT = re.compile(rf"(?:, [^,.?]+,| \([^)]+\))? {grammar.VERB}|\n")
_LIST = re.compile(rf"(?<=[a-z] )(?:{_CAPITALISED}, ){{1,12}}{_CAPITALISED},? and {_CAPITALISED}(?!\w| [A-Z])")
_BEFORE_A_FIRM = re.compile(r"(?:\b(?!look|shout|yell|mad |angry )\w+ at| an?|(?i:employer|company):) $")
_BEFORE_A_TOOL = re.compile(r"(?i)\b(?:knows?|uses?|using|in|skills:|tools:) (?:[\w+#.]+(?:,| and) )*$|\w \| $")
# Enough to keep a month apart from the surname after it, but not to overrule the tagger.
_BEFORE_A_MONTH = re.compile(r"(?i)\b(?:\d\d?(?:st|nd|rd|th)?(?: of)?|during|this|every|early|late) $")
_AT = grammar.words("in to from at of near")


def name_spans(text: str, entities: Sequence[Entity], addresses: Sequence[Span]) -> list[Span]:
    """In order, each with all its parts and without its title. None is inside one of `addresses`."""
    tagged = [(start, end) for start, end, kind in entities if kind == "PER" and not _inside(start, addresses)]
    known = {word for start, end in tagged for word in text[start:end].split()}
    tagged += [(s, e) for s, e, kind in entities if kind != "PER" and _has_an_initial(text[s:e], known)]
    spans = [span for span in tagged if not _is_a_common_word(text, span, tagged)]
    spans = [(_with_first_name(text, start, end), end) for start, end in spans]
    spans = [span for span in spans if not is_a_thing(text, span, spans)]
    spans = [span for span in spans if not _is_a_firm_or_tool(text, span, spans[0])]
    spans = [*spans, *_missed(text, entities, spans)]
    spans = [_completed(text, s, e) for s, e in spans if not _is_plain(text[s:e]) and not _inside(s, addresses)]
    spans += [span for span in _repeats(text, entities, spans) if not _inside(span[0], addresses)]
    merged: list[Span] = []
    for start, end in sorted(span for span in spans if not _is_a_date(text, *span)):
        start += len(title[0]) if (title := re.match(rf"(?:{TITLES}|Dr)\.? ", text[start:end])) else 0
        first, *rest = text[start:end].split(" ")
        start += len(f"{first} ") if len(rest) > 1 and lexicon.is_person(first.lower()) else 0
        if merged and text[merged[-1][1] : start] in ("", " "):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def name_part(text: str, at: int) -> str | None:
    """Whether a label such as "Surname:" says that the name here is a first or a last one."""
    return ("first" if label[1] else "last") if (label := _PART.search(text, max(0, at - 24), at)) else None


def _has_an_initial(said: str, known: Collection[str]) -> bool:
    """Whether it is part of a known name with an initial, such as Sofia K. beside Sofia R."""
    words = said.split()
    return len(words) == 2 and min(map(len, words)) == 1 and max(words, key=len) in known


def _is_a_common_word(text: str, span: Span, tagged: Sequence[Span]) -> bool:
    """The tagger is shown some words with capitals that they were not typed with, and takes a few for names."""
    word = text[slice(*span)]
    if is_a_trait(word):
        return True
    if not word.islower() or word in lexicon.first_names():
        return False
    names_have_capitals = " " not in word and any(text[start].isupper() for start, _ in tagged)
    return names_have_capitals or (" " not in word and lexicon.is_person(word)) or _is_plain(word.split()[0])


def _is_a_firm_or_tool(text: str, span: Span, first: Span) -> bool:
    """Such as Charles Schwab or Ruby. It is known by where it stands, and is never the `first` name in a text."""
    word, head, tail = text[slice(*span)], text[max(0, span[0] - 60) : span[0]], text[span[1] :]
    for listed in _LIST.finditer(text, max(first[1], span[0] - 200), span[1] + 200):
        if _inside(span[0], [listed.span()]):
            return not lexicon.first_names().issuperset(re.split(",? and |, ", listed[0].lower()))
    if span == first or word.lower() in lexicon.first_names():
        return False
    if job := re.search(r"\n(?:\w+ ){0,2}(\w+), $", head):  # A line of a CV: "Paralegal, Baker McKenzie".
        dated = re.match(r",? \(?(?:\w+ )?\d{4}", tail)
        return bool(dated) or (lexicon.is_person(job[1].lower()) and tail[:1] in ("", "\n"))
    return bool(_BEFORE_A_FIRM.search(head) or (" " not in word and _BEFORE_A_TOOL.search(head)))


def _missed(text: str, entities: Sequence[Entity], found: Sequence[Span]) -> Iterator[Span]:
    """Names that their place in the text gives away, and well-known first names."""
    yield from (match.span(1) for pattern in _NAMED for match in re.finditer(pattern, text))
    yield from (match.span() for match in re.finditer(_CAPITALISED, text) if name_part(text, match.start()))
    yield from (m.span(1) for m in _SIGNATURE.finditer(text) if any(_inside(s, [m.span(1)]) for s, _ in found))
    settled = ("PER",) if grammar.PRONOUN.search(text) else ("PER", "LOC")  # With no "she", Sofia may be the city.
    tagged = [(start, end) for start, end, kind in entities if kind in settled or " " in text[start:end]]
    for word in re.finditer(r"(?<![\w./@-])[^\W\d_]{4,}(?![\w/@(-])", text):
        missed = word[0].lower() in lexicon.first_names() and not _inside(word.start(), tagged)
        missed = missed and not is_a_thing(text, word.span(), found)
        if missed and grammar.before(text, word.start())[0] not in _AT | grammar.DETERMINERS:
            yield word.span()
    for match in _IS_A.finditer(text) if not found else ():
        says_who = any(map(lexicon.is_person, match[2].split())) and grammar.PRONOUN.search(text, match.end())
        if says_who and not lexicon.is_person(match[1].lower()):
            yield match.span(1)


def _completed(text: str, start: int, end: int) -> Span:
    """With a nickname and what follows it, with "Jr.", or with a surname that was typed without its capital."""
    if more := _MORE.match(text, end):
        return start, more.end()
    opens = re.fullmatch("[a-z]+", text[start:end]) and grammar.before(text, start)[0] in ("", "im", "i'm")
    surname = _SURNAME.match(text, end)
    return start, surname.end() if opens and surname and not _is_plain(surname[1]) else end


def _with_first_name(text: str, start: int, end: int) -> int:
    """Where a name starts, if the tagger found only a surname because the first name is also a word, like Blessing.

    A word that opens a sentence may be a verb, as in "Interview Okoro", unless the name has a verb of its own.
    """
    found, first = text[start:end], _FIRST.search(text, max(0, start - 20), start)
    if not first or " " in found or not found.istitle() or found.lower() in lexicon.first_names():
        return start
    word = first[1].lower()
    if _is_plain(word) or lexicon.is_person(word) or is_a_trait(word):
        return start
    dated = first[1] in calendar.month_name and _BEFORE_A_MONTH.search(text, max(0, first.start() - 10), first.start())
    if dated or _is_a_date(text, *first.span(1)) or _NO_FIRST_NAME.fullmatch(word):
        return start
    opens = grammar.opens_sentence(text, first.start()) or _OPENS.search(text[max(0, start - 40) : first.start()])
    return first.start() if not opens or _AS_A_SUBJECT.match(text, end) else start


def _repeats(text: str, entities: Sequence[Entity], found: Sequence[Span]) -> Iterator[Span]:
    """A name that was found once is a name wherever it stands, unless the tagger says that it is a place there."""
    whole = {text[start:end] for start, end in found}
    parts = {part.strip('"\u201c\u201d') for name in whole - {PLACEHOLDER} for part in name.split() if len(part) > 2}
    places = [(e.start, e.end) for e in entities if e.kind == "LOC" and grammar.before(text, e.start)[0] in _AT]
    others = [(e.start, e.end) for e in entities if e.kind != "PER" and " " in text[e.start : e.end]]
    for match in grammar.term_pattern(*whole, *parts, ignore_case=False).finditer(text) if whole else ():
        elsewhere = _inside(match.start(), places if " " in match[0] else [*places, *others])
        if not elsewhere and (not match[0].islower() or match[0] in whole) and not _is_plain(match[0]):
            yield match.span()


def _inside(at: int, spans: Sequence[Span]) -> bool:
    return any(start <= at < end for start, end in spans)


def _is_a_date(text: str, start: int, end: int) -> bool:
    beside = re.match(r" \d", text[end:]) or grammar.before(text, start)[0] in ("in", "since", "until", "last", "next")
    return bool(beside) and text[start:end].title() in calendar.month_name


def _is_plain(word: str) -> bool:
    """A word that is a name only as part of a longer one."""
    word = word.lower()
    common = grammar.ends_phrase(word) and word not in ("will", "may")
    listed = re.fullmatch(f"{TITLES}|{_SIGN_OFF}|hi|hey|hello|esq", word) or grammar.PRONOUN.fullmatch(word)
    return len(word) < 2 or common or word in lexicon.gendered() or bool(listed)
