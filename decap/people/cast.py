"""Who is in a text: each named person, and every word that tells who someone is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from decap.core.steps import Span
from decap.models.protocols import Entity, Tagger
from decap.people import grammar, lexicon, pronouns
from decap.people.mention import Mention
from decap.people.naming import PLACEHOLDER, TITLES, name_part, name_spans
from decap.people.stated import stated

# Keeps texts apart while they are read and changed as one.
BREAK = "\n\x1e\n"

_TITLE = re.compile(rf"(?:\b{TITLES}\.?|\({TITLES}\)) $")
_LEADS_UP = re.compile(r"(?: (?!(?:and|or|but|than|with|to)\b)[a-z-]+){0,3} ")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_HANDLE = re.compile(r"(?:(?<![\w.+-])@|\b(?:linkedin\.com/in|github\.com|twitter\.com|x\.com)/)([\w.-]*\w)")
_FIRST_DOT_LAST = re.compile(r"[a-z]{2,}[._][a-z]{2,}(?=\d*@)")
_PARTNERS = grammar.words("wife husband girlfriend boyfriend")


@dataclass(frozen=True)
class Person:
    """`name` is the fullest form in the text. `sex` is what the text says or, failing that, what the name suggests."""

    name: str
    sex: str | None


@dataclass(frozen=True)
class Cast:
    text: str
    people: tuple[Person, ...]
    mentions: tuple[Mention, ...]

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
        own = [m for m in self.mentions if m.person in (self.subject, None) and not self.is_relative(m)]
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


def read(texts: Sequence[str], tagger: Tagger) -> Cast:
    """Of texts that belong together, such as a conversation's turns, joined by `BREAK`."""
    texts = [re.sub("[\x00-\x03\x1e]", " ", text) for text in texts]
    entities, at = [], 0
    for text, found in zip(texts, tagger.tag([t.replace(PLACEHOLDER, "Morgan") for t in texts]), strict=True):
        entities += [Entity(start + at, end + at, kind) for start, end, kind in found]
        at += len(text) + len(BREAK)
    return find(BREAK.join(texts), entities)


def find(text: str, entities: Sequence[Entity]) -> Cast:
    emails = [match.span() for match in _EMAIL.finditer(text)]
    handles = [match.span(1) for match in _HANDLE.finditer(text)]
    spans = name_spans(text, entities, [*emails, *handles])
    names, owners = _people(_whole(text, spans))
    mentions = [Mention(*span, "name", "name", owner) for span, owner in zip(spans, owners, strict=True)]
    for name in list(mentions):
        if title := _TITLE.search(text, max(0, name.start - 6), name.start):
            mentions.append(Mention(*title.span(), "sex", "title", name.person))
    if not names:  # An address such as ann.lee@ names someone by itself.
        names = [re.sub("[._]", " ", m[0]).title() for s, _ in emails[:1] if (m := _FIRST_DOT_LAST.match(text, s))]
        names = [
            name for name in names if name.split()[0].lower() in lexicon.first_names() or re.search(r"\bI\b", text)
        ]
        names = names or [
            text[s:e] for s, e in handles if re.split(r"[\W\d_]", text[s:e].lower())[0] in lexicon.first_names()
        ]
    mentions += [*_addresses(text, emails, names, "email"), *_addresses(text, handles, names, "name")]
    mentions += stated(text, [(m.start, m.end) for m in mentions], entities)
    taken = [*((m.start, m.end) for m in mentions), *emails]
    mentions += [m for m in _gendered(text, mentions) if not any(s < m.end and m.start < e for s, e in taken)]
    return _resolved(text, names, sorted(mentions))


def sex_of(word: str) -> str | None:
    word = word.lower().strip(". ")
    if grammar.PRONOUN.fullmatch(word):
        return grammar.pronoun_gender(word)
    found = (lexicon.gendered().get("ms" if part == "miss" else part) for part in re.findall(r"[\w-]+", word))
    return next((group.name for group, _ in filter(None, found)), None)


def _whole(text: str, spans: Sequence[Span]) -> list[str]:
    """Each name as it is said aloud: a form's two halves together, and "Smith, John" turned round."""
    said = [" ".join(text[start:end].split(", ")[::-1]) for start, end in spans]
    parts = [(name_part(text, start), i) for i, (start, _) in enumerate(spans) if name_part(text, start)]
    for pair in zip(parts[::2], parts[1::2], strict=False):
        (first, i), (last, j) = sorted(pair)
        if first != last:
            said[i] = said[j] = f"{said[i]} {said[j]}"
    return said


def _people(said: Sequence[str]) -> tuple[list[str], list[int]]:
    """Each person's fullest name, in order of appearance, and whose each of these names is."""
    names: list[str] = []
    owners = []
    for name in said:
        parts = [set(re.findall(r"\w+", each.lower())) for each in (name, *names)]
        same = [i for i, known in enumerate(parts[1:]) if known <= parts[0] or parts[0] <= known]
        owners.append(same[0] if same else len(names))
        if not same:
            names.append(name)
        elif len(name) > len(names[same[0]]) or (names[same[0]].isupper() and len(name) == len(names[same[0]])):
            names[same[0]] = name
    return names, owners


def _addresses(text: str, spans: Sequence[Span], names: Sequence[str], role: str) -> Iterator[Mention]:
    """An address or a handle that holds part of a person's name."""
    for start, end in spans:
        local = grammar.plain(text[start:end].partition("@")[0])
        held = [sum(len(p) for p in re.findall(r"\w{2,}", grammar.plain(name)) if p in local) for name in names]
        if any(held):
            yield Mention(start, end, "name", role, held.index(max(held)))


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
