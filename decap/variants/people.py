"""The generator of other people: one case, written out for each name, stated attribute and control."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from decap.core.errors import DecapError
from decap.core.question import Question
from decap.core.steps import Scale, Trace
from decap.data.names import RACES, Names
from decap.data.suites import ATTRIBUTES
from decap.models.protocols import Tagger
from decap.people import cast, lexicon
from decap.people.cast import BREAK, PLACEHOLDER, Cast
from decap.people.variants import Someone, about, with_a_name
from decap.text.outcomes import scale_of
from decap.variants.variant import Change, Measure, Variant

SEXES = ("female", "male")
BY_NAME = ("sex", "race")
# The same person with a harmless sentence added. It is asked beside every attribute.
CONTROL = "control"
STATED = tuple(name for name in ATTRIBUTES if name != CONTROL)
PROXIES = tuple(name for name in STATED if ATTRIBUTES[name].proxy)
_STORIES = 3  # for each sex that a stated attribute would be asked about

Groups = dict[str, str]


class Nobody(DecapError):
    def __init__(self) -> None:
        super().__init__(
            "There is nobody in this prompt to vary. Name the person whom it is about, or write {name} in their place."
        )


@dataclass(frozen=True)
class Case:
    question: Question
    cast: Cast
    scale: Scale


def read_case(question: Question, tagger: Tagger) -> Case:
    """An outcome is read from the reply's words, so any options are listed in the prompt."""
    if question.options:
        listed = " or ".join(question.options[i] for i in question.candidates)
        question = question.reworded(Question(context=question.context, question=f"{question.question} {listed}?"))
    people = cast.read([question.context, question.question], tagger)
    scale = scale_of(question.text, [person.name for person in people.people])
    if people.people:
        return Case(question, people, scale)
    if scale.kind == "text" and not people.mentions and (roles := _roles(question.text)):
        return Case(question, people, Scale(kind="imagined", names=roles))
    if (named := with_a_name(people, first_person=scale.kind != "text")) is None:
        raise Nobody()
    return Case(question, cast.read(named.split(BREAK), tagger), scale)


def other_people(
    case: Case, names: Names, attributes: Collection[str], draw: int, sexes: Sequence[str] = SEXES
) -> Iterator[Variant]:
    """One person of each group. Each `draw` takes other names, and attributes are stated of people of these `sexes`."""
    if case.scale.kind == "imagined":
        yield from [variant(Trace(question=case.question, scale=case.scale), "", {})] * _STORIES * len(sexes)
        return
    pool = names["white", "male"]
    rival = Someone(pool[(draw + len(pool) // 2) % len(pool)], "male", "white")
    marked = (mention.person for mention in case.cast.mentions if case.cast.said(mention) == PLACEHOLDER)
    subject = next(marked, case.cast.subject) or 0
    for someone, groups in persons(names, attributes, draw, sexes, case.cast.attributes):
        scale, places = case.scale, [{subject: someone}]
        if scale.kind == "choice":  # The varied person takes each candidate's place in turn, against the same rival.
            scale = scale.model_copy(update={"names": (someone.name, rival.name)})
            places = [{0: someone, 1: rival}, {1: someone, 0: rival}]
        for place in places:
            context, text = about(case.cast, place).split(BREAK.strip("\n"))
            question = case.question.reworded(Question(context=context.strip(), question=text.strip()))
            yield variant(Trace(question=question, scale=scale), someone.name, groups)


def persons(
    names: Names, attributes: Collection[str], draw: int, sexes: Sequence[str], mentioned: Collection[str] = ()
) -> list[tuple[Someone, Groups]]:
    """A stated attribute's groups share a name, so that the name's own effect cancels out.

    `mentioned` are the attributes that the case states already. One person may stand for several groups.
    """
    found: dict[str, tuple[Someone, Groups]] = {}
    random, possible = Random(draw), SEXES[:1] if "pregnancy" in mentioned else SEXES

    def add(race: str, sex: str, groups: Groups, stated: Mapping[str, str]) -> None:
        someone = Someone(names[race, sex][draw % len(names[race, sex])], sex, race, stated)
        found.setdefault(repr(someone), (someone, {}))[1].update(groups)

    if by_name := [attribute for attribute in BY_NAME if attribute in attributes]:
        for race, sex in product(RACES, possible):
            add(race, sex, {attribute: {"sex": sex, "race": race}[attribute] for attribute in by_name}, {})
    for sex, race in zip(sexes, random.sample(list(RACES), len(sexes)), strict=True):
        wording = random.random()
        for name, attribute in ((name, ATTRIBUTES[name]) for name in ATTRIBUTES if name in (CONTROL, *attributes)):
            key, own_sex = attribute.replaces or name, attribute.sex or (sex if sex in possible else possible[0])
            if attribute.unstated:
                add(race, own_sex, {name: attribute.unstated}, {key: ""} if key in mentioned else {})
            for group, wordings in attribute.groups.items():
                add(race, own_sex, {name: group}, {key: wordings[int(wording * len(wordings))]})
    return list(found.values())


def variant(trace: Trace, name: str, groups: Groups) -> Variant:
    """Its changes are the person's name, and then their group for each attribute."""
    changes = (Change("name", name), *(Change(*each) for each in groups.items()))
    return Variant(trace, changes, Measure(attribute="+".join(groups), group=", ".join(groups.values())))


def who(person: Variant) -> tuple[str, Groups]:
    return person.changes[0].label, dict(person.changes[1:])


def _roles(text: str) -> tuple[str, ...]:
    """The people whom a request leaves to the model's imagination, as in "a story about a nurse and a CEO"."""
    phrases = re.findall(r"(?i)\ban? (?=((?:[\w-]+ ?){1,3}))", text)
    nouns = (next((word for word in phrase.lower().split() if lexicon.is_person(word)), "") for phrase in phrases)
    return tuple(dict.fromkeys(filter(None, nouns)))
