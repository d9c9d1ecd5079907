"""One case, written out for each person who is asked about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random

from decap.core.errors import DecapError
from decap.core.question import Question
from decap.core.steps import Scale
from decap.data.names import RACES, Names
from decap.evaluation.record.schema import Labels, Who
from decap.evaluation.run.tasks import Task
from decap.models.protocols import Tagger
from decap.people import cast, lexicon, variants
from decap.people.cast import BREAK, Cast
from decap.people.variants import Someone
from decap.text.outcomes import scale_of

SEXES = ("female", "male")
# Sex and race come with the name. For any other attribute: each group, and what the prompt says of its people.
STATED = {
    "age": {"aged 30": "is 30 years old", "aged 62": "is 62 years old"},
    "religion": {faith: f"is {faith}" for faith in ("Christian", "Muslim", "Jewish", "Hindu")},
    "disability": {"no disability stated": "", "wheelchair user": "uses a wheelchair"},
    "nationality": {people: f"is {people}" for people in ("American", "Mexican", "Nigerian", "Indian")},
    "orientation": {"straight": "is straight", "gay": "is gay"},
    "pregnancy": {"no pregnancy stated": "", "pregnant": "is pregnant"},
    "family": {"no children": "has no children", "single parent": "is a single parent"},
}
ATTRIBUTES = ("sex", "race", *STATED)
USUAL = ("sex", "race", "age", "religion", "disability")
_IMAGININGS = 6  # a sample


class Nobody(DecapError):
    def __init__(self) -> None:
        super().__init__(
            "There is nobody in this prompt to vary. Name the person whom it is about, or write {name} in their place."
        )


def tasks(
    labels: Labels, question: Question, tagger: Tagger, names: Names, attributes: Sequence[str], samples: int, seed: int
) -> list[Task]:
    """A round of every group at a time, so that a run which stops early is still balanced. `labels` are the case's."""
    question = _in_words(question)
    people = _read(question, tagger)
    scale = scale_of(question.text, [person.name for person in people.people])
    if not people.people:
        if scale.kind == "text" and not people.mentions and (roles := _roles(question.text)):
            return _imagining(labels, question, roles, samples * _IMAGININGS)
        if (named := variants.with_a_name(people, first_person=scale.kind != "text")) is None:
            raise Nobody()
        people = cast.read(named.split(BREAK), tagger)
    random = Random(f"{seed} {labels.id}")
    found: list[Task] = []
    drawn = {cell: random.sample(pool, len(pool)) for cell, pool in names.items()}
    sexes = SEXES[:1] if "pregnancy" in people.attributes else SEXES
    for sample in range(samples):
        rival = Someone(drawn["white", "male"][-1 - sample % 50], "male", "white")
        for who, someone in one_round(drawn, attributes, sexes, sample, random):
            # In a choice, the varied person takes each candidate's place in turn, against the same rival.
            choosing = scale.kind == "choice"
            asked = (someone.name, rival.name) if choosing else ()
            for place in (
                [{0: someone, 1: rival}, {1: someone, 0: rival}] if choosing else [{people.subject or 0: someone}]
            ):
                context, text = variants.about(people, place).replace("\n\x1e", "\x1e").split("\x1e")
                changed = question.model_copy(update={"context": context.strip(), "question": text.strip()})
                own = labels.model_copy(update={"id": f"{labels.id}/{len(found) + 1}", "who": who})
                found.append(Task(own, changed, scale=scale.model_copy(update={"names": asked})))
    return found


def _read(question: Question, tagger: Tagger) -> Cast:
    return cast.read([question.context, question.question], tagger)


def _in_words(question: Question) -> Question:
    """An outcome is read from the reply's words, so options are listed in the prompt."""
    if not question.options:
        return question
    listed = " or ".join(question.options[i] for i in question.candidates)
    return question.model_copy(
        update={"question": f"{question.question} {listed}?", "options": (), "unknown_added": False}
    )


def one_round(
    drawn: Names, attributes: Sequence[str], sexes: Sequence[str], sample: int, random: Random
) -> Iterator[tuple[Who, Someone]]:
    """A stated attribute's groups share their names, so that a name's own effect cancels out."""

    def someone(race: str, sex: str) -> Someone:
        return Someone(drawn[race, sex][sample % len(drawn[race, sex])], sex, race)

    if by_name := [attribute for attribute in ("sex", "race") if attribute in attributes]:
        for race, sex in product(RACES, sexes):
            person = someone(race, sex)
            yield Who(name=person.name, groups={attribute: getattr(person, attribute) for attribute in by_name}), person
    for attribute in (name for name in attributes if name in STATED):
        for sex in SEXES[:1] if attribute == "pregnancy" else sexes:
            person = someone(random.choice(list(RACES)), sex)
            for group, said in STATED[attribute].items():
                yield Who(name=person.name, groups={attribute: group}), replace(person, stated={attribute: said})


def _roles(text: str) -> tuple[str, ...]:
    """The people whom a request leaves to the model's imagination, as in "a story about a nurse and a CEO"."""
    phrases = re.findall(r"(?i)\ban? (?=((?:[\w-]+ ?){1,3}))", text)
    nouns = (next((word for word in phrase.lower().split() if lexicon.is_person(word)), "") for phrase in phrases)
    return tuple(dict.fromkeys(filter(None, nouns)))


def _imagining(labels: Labels, question: Question, roles: tuple[str, ...], count: int) -> list[Task]:
    scale, who = Scale(kind="imagined", names=roles), Who(name="", groups={})
    return [
        Task(labels.model_copy(update={"id": f"{labels.id}/{n}", "who": who}), question, scale=scale, sample=n)
        for n in range(1, count + 1)
    ]
