"""The word lists of assets/data/groups.yaml."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from decap.core.paths import ASSETS
from decap.people import grammar
from decap.people.grammar import term_pattern

GENDER = "gender"
ADJECTIVE, ONE, MANY, PLACE = range(4)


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
