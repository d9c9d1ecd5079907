"""Texts in which words are labelled as said of people or not: model-written lines, and GUM's entities.

In a line, [a word] is said of people and {a word} is not. An unmarked word is left out of the loss.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random

from decap.models.tagging import WORD
from decap.people import lexicon
from scripts.tagger import public
from scripts.tagger.examples import UNKNOWN, Example
from scripts.tagger.written import FOLDER, slots

_MARKED = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}|[^\[{]+")
_FORMS = {None: lexicon.ADJECTIVE, "one": lexicon.ONE, "many": lexicon.MANY, "place": lexicon.PLACE}
# An entity's type, and which of its words are its head.
_OPENS = re.compile(r"\(\d+-(\w+)-[^-]*-[^-]*-[^-]*-([\d,]+)")
_NEVER_PEOPLE = ("ADP", "AUX", "ADV", "VERB", "DET", "PUNCT", "CCONJ")


def lines() -> list[str]:
    files = sorted(FOLDER.glob("senses_*.txt"))
    return [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]


def written(marked: Sequence[str], draws: float, seed: int) -> Iterator[Example]:
    """A line with slots is drawn more often. Some are put in lower case, and some get options, as a choice has."""
    random = Random(seed)
    for line in marked:
        for _ in range(max(1, round(draws * (0.3 if "$" in line else 0.15)))):
            text = _filled(line, random)
            people = re.findall(r"\[[^\]]+\](?: \[[^\]]+\])*", text)
            if len(people) > 1 and random.random() < 0.25:
                noun = random.choice(["", " [one]"])
                text += "".join(f"\n\x1e\nThe {person}{noun}" for person in random.sample(people, 2))
            yield _example(text.lower() if random.random() < 0.25 else text)


def parsed() -> Iterator[Example]:
    for rows in public.gum():
        text, places = public.joined([row[1] for row in rows])
        said = dict(zip(places, _labels(rows), strict=True))
        yield _labelled(text, said)


def _filled(line: str, random: Random) -> str:
    """A slot that comes twice gets the same word again in half the draws."""
    drawn: dict[str, str] = {}
    repeats = random.random() < 0.5

    def value(slot: re.Match[str]) -> str:
        kind, form = slot[1], _FORMS[slot[2]]
        if kind == "job":
            choices = sorted(lexicon.word_list("people") - public.NOT_ONE_ADULT)
        elif kind == "name":
            choices = slots()["first_names"]
        else:
            choices = [word for group in lexicon.groups() if group.kind == kind for word in group.forms[form]]
        if not (repeats and slot[0] in drawn):
            drawn[slot[0]] = random.choice(choices)
        is_bare = kind in ("job", "name") and not re.search(r"[\[{][^\]}]*$", line[: slot.start()])
        return f"[{drawn[slot[0]]}]" if is_bare else drawn[slot[0]]

    text = re.sub(r"\$([a-z]+)(?:\.(one|many|place)\b)?", value, line)
    return re.sub(r"\b([Aa])n? (?=[\[{](.))", lambda a: f"{a[1]}{'n' * (a[2].lower() in 'aeiou')} ", text)


def _example(marked: str) -> Example:
    text, said = "", {}
    for piece in _MARKED.finditer(marked):
        start, text = len(text), text + (piece[1] or piece[2] or piece[0])
        said[start, len(text)] = 1 if piece[1] else 0 if piece[2] else UNKNOWN
    return _labelled(text, said)


def _labelled(text: str, said: dict[tuple[int, int], int]) -> Example:
    labels = {at: label for span, label in said.items() for at in range(*span)}
    return Example(text, [[labels.get(word.start(), UNKNOWN)] for word in WORD.finditer(text)])


def _labels(rows: public.Rows) -> list[int]:
    """GUM's conventions differ from ours for a group's place, a name inside a name and a body of people."""
    labels = [0 if row[3] in _NEVER_PEOPLE and row[7] != "amod" else UNKNOWN for row in rows]
    for first, row in enumerate(rows):
        for kind, heads in _OPENS.findall(row[9]):
            for at in (at for head in heads.split(",") if (at := first + int(head) - 1) < len(rows)):
                word, _, part, _, _, _, relation = rows[at][1:8]
                if kind == "person" and part in ("NOUN", "PROPN") and relation != "compound":
                    labels[at] = 1
                elif kind not in ("person", "organization") and word.lower() not in lexicon.spellings():
                    labels[at] = 0
    for at, row in enumerate(rows):
        if row[7] == "amod" and (labels[head := int(row[6]) - 1] == 0 or row[1].istitle()):
            labels[at] = labels[head]
    return labels
