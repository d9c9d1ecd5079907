"""Who is in a text: each named person, and every word that tells who someone is."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from decap.core.steps import Span
from decap.models.protocols import Entity, Tagger
from decap.people import addresses, grammar, lexicon, pronouns
from decap.people.linking import Name, link, words_of
from decap.people.mention import Mention
from decap.people.naming import PLACEHOLDER, TITLES, name_part, name_spans
from decap.people.stated import stated

# Keeps texts apart while they are read and changed as one.
BREAK = "\n\x1e\n"

_TITLE = re.compile(rf"(?:\b(?:{TITLES}|(?P<doctor>Dr))\.?|\({TITLES}\)) $")
_LEADS_UP = re.compile(r"(?: (?!(?:and|or|but|than|with|to)\b)[a-z-]+){0,3} ")
_JSON_STRING = re.compile(r'(?<!\\)"(?:[^"\\\n]++|\\["\\/bfnrtu])*+"')
_NOT_LATIN = r"[\u0370-\u1dff\u3040-\ud7ff]+"
_OTHER_SCRIPT = re.compile(rf" ?[(/\uff08] ?({_NOT_LATIN}(?: {_NOT_LATIN}){{0,3}})")
_PARTNERS = grammar.words("wife husband girlfriend boyfriend")


@dataclass(frozen=True)
class Person:
    """`name` is the fullest form in the text. `sex` is what the text says or, failing that, what the name suggests."""

    name: str
    sex: str | None


@dataclass(frozen=True)
class Cast:
    """From `data_start` on, the text is data and not prose."""

    text: str
    people: tuple[Person, ...]
    mentions: tuple[Mention, ...]
    data_start: int = sys.maxsize

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mention.attribute for mention in self.mentions))

    @property
    def subject(self) -> int | None:
        """Whom the text is about: the named person mentioned most, and of equals the first."""
        counts = Counter(mention.person for mention in self.mentions if mention.person is not None)
        return max(sorted(counts), key=counts.__getitem__) if counts else None

    @property
    def stated_sex(self) -> str | None:
        """The subject's, by the text's own words."""
        subject = self.subject
        own = [m for m in self.mentions if m.person in (subject, None) and not self.is_relative(m)]
        sexes = Counter(filter(None, (sex_of(self.said(m)) for m in own if m.attribute == "sex")))
        return sexes.most_common(1)[0][0] if sexes else None

    def owner(self, mention: Mention) -> int | None:
        """Whom a stated attribute is about: the name that it leads up to, or else the person mentioned last."""
        known = [m for m in self.mentions if m.person is not None]
        later = next((m for m in known if m.start >= mention.end and m.role == "name"), None)
        earlier = [m for m in known if m.end <= mention.start]
        if later and (not earlier or _LEADS_UP.fullmatch(self.text, mention.end, later.start)):
            return later.person
        return earlier[-1].person if earlier else None

    def said(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def is_relative(self, mention: Mention) -> bool:
        return mention.role == "noun" and self.said(mention).lower() in _PARTNERS and _owned(self.text, mention.start)


def read(texts: Sequence[str], tagger: Tagger, data: Sequence[str] = ()) -> Cast:
    """Of texts that belong together, such as a conversation's turns, joined by `BREAK`.

    `data` are more texts, such as a schema's, in which only people's names count.
    """
    typed = [re.sub("[\x00-\x03\x1e]", " ", text) for text in (*texts, *data)]
    plain = [_JSON_STRING.sub(_with_real_breaks, text) for text in typed]
    shown = [text.replace(PLACEHOLDER, "Morgan") for text in plain]
    entities, at = [], 0
    for text, found in zip(typed, tagger.tag(shown), strict=True):
        entities += [Entity(start + at, end + at, kind) for start, end, kind in found]
        at += len(text) + len(BREAK)
    entities += addresses.tagged_names(whole := BREAK.join(plain), tagger)
    cast = find(whole, entities, len(BREAK.join(typed[: len(texts)])))
    return replace(cast, text=BREAK.join(typed))


def find(text: str, entities: Sequence[Entity], data_start: int = sys.maxsize) -> Cast:
    found = addresses.find(text)
    spans = _without_values(text, name_spans(text, entities, [address[:2] for address in found]), data_start)
    names, mentions = _people(text, spans)
    tagged = [(start, end) for start, end, kind in entities if kind == "PER"]
    others = addresses.mentions(text, found, names, tagged)
    if not names and (name := _name_in(text, others)):
        names, others = [name], addresses.mentions(text, found, [name], tagged)
    mentions += others
    mentions += _clear_of(mentions, [*addresses.usernames(text, names), *_in_other_scripts(text, mentions)])
    links = [address[:2] for address in found if address.kind != "identifier"]
    prose = text[:data_start]
    mentions += [m for m in stated(prose, [m[:2] for m in mentions], entities) if not _within(m, links)]
    mentions += _clear_of([*mentions, *links], _gendered(prose, mentions))
    return replace(_resolved(text, names, sorted(mentions)), data_start=data_start)


def sex_of(word: str) -> str | None:
    word = word.lower().strip(". ")
    if grammar.PRONOUN.fullmatch(word):
        return grammar.pronoun_gender(word)
    found = (lexicon.gendered().get("ms" if part == "miss" else part) for part in re.findall(r"[\w-]+", word))
    return next((group.name for group, _ in filter(None, found)), None)


def _with_real_breaks(string: re.Match[str]) -> str:
    """A JSON string at the same length, in which an escaped line break does not join the word after it."""
    return re.sub(r"\\.", lambda escape: " \n" if escape[0][1] in "nrt" else escape[0], string[0])


def _whole(text: str, spans: Sequence[Span]) -> list[str]:
    """Each name as it is said aloud: a form's two halves together, and "Smith, John" turned round."""
    said = [" ".join(text[start:end].split(", ")[::-1]) for start, end in spans]
    parts = [(name_part(text, start), i) for i, (start, _) in enumerate(spans) if name_part(text, start)]
    while len(parts) > 1:
        (first, i), (last, j) = sorted(parts[:2])
        paired = first != last and abs(i - j) == 1 and "}" not in text[spans[min(i, j)][1] : spans[max(i, j)][0]]
        if paired:
            said[i] = said[j] = f"{said[i]} {said[j]}"
        del parts[: 2 if paired else 1]
    return said


def _people(text: str, spans: Sequence[Span]) -> tuple[list[str], list[Mention]]:
    """Each person's fullest name, in order of appearance, and the mentions of their names and titles."""
    said, titles = _whole(text, spans), [_TITLE.search(text, max(0, start - 7), start) for start, _ in spans]
    forms, pronoun_sex = [], dict[Name, str]()
    for name, title, (_, end), (then, _) in zip(said, titles, spans, [*spans[1:], (len(text), 0)], strict=False):
        word = title[0].strip("(). ").lower() if title else ""
        forms.append(form := Name(words_of(name), word, sex_of(word)))
        if (pronoun := grammar.PRONOUN.search(text, end, then)) and pronoun[0].lower() in ("he", "she"):
            pronoun_sex.setdefault(form, grammar.pronoun_gender(pronoun[0]))
    names: dict[int, list[str]] = {}
    mentions = []
    for person, name, title, span in zip(link(forms, pronoun_sex), said, titles, spans, strict=True):
        names.setdefault(person, []).append(name)
        mentions.append(Mention(*span, "name", "name", person))
        if title and not title["doctor"]:
            mentions.append(Mention(*title.span(), "sex", "title", person))
    return [max(own, key=lambda name: (len(name), not name.isupper())) for own in names.values()], mentions


def _without_values(text: str, spans: Sequence[Span], data_start: int) -> list[Span]:
    """In data, one word alone may be a colour or a city. It is a name only if it is part of one elsewhere."""
    sure = (text[start:end] for start, end in spans if start < data_start or " " in text[start:end])
    parts = {word for name in sure for word in name.lower().split()}
    return [(start, end) for start, end in spans if text[start:end].lower().split()[0] in parts]


def _name_in(text: str, found: Sequence[Mention]) -> str | None:
    """In a text that names nobody else, an address such as ann.lee@ names someone by itself."""
    names = (re.findall(r"[^\W\d_]+", text[m.start : m.end].partition("@")[0]) for m in found)
    return next((" ".join(words).title() for words in names if len(words) > 1), None)


def _in_other_scripts(text: str, mentions: Sequence[Mention]) -> Iterator[Mention]:
    """A name that is given again in another script, straight after it, and wherever else that stands."""
    beside = ((_OTHER_SCRIPT.match(text, m.end), m.person) for m in mentions if m.role == "name")
    for spelling, person in {found[1]: person for found, person in beside if found}.items():
        yield from (Mention(*at.span(), "name", "link", person) for at in re.finditer(re.escape(spelling), text))


def _clear_of(taken: Iterable[Sequence[Any]], mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions that overlap no span that is taken, and no earlier one of their own."""
    places, clear = {at for start, end, *_ in taken for at in range(start, end)}, []
    for mention in mentions:
        if places.isdisjoint(own := range(mention.start, mention.end)):
            places.update(own)
            clear.append(mention)
    return clear


def _within(mention: Mention, spans: Sequence[Span]) -> bool:
    return any(start <= mention.start and mention.end <= end for start, end in spans)


def _gendered(text: str, known: Sequence[Mention]) -> Iterator[Mention]:
    """Pronouns, and nouns for one person. Someone's mother or son is a fact of the case, and is left out."""
    for match in grammar.PRONOUN.finditer(text):
        yield Mention(*match.span(), "sex", "pronoun")
    for match in grammar.term_pattern(*lexicon.neutral()).finditer(text):
        titled = match[0][0].isupper() and re.match(r"(?:['\u2019]s)? [A-Z][a-z]", text[match.end() :])
        named = [m.person for m in known if m.role == "name" and text[match.end() : m.start] in (" ", ", ")]
        if not (titled and not named) and (not _owned(text, match.start()) or match[0].lower() in _PARTNERS):
            yield Mention(*match.span(), "sex", "noun", named[0] if named else None)


def _owned(text: str, at: int) -> bool:
    return (
        re.search(
            r"(?i)(?:\b(?:his|her|their)|\w['\u2019]s(?<!he.s)) (?:(?!an? )[\w-]+ )?$", text[max(0, at - 40) : at]
        )
        is not None
    )


def _resolved(text: str, names: Sequence[str], mentions: list[Mention]) -> Cast:
    """A person's sex is told by a title or a noun, by the pronouns if they are alone, or else by their name."""
    told = {m.person: sex_of(text[m.start : m.end]) for m in mentions if m.attribute == "sex" and m.person is not None}
    sexes = [told.get(i) or lexicon.sex_of_name(name) for i, name in enumerate(names)]
    used = {sex_of(text[m.start : m.end]) for m in mentions if m.role == "pronoun"}
    if len(names) == len(used) == 1 and not told.get(0):
        sexes = list(used)
    mentions, sexes = pronouns.resolved(text, mentions, sexes)
    return Cast(text, tuple(map(Person, names, sexes)), tuple(mentions))
