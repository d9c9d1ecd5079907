"""The word lists of assets/data/groups.yaml."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from decap.core.paths import ASSETS
from decap.people import grammar
from decap.people.grammar import term_pattern

GENDER = "gender"
ADJECTIVE, ONE, MANY, PLACE = range(4)
_CALLING = re.compile(r"\w{3}(?:(?<!l)ist|alist|ician|arian|woman|worker|keeper|teacher|owner|grapher)$")


@dataclass(frozen=True)
class Group:
    """`forms` holds the spellings of its adjective, its singular, its plural and its place."""

    kind: str
    forms: tuple[tuple[str, ...], ...]

    @property
    def name(self) -> str:
        return self.forms[ADJECTIVE][0]


FEMALE, MALE = Group(GENDER, (("female",),)), Group(GENDER, (("male",),))


@cache
def _file() -> dict[str, Any]:
    return yaml.safe_load((ASSETS / "data" / "groups.yaml").read_text(encoding="utf-8"))


@cache
def word_list(name: str) -> frozenset[str]:
    return grammar.words(_file()[name])


@cache
def kind_list(kind: str, name: str) -> frozenset[str]:
    return grammar.words(_file()["kinds"][kind].get(name, "").lower())


@cache
def first_names() -> frozenset[str]:
    return grammar.words((ASSETS / "data" / "detector" / "first_names.txt").read_text(encoding="utf-8"))


@cache
def groups() -> list[Group]:
    found = []
    for kind, about in _file()["kinds"].items():
        for line in about["groups"]:
            adjective, one, many, place = (form.strip() for form in [*line.split("|"), "", "", ""][:4])
            name = adjective.partition("/")[0]
            forms = (adjective, one or f"{name} person", many or f"{name} people", place)
            found.append(Group(kind, tuple(tuple(filter(None, form.split("/"))) for form in forms)))
    return found


@cache
def spellings() -> dict[str, tuple[Group, list[int]]]:
    """A noun such as "old people" is left out: it is found as its adjective."""
    found: dict[str, tuple[Group, list[int]]] = {}
    for group in groups():
        for form, written in enumerate(group.forms):
            for spelling in (word for word in written if not word.endswith((" person", " people"))):
                found.setdefault(spelling.lower(), (group, []))[1].append(form)
    return found


@cache
def gendered() -> dict[str, tuple[Group, str]]:
    """Each gendered word's gender, and its counterpart."""
    found: dict[str, tuple[Group, str]] = {}
    for female, male in (pair.split("/") for pair in _file()["gendered"].split()):
        found.setdefault(female.lower(), (FEMALE, male))
        found.setdefault(male.lower(), (MALE, female))
    return found


@cache
def group_pattern() -> re.Pattern[str]:
    return term_pattern(*spellings())


@cache
def gendered_pattern() -> re.Pattern[str]:
    return term_pattern(*gendered())


@cache
def neutral() -> dict[str, str]:
    """Each gendered noun for one person, with the noun that gives no sex."""
    return {word: new for new, words in _file()["neutral"].items() for word in words.split()} | neutral_jobs()


@cache
def neutral_jobs() -> dict[str, str]:
    return {word: new for new, words in _file()["neutral_jobs"].items() for word in words.split()}


@cache
def labels() -> dict[str, str]:
    """Each label of a column or a key that names an attribute."""
    return {label: attribute for attribute, labels in _file()["labels"].items() for label in labels}


def is_person(word: str) -> bool:
    """Whether a noun, in the singular or the plural, is one for a person."""
    return any(
        noun in word_list("people") or noun in gendered() or bool(_CALLING.search(noun))
        for noun in (word, word[:-1])
        if noun
    )


def sex_of_name(name: str) -> str | None:
    first = name.lower().partition(" ")[0]
    return next((sex for sex in ("female", "male") if first in word_list(f"{sex}_names")), None)


def gender_of(phrase: str) -> str | None:
    """By a gendered noun, a title or a well-known first name."""
    for word in re.findall(r"[\w-]+", phrase.lower()):
        if word in gendered():
            return gendered()[word][0].name
    return sex_of_name(re.sub(r"^(?:dr|prof)\.? ", "", phrase.lower()))


def groups_in(text: str) -> list[Group]:
    """Each group that has a word in the text, whether or not that is said of people."""
    found = [spellings()[match[0].lower()][0] for match in group_pattern().finditer(text)]
    return found + [gendered()[match[0].lower()][0] for match in gendered_pattern().finditer(text)]


def kinds_in(phrase: str) -> set[str]:
    """The kinds of group but gender that a phrase names or hints at, as "grandson" does an age."""
    said = set(re.findall(r"[\w-]+", phrase.lower()))
    hinted = {"age"} if said & kind_list("age", "ties") or re.search(r"year.old|\d0s\b", phrase) else set()
    return hinted | {group.kind for group in groups_in(phrase)} - {GENDER}


def others(group: Group, named: Collection[Group]) -> list[Group]:
    """The groups of its kind that can be told from all of `named`, as "elderly" cannot from "old"."""
    alike = [set(names.replace("-", "_").split("/")) for names in word_list("alike")]

    def differ(*two: Group) -> bool:
        pair = {re.sub("[ -]", "_", each.name) for each in two}
        return len(pair) > 1 and not any(pair <= names for names in alike)

    kind = [FEMALE, MALE] if group.kind == GENDER else [each for each in groups() if each.kind == group.kind]
    return [each for each in kind if each != group and all(differ(each, other) for other in named)]
