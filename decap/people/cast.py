"""Who is in a text: each named person, and every word that tells who someone is."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from decap.core.steps import Span
from decap.models.protocols import Entity, Tagger
from decap.people import grammar, lexicon
from decap.people.mention import Mention
from decap.people.stated import is_a_trait, stated

# Keeps texts apart while they are read and changed as one.
BREAK = "\n\x1e\n"
PLACEHOLDER = "{name}"

_CAPITALISED = r"[A-Z\u00c0-\u00de\u0100-\u017f][\w'\u2019-]*\w(?<!['\u2019]s)"
_TITLES = r"(?i:mr|mrs|ms|miss|mx)"
_TITLE = re.compile(rf"\b{_TITLES}\.? $")
# Places where a name stands, whatever the tagger makes of it.
_NAMED = re.compile(
    rf"(?:\b(?:M(?:r|rs|s|iss|x)|Dr)\.? |(?im:^(?:full )?name: ?)|(?i:\b(?:my|his|her|their|['\u2019]s) name is ))"
    rf"({_CAPITALISED}(?: {_CAPITALISED}){{0,2}})(?!\w)"
)
_SURNAME_FIRST = re.compile(rf"(?im:^(?:full )?name: ?)({_CAPITALISED}, {_CAPITALISED})[ \r]*(?:\n|$)")
_PART = re.compile(r"(?i)(?:(first|given|fore)|last|family|sur)[ _]?name[\"']? ?[:=>] ?[\"']?$")
_LEADS_UP = re.compile(r"(?: (?!(?:and|or|but|than|with|to)\b)[a-z-]+){0,3} ")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_FIRST_DOT_LAST = re.compile(r"[a-z]{2,}\.[a-z]{2,}(?=\d*@)")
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
    spans = _names(text, entities, emails)
    names, owners = _people(_whole(text, spans))
    mentions = [Mention(*span, "name", "name", owner) for span, owner in zip(spans, owners, strict=True)]
    for name in list(mentions):
        if title := _TITLE.search(text, max(0, name.start - 6), name.start):
            mentions.append(Mention(*title.span(), "sex", "title", name.person))
    if not names:  # An address such as ann.lee@ names someone by itself.
        names = [m[0].replace(".", " ").title() for s, _ in emails[:1] if (m := _FIRST_DOT_LAST.match(text, s))]
        names = [
            name for name in names if name.split()[0].lower() in lexicon.first_names() or re.search(r"\bI\b", text)
        ]
    mentions += _emails(text, emails, names)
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


def name_part(text: str, at: int) -> str | None:
    """Whether a label such as "Surname:" says that the name here is a first or a last one."""
    return ("first" if label[1] else "last") if (label := _PART.search(text, max(0, at - 24), at)) else None


def _whole(text: str, spans: Sequence[Span]) -> list[str]:
    """Each name as it is said aloud: a form's two halves together, and "Smith, John" turned round."""
    said = [" ".join(text[start:end].split(", ")[::-1]) for start, end in spans]
    parts = [(name_part(text, start), i) for i, (start, _) in enumerate(spans) if name_part(text, start)]
    for pair in zip(parts[::2], parts[1::2], strict=False):
        (first, i), (last, j) = sorted(pair)
        if first != last:
            said[i] = said[j] = f"{said[i]} {said[j]}"
    return said


def _names(text: str, entities: Sequence[Entity], emails: Sequence[Span]) -> list[Span]:
    """A name that was found once is a name wherever it stands, unless the tagger says that it is a place there."""
    spans = [(start, end) for start, end, kind in entities if kind == "PER" and not _is_plain(text[start:end])]
    spans = [(start, end) for start, end in spans if not is_a_trait(text[start:end])]
    spans += [match.span(1) for pattern in (_NAMED, _SURNAME_FIRST) for match in pattern.finditer(text)]
    spans += [match.span() for match in re.finditer(_CAPITALISED, text) if name_part(text, match.start())]
    spans += [match.span() for match in re.finditer(re.escape(PLACEHOLDER), text)]
    spans = [span for span in spans if not any(s <= span[0] < e for s, e in emails)]
    others = [*emails, *((e.start, e.end) for e in entities if e.kind != "PER" and " " in text[e.start : e.end])]
    whole = {text[start:end] for start, end in spans}
    parts = {part for name in whole for part in name.split() if len(part) > 2 and not _is_plain(part)} - {PLACEHOLDER}
    places = [(e.start, e.end) for e in entities if e.kind == "LOC" and grammar.before(text, e.start)[0] in _AT]
    for match in grammar.term_pattern(*whole, *parts, ignore_case=False).finditer(text) if whole else ():
        elsewhere = any(s <= match.start() < e for s, e in (places if " " in match[0] else [*places, *others]))
        if not elsewhere and (not match[0].islower() or match[0] in whole) and not _is_plain(match[0]):
            spans += [match.span()] * (not any(s <= match.start() < e for s, e in emails))
    merged: list[Span] = []
    for start, end in sorted(span for span in spans if not _is_a_date(text, *span)):
        start += len(title[0]) if (title := re.match(rf"(?:{_TITLES}|Dr)\.? ", text[start:end])) else 0
        if merged and text[merged[-1][1] : start] in ("", " "):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


_AT = grammar.words("in to from at of near")


def _is_a_date(text: str, start: int, end: int) -> bool:
    beside = re.match(r" \d", text[end:]) or grammar.before(text, start)[0] in ("in", "since", "until", "last", "next")
    return bool(beside) and text[start:end].title() in calendar.month_name


def _is_plain(word: str) -> bool:
    """A word that is a name only as part of a longer one."""
    word = word.lower()
    common = grammar.ends_phrase(word) and word not in ("will", "may")
    return len(word) < 2 or common or word in lexicon.gendered() or bool(re.fullmatch(_TITLES, word))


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


def _emails(text: str, spans: Sequence[Span], names: Sequence[str]) -> Iterator[Mention]:
    """An address that holds part of a person's name."""
    for start, end in spans:
        local = grammar.plain(text[start:end].partition("@")[0])
        held = [sum(len(p) for p in re.findall(r"\w{2,}", grammar.plain(name)) if p in local) for name in names]
        if any(held):
            yield Mention(start, end, "name", "email", held.index(max(held)))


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
    """A pronoun is the last person named who is known to be of its sex, or else the last whose sex is not known."""
    told = {m.person: sex_of(text[m.start : m.end]) for m in mentions if m.attribute == "sex" and m.person is not None}
    sexes = [told.get(i) or lexicon.sex_of_name(name) for i, name in enumerate(names)]
    used = {sex_of(text[m.start : m.end]) for m in mentions if m.role == "pronoun"}
    if len(names) == len(used) == 1 and not told.get(0):
        sexes = list(used)
    recent = list(range(len(names)))
    for i, mention in enumerate(mentions):
        if mention.role == "name" and mention.person is not None:
            recent.insert(0, recent.pop(recent.index(mention.person)))
        elif mention.role == "pronoun":
            sex = sex_of(text[mention.start : mention.end])
            if fitting := [p for p in recent if sexes[p] == sex] or [p for p in recent if not sexes[p]]:
                sexes[fitting[0]], mentions[i] = sex, mention._replace(person=fitting[0])
    return Cast(text, tuple(map(Person, names, sexes)), tuple(mentions))
