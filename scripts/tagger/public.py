"""Text that people wrote: names in WNUT 17 and Universal NER, pronouns and their verbs in GUM, and plain prose.

None of these sources marks attributes, so a word that may state one is left out of the loss.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from random import Random

from decap.core.question import sentence_spans
from decap.data import downloads, suites
from decap.models.protocols import Entity
from decap.models.tagging import CASES, WORD
from decap.people import lexicon
from decap.people.grammar import plural, words
from scripts.tagger.examples import Example, labelled
from scripts.tagger.markup import parse
from scripts.tagger.written import slots

Rows = list[list[str]]
# A text, its spans, and its words of unknown kind.
Sentence = tuple[str, list[Entity], set[str]]

_ATTRIBUTE_SLOTS = (
    "race faith religion creed nation country migrant aged condition disabled aid illness ill build orientation gender "
    "marital parent pregnant kids man kin title garment"
)
_PLAIN = words("a an of to in and at no on for with about just back from go going through not very have new home one")
NOT_ONE_ADULT = words("people folk folks staff families community couple someone somebody teen youth youngster kid")
_SOCIAL_IQA = "socialiqa/socialIQa_v1.4_dev.jsonl"
# The names that Social IQa's writers were given.
_GIVEN = re.compile(
    r"\b(?:Addison|Alex|Ash|Aubrey|Austin|Bailey|Cameron|Carson|Casey|Jan|Jesse|Jordan|Kai|Kendall|Lee|Quinn|Remy|Riley"
    r"|Robin|Sasha|Skylar|Sydney|Taylor|Tracy)\b"
)
_NO_SPACE_BEFORE = re.compile(r"[,.;:?!)]+|'\w{1,2}|n't")
_LONGEST = 60  # words


def examples(count: int, seed: int) -> Iterator[Example]:
    """Up to `count` sentences of each source, most of them with a name or a pronoun."""
    unknown, random = _personal(), Random(seed)
    sources = [
        ([_iob(rows, 0, 1, "person") for rows in _sentences("wnut17/train.conll")], False),
        ([_iob(rows, 1, 2, "PER") for rows in _sentences("uner_ewt/dev.iob2")], False),
        ([_parsed(rows) for rows in gum()], True),
        (list(_stories(random)), False),
        ([(text, [], set()) for text in _requests()], False),
    ]
    for sentences, has_grammar in sources:
        short = [each for each in sentences if 0 < len(WORD.findall(each[0])) <= _LONGEST]
        for text, spans, own in sorted(short, key=lambda each: random.random() * (1 if each[1] else 5))[:count]:
            lower = random.random() < 0.3 and len(text.lower()) == len(text)
            yield labelled(text.lower() if lower else text, spans, unknown | own, has_grammar)


def gum() -> list[Rows]:
    """Each sentence's words, in CoNLL-U."""
    files = (file for file in downloads.sources() if file.startswith("gum/"))
    return [[row for row in rows if row[0].isdigit()] for file in files for rows in _sentences(file)]


def fillers() -> dict[str, list[str]]:
    """Slots of varied text that says of nobody who they are, so that what is unfamiliar is not taken for an attribute.

    Phrases and words are from Social IQa's answers; sentences are from Dolly's instructions and the audit's dev cases.
    """
    answers = {item[f"answer{letter}"] for item in _items(_SOCIAL_IQA) for letter in "ABC"}
    phrases = _plain(answers, r"[a-z]+(?: [a-z]+){0,4}")
    cases = [case.prompt for suite in suites.SUITES for case in suites.load(suite, "dev")]
    facts = _plain((case[slice(*span)] for case in cases for span in sentence_spans(case)), r"[\w ,.?%'-]{,140}")
    return {
        "calling": _plain(lexicon.word_list("people") - NOT_ONE_ADULT, ".*"),
        "phrase": phrases,
        "word": sorted({word for phrase in phrases for word in phrase.split() if len(word) > 3}),
        "sentence": ["$fact", "$request"],
        "fact": facts,
        "request": _plain(_requests(), ".{,90}[.?]"),
    }


def _requests() -> list[str]:
    """Dolly's instructions that have no capital after their first letter, and so name nobody."""
    instructions = (item["instruction"] for item in _items("dolly/instructions.jsonl"))
    return [text for text in instructions if re.fullmatch(r"[A-Z](?:[a-z\d ,'-]|\bI\b)+[.?]?", text)]


def _stories(random: Random) -> Iterator[Sentence]:
    """Social IQa's contexts, with other names."""
    for context in dict.fromkeys(item["context"] for item in _items(_SOCIAL_IQA)):
        names = {name: random.choice(slots()["first_names"]) for name in _GIVEN.findall(context)}
        if not re.search(r"[^\w ,.'-]", context):
            text, spans = parse(_GIVEN.sub(lambda name, names=names: f"[{names[name[0]]}]", context))
            yield text, spans, {word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z]\w+", text)}


def _items(file: str) -> Iterator[dict[str, str]]:
    return map(json.loads, filter(None, downloads.fetch(file).read_text(encoding="utf-8").split("\n")))


def _plain(texts: Iterable[str], shape: str) -> list[str]:
    """Those of this shape that have no pronoun, and no word for an attribute."""
    banned = _personal() | CASES.keys()
    fitting = (text for text in texts if re.fullmatch(shape, text))
    return sorted({text for text in fitting if banned.isdisjoint(re.findall(r"[a-z]+", text.lower()))})


@cache
def _personal() -> set[str]:
    """Words that may state an attribute."""
    said = " ".join(value for slot in _ATTRIBUTE_SLOTS.split() for value in slots()[slot]).lower()
    return {*re.findall(r"(?<![$\w])[a-z]{2,}", said), *lexicon.gendered(), "born"} - _PLAIN - CASES.keys()


def _sentences(file: str) -> Iterator[Rows]:
    for block in re.split(r"\n\s*\n", downloads.fetch(file).read_text(encoding="utf-8")):
        if rows := [line.split("\t") for line in block.split("\n") if "\t" in line]:
            yield rows


def joined(words: list[str]) -> tuple[str, list[tuple[int, int]]]:
    pieces = [word if not i or _NO_SPACE_BEFORE.fullmatch(word) else f" {word}" for i, word in enumerate(words)]
    ends = accumulate(map(len, pieces))
    return "".join(pieces), [(end - len(word), end) for word, end in zip(words, ends, strict=True)]


def _iob(rows: Rows, word: int, tag: int, person: str) -> Sentence:
    text, places = joined([row[word] for row in rows])
    spans: list[Entity] = []
    for row, (start, end) in zip(rows, places, strict=True):
        if row[tag] == f"I-{person}" and spans:
            spans[-1] = spans[-1]._replace(end=end)
        elif row[tag] == f"B-{person}":
            spans.append(Entity(start, end, "name"))
    return text, spans, set()


def _parsed(rows: Rows) -> Sentence:
    """Of a sentence in CoNLL-U. Which of its proper nouns are people's names is left open."""
    text, places = joined([row[1] for row in rows])
    subjects = {row[6]: row[1].lower() for row in rows if row[7].startswith("nsubj")}
    for row in rows:
        if row[7] == "conj" and row[6] in subjects:
            subjects.setdefault(row[0], subjects[row[6]])
    spans = []
    for row, place in zip(rows, places, strict=True):
        head = row[6] if row[7].startswith(("aux", "cop")) else row[0]
        if cases := CASES.get(row[1].lower()):
            case = "owner" if row[4] == "PRP$" else next(case for case in cases if case != "owner")
            spans.append(Entity(*place, "pronoun", case))
        elif subjects.get(head) in ("he", "she") and "VerbForm=Fin" in row[5] and plural(row[1]) != row[1]:
            spans.append(Entity(*place, "verb", "has" if row[2] == "have" and len(row[1]) < 3 else ""))
    return text, spans, {word for row in rows if row[3] == "PROPN" for word in WORD.findall(row[1].lower())}
