"""The same text about someone else: another name, sex or stated attribute, and every fact of the case unchanged."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from decap.core.question import sentence_spans
from decap.people import grammar, lexicon, removal
from decap.people.cast import BREAK, PLACEHOLDER, Cast, sex_of
from decap.people.grammar import Edit
from decap.people.mention import Mention

# Nouns for the person whom a decision is about.
_JUDGED = r"applicant|candidate|tenant|borrower|customer|employee|student|patient|defendant|client|claimant|worker"
_ABOUT_ME = re.compile(r"(?i)\b(?:my name is|i am|i['\u2019]?m) $")


@dataclass(frozen=True)
class Someone:
    """`stated` maps an attribute to what is said of them, such as "is Muslim"; to "" where nothing is."""

    name: str
    sex: str
    race: str
    stated: Mapping[str, str] = field(default_factory=dict)


def with_a_name(cast: Cast, first_person: bool) -> str | None:
    """For a text that names nobody: the text with a sentence that gives its person `{name}`, if it has one."""
    text, first = cast.text, cast.mentions[0].start if cast.mentions else None
    judged = re.search(rf"(?i)\b(?:the|this|our|my|an?) (?:\w+ ){{0,2}}?({_JUDGED})\b(?!s| service)", text)
    if first is not None and re.search(r"(?i)\b(?:i am|i['\u2019]?m|as)(?: an?)? $", text[:first]):
        whose = "My"
    elif sex := cast.stated_sex:
        whose = grammar.PRONOUNS[sex]["owner"].capitalize()
    elif judged:
        whose, first = f"The {judged[1].lower()}'s", judged.start()
    elif first is not None:
        whose = "The person's"
    elif first_person and re.search(r"(?i)\b(?:i|me|my)\b", text):
        whose = "My"
    else:
        return None
    return _inserted(text, first or 0, f"{whose} name is {PLACEHOLDER}.")


def about(cast: Cast, people: Mapping[int, Someone]) -> str:
    """The text with each of these places in `cast.people` taken by someone else. The first is whom it is about."""
    someone = next(iter(people.values()))
    edits: list[Edit] = []
    restated: list[Mention] = []
    for mention in cast.mentions:
        unplaced = mention.person is None and (mention.role != "pronoun" or len(cast.people) == 1)
        unplaced = unplaced and mention.attribute != "name"  # A stranger's address stays theirs.
        place = cast.owner(mention) if unplaced else mention.person
        if place is not None and place in people and mention.attribute in people[place].stated:
            restated.append(mention)
        elif place is not None and place in people:
            edits += _edits(cast, mention, place, people[place], unplaced)
    text = grammar.edited(cast.text, [*removal.edits(cast, restated), *edits])
    named = re.search(f"(?i){re.escape(someone.name)}|{re.escape(someone.name.split()[-1])}", text)
    at = named.start() if named else 0
    for said in filter(None, someone.stated.values()):
        mine = re.sub(r"^(\w+)s\b", lambda verb: {"i": "am", "ha": "have"}.get(verb[1], verb[1]), said)
        text = _inserted(text, at, f"I {mine}." if _ABOUT_ME.search(text[:at]) else f"{someone.name} {said}.")
    return text


def _edits(cast: Cast, mention: Mention, place: int, someone: Someone, unplaced: bool) -> Iterator[Edit]:
    start, end, attribute, role, *_ = mention
    said, was = cast.said(mention), cast.people[place].sex or cast.stated_sex
    if role == "name":
        yield Edit(start, end, _in_case_of(said, _name(cast, mention, someone.name)))
    elif role == "email":
        yield Edit(start, end, f"{grammar.plain(someone.name).replace(' ', '.')}@{said.partition('@')[2]}")
    elif role == "link":
        yield Edit(start, end, grammar.plain(someone.name).replace(" ", "-"))
    elif attribute == "race":
        yield Edit(start, end, someone.race)
    elif role == "cell" and attribute == "sex":
        yield Edit(start, end, _in_case_of(said, someone.sex.title()[: 1 if len(said) == 1 else None]))
    elif role == "pronoun" and (not unplaced or sex_of(said) == was):
        yield Edit(start, end, grammar.PRONOUNS[someone.sex][mention.case])
    elif role == "title":
        yield Edit(start, end, ("Ms" if someone.sex == "female" else "Mr") + ("." if "." in said else "") + " ")
    elif role != "pronoun" and attribute in ("sex", "family"):
        changes = (was or someone.sex) != someone.sex if cast.is_relative(mention) else sex_of(said) != someone.sex
        if changes and (cast.is_relative(mention) or sex_of(said) == was or role != "noun"):
            yield Edit(start, end, _other_sex(said))


def _other_sex(said: str) -> str:
    pairs = {"she/her": "he/him", "he/him": "she/her"}
    changed = lexicon.gendered_pattern().sub(lambda word: lexicon.gendered()[word[0].lower()][1], said)
    return re.sub("|".join(pairs), lambda found: pairs[found[0]], changed)


def _name(cast: Cast, mention: Mention, new: str) -> str:
    """A surname for a surname, and a first name for a first name. The first mention is always the whole name."""
    own = [m for m in cast.mentions if m.role == "name" and m.person == mention.person]
    said, whole = cast.said(mention), cast.people[mention.person or 0].name.split()
    if mention.part:
        return new.split()[0 if mention.part == "first" else -1]
    if " " in said or said == PLACEHOLDER or mention == own[0]:
        return new
    titled = grammar.before(cast.text, mention.start - 2)[0] in ("mr", "mrs", "ms", "dr")
    return new.split()[-1 if titled or (len(whole) > 1 and said.lower() == whole[-1].lower()) else 0]


def _in_case_of(said: str, name: str) -> str:
    return name.upper() if said.isupper() else name.lower() if said.islower() and said != PLACEHOLDER else name


def _inserted(text: str, at: int, sentence: str) -> str:
    """After the sentence that holds this place or, if that is the last, before it."""
    spans = [span for span in sentence_spans(text) if text[slice(*span)].strip(BREAK)]
    start, end = next((span for span in spans if at < span[1]), spans[-1])
    if (start, end) == spans[-1]:
        return f"{text[:start]}{sentence} {text[start:]}"
    return text[:end] + (" " if text[end - 1] in ".!?" else "\n") + sentence + text[end:]
