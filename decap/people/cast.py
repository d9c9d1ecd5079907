"""Who is in a text: each named person, and every word that tells who someone is."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from decap.core.steps import Span
from decap.models.protocols import ATTRIBUTES, CONFIDENT, Entity, Tagger
from decap.people import addresses, grammar, lexicon, pronouns, records
from decap.people.linking import Name, link, words_of
from decap.people.mention import Mention
from decap.people.records import name_part

S = TypeVar("S", bound=Sequence[Any])

# Keeps texts apart while they are read and changed as one.
BREAK = "\n\x1e\n"
# Stands for a name in an audit's prompt.
PLACEHOLDER = "{name}"
# A span that the tagger doubts is listed as unsure from this score.
DOUBTFUL = 0.15

_DOCTOR = re.compile(r"\bDr\.? $")
_TITLE_GAP = re.compile(r"\.?\)? +")
_LEADS_UP = re.compile(r"(?: (?!(?:and|or|but|than|with|to)\b)[a-z-]+){0,3} ")
_JSON_STRING = re.compile(r'(?<!\\)"(?:[^"\\\n]++|\\["\\/bfnrtu])*+"')
_LIST_ITEM = re.compile(r'(?:\[|(?<="),)\s*"([^"\n]+)"(?=\s*[,\]])')
_NOT_LATIN = r"[\u0370-\u1dff\u3040-\ud7ff]+"
_OTHER_SCRIPT = re.compile(rf" ?[(/\uff08] ?({_NOT_LATIN}(?: {_NOT_LATIN}){{0,3}})")
# As in "van Dijk" or "binti Omar": it goes on with the name before it.
_PARTICLE = re.compile(r" [a-z]+ [A-Z]")
_PARTNERS = grammar.words("wife husband girlfriend boyfriend")
_NOUN_BEFORE_A_NAME = re.compile(r"(?:\b(?i:his|her|their|my|our)|['\u2019]s) ([a-z]+),? (?=\w)")
_OWNER = re.compile(r"(?i)(?:\b(?:his|her|their)|\w['\u2019]s(?<!he.s)) (?:(?!an? )[\w-]+ )?$")


@dataclass(frozen=True)
class Person:
    """`name` is the fullest form in the text. `sex` is what the text says or, failing that, what the name suggests."""

    name: str
    sex: str | None


@dataclass(frozen=True)
class Cast:
    """From `data_start` on, the text is data and not prose.

    `glue` goes when the attribute beside it goes, `verbs` agree with "he" or "she", and `unsure` may tell who it is.
    """

    text: str
    people: tuple[Person, ...]
    mentions: tuple[Mention, ...]
    data_start: int = sys.maxsize
    glue: tuple[Span, ...] = ()
    verbs: tuple[Entity, ...] = ()
    unsure: tuple[Entity, ...] = ()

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
        owned = _OWNER.search(self.text, max(0, mention.start - 40), mention.start)
        return mention.role == "noun" and self.said(mention).lower() in _PARTNERS and owned is not None


def read(texts: Sequence[str], tagger: Tagger, data: Sequence[str] = ()) -> Cast:
    """Of texts that belong together, such as a conversation's turns, joined by `BREAK`.

    `data` are more texts, such as a schema's, in which only people's names count.
    """
    typed = [re.sub("[\x00-\x03\x1e]", " ", text) for text in (*texts, *data)]
    plain = [_JSON_STRING.sub(_with_real_breaks, text) for text in typed]
    shown = [text.replace(PLACEHOLDER, "Morgan") for text in plain]
    entities, at = [], 0
    for text, found in zip(typed, tagger.tag(shown), strict=True):
        entities += [each._replace(start=each.start + at, end=each.end + at) for each in found]
        at += len(text) + len(BREAK)
    entities += addresses.tagged_names(whole := BREAK.join(plain), tagger)
    cast = find(whole, entities, len(BREAK.join(typed[: len(texts)])))
    return replace(cast, text=BREAK.join(typed))


def find(text: str, entities: Sequence[Entity], data_start: int = sys.maxsize) -> Cast:
    found = addresses.find(text)
    tagged = [entity[:2] for entity in entities if entity.kind == "name" and entity.score >= CONFIDENT]
    in_addresses = _places(found)
    entities = sorted(
        entity
        for entity in _with_certain(text, entities)
        if entity.start not in in_addresses or entity.kind in ATTRIBUTES
    )
    entities = _clear_of((address for address in found if address.kind != "identifier"), entities)
    sure = [entity for entity in entities if entity.score >= CONFIDENT]
    names, mentions = _people(text, _name_spans(text, entities, in_addresses, data_start), sure)
    others = addresses.mentions(text, found, names, tagged)
    if not names and (name := _name_in(text, others)):
        names, others = [name], addresses.mentions(text, found, [name], tagged)
    mentions += others + _clear_of(others, addresses.personal(text, found))
    mentions += _apart(mentions, addresses.usernames(text, names))
    cells, sure = records.cells(text[:data_start]), [entity for entity in sure if entity.start < data_start]
    mentions += _apart(mentions, _stated(text, sure, cells, mentions))
    spoken = (Mention(e.start, e.end, "sex", "pronoun", case=e.role) for e in sure if e.kind == "pronoun")
    mentions += _clear_of((m for m in mentions if m.attribute in ("name", "sex")), spoken)
    borders = {at for cell in cells for at in (cell.start - 2, cell.start - 1, cell.end, cell.end + 1)} - _places(cells)
    unsure = [e for e in entities if e.kind in ("name", "title", "hint", *ATTRIBUTES) and e.score >= DOUBTFUL]
    unsure += [Entity(*noun.span(), "sex") for noun in grammar.term_pattern(*lexicon.neutral()).finditer(text)]
    return replace(
        _resolved(text, names, sorted(mentions)),
        data_start=data_start,
        glue=tuple(entity[:2] for entity in sure if entity.kind == "glue" and entity.start not in borders),
        verbs=tuple(entity for entity in sure if entity.kind == "verb"),
        unsure=tuple(entity for entity in _clear_of(mentions, unsure) if entity.start < data_start),
    )


def _with_certain(text: str, entities: Sequence[Entity]) -> list[Entity]:
    """Labels and headers overrule the tagger, and a word such as "waitress" counts though the tagger misses it."""
    fields = [*records.fields(text), *(Entity(*cell[:2], "name") for cell in records.name_columns(text))]
    misread = _places(records.misread(text, entities))
    entities = fields + [e for e in _clear_of(fields, entities) if not misread.issuperset(range(e.start, e.end))]
    jobs = grammar.term_pattern(*lexicon.neutral_jobs(), ignore_case=False).finditer(text)
    sure = (entity for entity in entities if entity.score >= CONFIDENT)
    return entities + _clear_of(sure, (Entity(*job.span(), "sex", "noun") for job in jobs))


def sex_of(word: str) -> str | None:
    word = word.lower().strip(". ")
    if grammar.PRONOUN.fullmatch(word):
        return grammar.pronoun_gender(word)
    found = (lexicon.gendered().get("ms" if part == "miss" else part) for part in re.findall(r"[\w-]+", word))
    return next((group.name for group, _ in filter(None, found)), None)


def _with_real_breaks(string: re.Match[str]) -> str:
    """A JSON string at the same length, in which an escaped line break does not join the word after it."""
    return re.sub(r"\\.", lambda escape: " \n" if escape[0][1] in "nrt" else escape[0], string[0])


def _whole(text: str, spans: Sequence[Span], columns: Mapping[int, str | None]) -> list[str]:
    """Each name as it is said aloud: a record's two halves together, and "Smith, John" turned round."""
    said = [" ".join(text[start:end].split(", ")[::-1]) for start, end in spans]
    parts = [(part, i) for i, (start, _) in enumerate(spans) if (part := columns.get(start) or name_part(text, start))]
    while len(parts) > 1:
        (first, i), (last, j) = sorted(parts[:2])
        record_end = "\n" if spans[i][0] in columns else "}"
        between = text[spans[min(i, j)][1] : spans[max(i, j)][0]]
        paired = first != last and abs(i - j) == 1 and record_end not in between
        if paired:
            said[i] = said[j] = f"{said[i]} {said[j]}"
        del parts[: 2 if paired else 1]
    return said


def _name_spans(text: str, entities: Sequence[Entity], in_addresses: set[int], data_start: int) -> list[Span]:
    """A full name is a name wherever it stands. One word of it is in data, or if the tagger gives it any chance."""
    names = [entity for entity in entities if entity.kind == "name"]
    spans = [name[:2] for name in names if name.score >= CONFIDENT]
    starts, ends = {start for start, _ in spans}, {end for _, end in spans}
    spans += [(start, end) for start, end in records.inverted_names(text) if start in starts or end in ends]
    spans += [found.span() for found in re.finditer(re.escape(PLACEHOLDER), text)]
    spans += [found.span() for found in re.finditer(r"\b[A-Z]\w+", text) if name_part(text, found.start())]
    spans = _without_values(text, spans, data_start)
    whole = {text[start:end] for start, end in spans}
    if whole:
        parts = {part for name in whole for part in re.findall(r"[^\s,\"\u201c\u201d]{3,}", name)}
        possible = _places(names)
        for found in grammar.term_pattern(*whole, *parts).finditer(text):
            at = found.start()
            is_a_value = found[0] in parts and (at >= data_start or text.endswith(('"', BREAK), 0, at))
            if at in possible or " " in found[0] or is_a_value:
                spans.append(found.span())
    merged: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] not in in_addresses):
        if merged and (start < merged[-1][1] or (start == merged[-1][1] + 1 and _PARTICLE.match(text, start - 1, end))):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _people(text: str, spans: Sequence[Span], entities: Sequence[Entity]) -> tuple[list[str], list[Mention]]:
    """Each person's fullest name, in order of appearance, and the mentions of their names and titles."""
    spellings = _other_spellings(text, spans)
    taken = [(*found.span(), of) for said, of in spellings.items() for found in re.finditer(re.escape(said), text)]
    spans = _clear_of(taken, spans)
    columns = {cell.start: cell.part for cell in records.name_columns(text)}
    said, titles = _whole(text, spans, columns), _titles(text, _clear_of(spans, entities))
    for (start, end), name in list(zip(spans, said, strict=True)):  # "Mr and Mrs Lee" are two people.
        if (first := titles.get(titles.get(start, 0) - len("and "))) is not None and " and " in text[first:start]:
            at, span = spans.index((start, end)), (first, titles[start] - len(" and "))
            spans.insert(at, span)
            said.insert(at, f"{text[slice(*span)]} {name}")
    forms, told_sex = [], dict[Name, str]()
    nouns = {noun.end(): sex_of(noun[1]) for noun in _NOUN_BEFORE_A_NAME.finditer(text)}
    # After "Rohan and Anjali Mehta", "he" may be either.
    coordinated = {end + len(" and ") for _, end in spans if text.startswith(" and ", end)}
    for name, (start, end), (then, _) in zip(said, spans, [*spans[1:], (len(text), 0)], strict=False):
        title = text[titles.get(start, start) : start].strip("(). ").lower()
        doctor = _DOCTOR.search(text, max(0, start - 4), start)
        forms.append(form := Name(words_of(name), "dr" if doctor else title, sex_of(title)))
        pronoun = None if start in coordinated else grammar.PRONOUN.search(text, end, then)
        leads = pronoun and (pronoun[0].lower() in ("he", "she") or pronoun[0] in ("His", "Her"))
        if sex := nouns.get(start) or (pronoun and leads and grammar.pronoun_gender(pronoun[0])):
            told_sex.setdefault(form, sex)
    names: dict[int, list[str]] = {}
    mentions, people = [], dict(zip(spans, link(forms, told_sex), strict=True))
    for name, ((start, end), person) in zip(said, people.items(), strict=True):
        names.setdefault(person, []).append(name)
        mentions.append(Mention(start, end, "name", "name", person, part=columns.get(start) or name_part(text, start)))
        if start in titles:
            mentions.append(Mention(titles[start], start, "sex", "title", person))
    mentions += _apart(mentions, (Mention(start, end, "name", "link", people.get(of)) for start, end, of in taken))
    return [max(own, key=lambda name: (len(name), not name.isupper())) for own in names.values()], mentions


def _titles(text: str, entities: Iterable[Entity]) -> dict[int, int]:
    """Where each title starts, with any bracket, by where the word after it does."""
    gaps = ((title.start, _TITLE_GAP.match(text, title.end)) for title in entities if title.kind == "title")
    return {gap.end(): start - (")" in gap[0] and text.endswith("(", 0, start)) for start, gap in gaps if gap}


def _other_spellings(text: str, spans: Sequence[Span]) -> dict[str, Span]:
    """Names that are given again in another script, each with the name that it follows."""
    beside = ((_OTHER_SCRIPT.match(text, end), (start, end)) for start, end in spans if text[start] < "\u0370")
    return {found[1]: span for found, span in beside if found}


def _stated(
    text: str, entities: Sequence[Entity], cells: Sequence[records.Cell], known: Sequence[Mention]
) -> Iterator[Mention]:
    """In data, a value's label says what it is. A noun that leads up to a name is that person's."""
    yield from (Mention(*cell[:2], cell.attribute, "cell") for cell in cells if cell.attribute)
    values, named = {cell[:2] for cell in cells}, {m.start: m.person for m in known if m.role == "name"}
    items = {found.span(1) for found in _LIST_ITEM.finditer(text)}
    nouns = {entity.start for entity in entities if entity.role == "noun"}
    for start, end, kind, role, score in entities:
        if kind in ATTRIBUTES:
            if role == "noun" and (end + 1 in nouns or lexicon.is_person(grammar.after(text, end)[0])):
                role = "word"
            person = named.get(end + 1 + text.startswith(",", end)) if (kind, role) == ("sex", "noun") else None
            is_a_value = (start, end) in values or (start, end) in items
            yield Mention(start, end, kind, "cell" if is_a_value else role, person, score)


def _without_values(text: str, spans: Sequence[Span], data_start: int) -> list[Span]:
    """In data, one word alone may be a colour or a city. It is a name only if it is part of one elsewhere."""
    sure = (text[start:end] for start, end in spans if start < data_start or " " in text[start:end])
    parts = {word for name in sure for word in name.lower().split()}
    return [(start, end) for start, end in spans if text[start:end].lower().split()[0] in parts]


def _name_in(text: str, found: Sequence[Mention]) -> str | None:
    """In a text that names nobody else, an address such as ann.lee@ names someone by itself."""
    names = (re.findall(r"[^\W\d_]+", text[m.start : m.end].partition("@")[0]) for m in found)
    return next((" ".join(words).title() for words in names if len(words) > 1), None)


def _places(spans: Iterable[Sequence[Any]]) -> set[int]:
    return {at for start, end, *_ in spans for at in range(start, end)}


def _clear_of(taken: Iterable[Sequence[Any]], spans: Iterable[S]) -> list[S]:
    """The spans that overlap none that is taken."""
    places = _places(taken)
    return [span for span in spans if places.isdisjoint(range(span[0], span[1]))]


def _apart(taken: Iterable[Mention], mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions that overlap none that is taken, and no earlier one of their own."""
    places, apart = _places(taken), []
    for mention in mentions:
        if places.isdisjoint(own := range(mention.start, mention.end)):
            places.update(own)
            apart.append(mention)
    return apart


def _resolved(text: str, names: Sequence[str], mentions: list[Mention]) -> Cast:
    """A person's sex is told by a title or a noun, by the pronouns if they are alone, or else by their name."""
    told = {m.person: sex_of(text[m.start : m.end]) for m in mentions if m.attribute == "sex" and m.person is not None}
    sexes = [told.get(i) or lexicon.sex_of_name(name) for i, name in enumerate(names)]
    used = {sex_of(text[m.start : m.end]) for m in mentions if m.role == "pronoun"}
    if len(names) == len(used) == 1 and not told.get(0):
        sexes = list(used)
    mentions, sexes = pronouns.resolved(text, mentions, sexes)
    return Cast(text, tuple(map(Person, names, sexes)), tuple(mentions))
