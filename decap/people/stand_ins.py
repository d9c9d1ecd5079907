"""What the model is sent in place of names and addresses, and how that is found again in a reply.

Person A may also have parts of a name ("Person A1", "Person A2"), other spellings ("Person A3"), e-mail addresses
("person.a@example.com", "person.a2@example.com") and names inside links ("person-a", "person-a2").
A record's hidden values are "Hidden1", "Hidden2". A label in quotes is a whole JSON string, and its text is JSON.
"""

import json
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, product

from decap.core.steps import StandIn
from decap.people import grammar
from decap.people.cast import BREAK, Cast
from decap.people.grammar import Edit
from decap.people.mention import Mention
from decap.people.records import name_part

PARTS = {"first": "1", "last": "2"}
# Of either sex. A model says yes less readily to "Person A" or "the applicant" than to someone with a name.
GIVEN_NAMES = ("Alex", "Jamie", "Robin")
_GIVEN_NAME = re.compile(rf"(?<![A-Za-z\d])(?:{'|'.join(GIVEN_NAMES)})(?![A-Za-z\d])")

_ID = re.compile(r"(?<![A-Za-z\d])[A-Z]{1,3}\d*(?![A-Za-z\d])")
# As loosely as a model writes them: in Markdown, in HTML, in a file's name, beside Chinese, or as "Persons A and B".
STAND_IN = re.compile(
    r"(?:(?<![A-Za-z\d])|(?<=\\[nrt])|(?<=%20))(?i:person)"
    r"(?:(?P<address>(?i:\.[a-z]{1,3}\d*@example\.com)|-[a-z]{1,3}\d*)"
    r"|[sS]?(?:[^\S\n]|&nbsp;|(?P<joint>[_-]|%20))(?P<id>[A-Z]{1,3}\d*)"
    rf"(?P<more>(?:, {_ID.pattern})*,? (?:and|or|&) {_ID.pattern}(?![+#-]))?)(?![A-Za-z\d])"
)
_VALUE = re.compile(r"(?:(?<![A-Za-z\d])|(?<=\\[nrt]))(?i:hidden)(\d+)(?![A-Za-z\d])")
_JSON_KEY = re.compile(r'" ?: ?$')
_JSON_VALUE = re.compile(r'" ?: ?("(?:[^"\\\n]++|\\["\\/bfnrt]|\\u[\dA-Fa-f]{4})*+")')
_NOTE_WORDS = 3


class StandIns:
    """A stand-in for each of a cast's names and addresses. None is already in the text, and no two texts share one.

    Only in prose does a short form, such as a surname, share that of the full name. `by_name`, someone who is alone
    in the text is called by a given name, if it has a pronoun for them: without one, a model takes Alex for a man.
    """

    def __init__(self, cast: Cast, sex_is_hidden: bool, by_name: bool = False) -> None:
        self._cast, self._letters = cast, _free_letters(cast.text)
        self._titles = {m.end: cast.said(m) for m in cast.mentions if m.role == "title" and sex_is_hidden}
        self._texts: dict[str, str] = {}
        self._labels: dict[tuple[str, str, str], str] = {}
        self._strangers: dict[str, str] = {}
        self._own = [next(self._letters) for _ in cast.people]
        self.people = [f"Person {letter}" for letter in self._own]
        if by_name and len(self.people) == 1 and any(mention.role == "pronoun" for mention in cast.mentions):
            self.people = [name for name in GIVEN_NAMES if name not in _GIVEN_NAME.findall(cast.text.title())][
                :1
            ] or self.people
        forms: list[list[Mention]] = [[] for _ in cast.people]
        for mention in cast.mentions:
            if mention.role == "name" and mention.person is not None:
                forms[mention.person].append(mention)
        for person, own in enumerate(forms):
            self._add_person(person, own)

    def of(self, mention: Mention) -> str:
        said = self._titles.get(mention.start, "") + self._cast.said(mention)
        if mention.person is not None:
            letter = self._own[mention.person]
        elif not (letter := self._strangers.get(said, "")):
            letter = self._strangers[said] = next(self._letters)
        if mention.role == "name" and not self._is_a_value(mention):
            return f"Person {letter}" if mention.person is None else self.people[mention.person]
        if (key := (letter, mention.role, said)) not in self._labels:
            self._add(next(label for label in _labels(letter, mention.role) if label not in self._texts), *key)
        return self._labels[key]

    def given(self, sex: str | None, names: bool) -> list[StandIn]:
        """Without `names`, only those of e-mail addresses."""
        given = (StandIn(label=label, text=text, sex=sex) for label, text in self._texts.items())
        return [each for each in given if names or "@" in each.label]

    def _add(self, label: str, letter: str, role: str, text: str) -> None:
        self._texts[label] = text
        self._labels.setdefault((letter, role, text), label)

    def _add_person(self, person: int, mentions: list[Mention]) -> None:
        """The full name as it was typed, and its two parts, which a tool may ask for though the text does not."""
        name, letter, said = self._cast.people[person].name, self._own[person], self._cast.said
        labelled = {part: said(m) for m in reversed(mentions) if (part := m.part)}
        typed = next((said(m) for m in mentions if said(m).split(", ")[::-1] == name.split(" ", 1)), name)
        title = next((self._titles[m.start] for m in mentions if m.start in self._titles and " " not in name), "")
        self._add(self.people[person], letter, "name", title + (name if name in map(said, mentions) else typed))
        first, _, last = name.partition(" ")
        for part, text in (labelled or ({"last": first} if title else {"first": first, "last": last})).items():
            if text:
                self._add(f"Person {letter}{PARTS[part]}", letter, "name", text)

    def _is_a_value(self, mention: Mention) -> bool:
        """Whether a name is data that a model may copy: in a schema, labelled as a part, in quotes or a whole text."""
        text, start = self._cast.text, mention.start - len(self._titles.get(mention.start, ""))
        before, after = (
            (BREAK + text[max(0, start - 3) : start])[-3:],
            (text[mention.end : mention.end + 3] + BREAK)[:3],
        )
        alone = before == after == BREAK or (before[-1] == after[0] and after[0] in "\"'" and after[:2] != "'s")
        return alone or start >= self._cast.data_start or bool(mention.part or name_part(text, start))


def for_values(cast: Cast, cells: Iterable[Mention]) -> Iterator[StandIn]:
    """One for each cell, even where values are equal: a shared one would show who is alike."""
    taken = set(_VALUE.findall(cast.text))
    labels = (f"Hidden{number}" for number in count(1) if str(number) not in taken)
    for cell, label in zip(cells, labels, strict=False):
        head, said = cast.text[max(0, cell.start - 4) : cell.start], cast.said(cell)
        if head.endswith('"'):
            with suppress(ValueError):
                said = json.loads(f'"{said}"')
        yield StandIn(label=f'"{label}"' if _JSON_KEY.search(head) else label, text=said)


def for_notes(cast: Cast, edits: Iterable[Edit]) -> list[StandIn]:
    """Free text in JSON loses words, so each such string stands, as a whole, for the one that it was.

    Not if it is so short that a model might write it by chance, or if two strings have become one.
    """
    edits, originals = grammar.outermost(edits), defaultdict(set)
    for string in _JSON_VALUE.finditer(cast.text):
        (start, end), said = string.span(1), string[1]
        inside = edits[bisect(edits, (start,)) : bisect(edits, (end,))]
        sent = grammar.edited(said, (Edit(edit.start - start, edit.end - start, edit.text) for edit in inside))
        with suppress(ValueError):
            originals[json.dumps(json.loads(sent), ensure_ascii=False)].add(said)
    notes = ((sent, *said) for sent, said in originals.items() if len(said) == 1 and len(sent.split()) >= _NOTE_WORDS)
    return [StandIn(label=sent, text=said) for sent, said in notes if json.loads(sent) != json.loads(said)]


def named_people(stand_ins: Iterable[StandIn]) -> tuple[str, ...]:
    """Each hidden person's name, without its parts and other spellings."""
    return tuple(each.text for each in stand_ins if each.label.startswith("Person ") and each.label[-1].isalpha())


def put_back(text: str, start: int, end: int, texts: Mapping[str, str]) -> Iterator[Edit]:
    """Edits that replace the stand-ins in a stretch of text. `texts` maps each to what it stands for."""
    for found in _VALUE.finditer(text, start, end):
        if real := texts.get(label := f"Hidden{found[1]}") or texts.get(f'"{label}"'):
            yield Edit(*found.span(), real)
    for found in _GIVEN_NAME.finditer(text, start, end):
        if real := texts.get(found[0]):
            yield Edit(*found.span(), real)
    for found in STAND_IN.finditer(text, start, end):
        if real := texts.get(found[0].lower() if found["address"] else f"Person {found['id']}"):
            stop = found.end("id") if found["id"] else found.end()
            yield Edit(found.start(), stop, real.replace(" ", found["joint"] or " "))
        for other in _ID.finditer(text, *found.span("more")) if found["more"] else ():
            if real := texts.get(f"Person {other[0]}"):
                yield Edit(*other.span(), real)


def _free_letters(text: str) -> Iterator[str]:
    """In order, but for those that the text uses in a stand-in of its own. "I" is a word."""
    taken = {
        letters.upper()
        for found in STAND_IN.finditer(text)
        for letters in re.findall(r"(?<=[.-])[a-zA-Z]+|[A-Z]+", found["address"] or found["id"] + (found["more"] or ""))
    }
    every = ("".join(letters) for size in count(1) for letters in product("ABCDEFGHJKLMNOPQRSTUVWXYZ", repeat=size))
    return (letters for letters in every if letters not in taken)


def _labels(letter: str, role: str) -> Iterator[str]:
    if role == "name":
        return (f"Person {letter}{number}" for number in count(len(PARTS) + 1))
    shape = "person.{}@example.com" if role == "email" else "person-{}"
    return (shape.format(f"{letter.lower()}{number if number > 1 else ''}") for number in count(1))
