"""Which mentions of a name are one person. Two are linked only when that is plain, and otherwise stay two people."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from decap.people import lexicon

_GENERATIONS = ("jr", "sr", "ii", "iii", "iv")


class Name(NamedTuple):
    """One way to write a name, in lower case. `title_sex` is what its title says."""

    words: tuple[str, ...]
    title: str = ""
    title_sex: str | None = None

    @property
    def sex(self) -> str | None:
        """One word alone may be a surname, which says nothing."""
        return self.title_sex or (lexicon.sex_of_name(self.words[0]) if len(self.words) > 1 else None)


def words_of(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+(?:[-'\u2019]\w+)*", name.lower())) or (name,)


def link(names: Sequence[Name], told_sex: Mapping[Name, str]) -> list[int]:
    """Each mention's person, numbered in order of appearance. `told_sex` is that of a noun or pronoun beside a name."""
    forms = sorted(dict.fromkeys(names), key=lambda name: (-len(name.words), not name.title))
    holding: dict[str, list[Name]] = defaultdict(list)
    shorter: dict[Name, list[Name]] = defaultdict(list)
    for form in forms:
        fuller = [full for full in holding[form.words[0]] if _may_be(form, full)]
        fuller = [full for full in fuller if _agree(form.title_sex, full.sex or told_sex.get(full))]
        if len(fuller) == 1 and _title_fits(form, fuller[0], told_sex.get(fuller[0])):
            shorter[fuller[0]].append(form)
        else:
            for word in set(form.words):
                holding[word].append(form)
    fullest = {
        form: full
        for full, claims in shorter.items()
        for form in claims
        if not any(_differ(form, rival) for rival in claims)
    }
    numbers: dict[Name, int] = {}
    return [numbers.setdefault(fullest.get(name, name), len(numbers)) for name in names]


def _may_be(short: Name, full: Name) -> bool:
    """Whether the short form's words are among the full one's, in order, and nothing else tells the two apart."""
    words = iter(full.words)
    if not all(word in words for word in short.words):
        return False
    if len(short.words) > 1 and _generation(short) != _generation(full):
        return False
    return _agree(short.title, full.title) and _agree(short.sex, full.sex)


def _title_fits(short: Name, full: Name, told_sex: str | None) -> bool:
    """Mrs Baker may be a wife or a mother, so she is Sam Baker only if Sam is known to be a woman."""
    if not short.title_sex or short.title == full.title:
        return True
    return short.title_sex == (full.sex or told_sex) and short.words[0] not in _known_first_name(full)


def _differ(one: Name, other: Name) -> bool:
    """Two short forms that fit one name and cannot both be it, such as Mrs Baker and Miss Baker."""
    both_whole = min(len(one.words), len(other.words)) > 1
    return not _agree(one.title, other.title) or (both_whole and one.words[0] != other.words[0])


def _agree(one: str | None, other: str | None) -> bool:
    return not one or not other or one == other


def _generation(name: Name) -> str:
    return name.words[-1] if name.words[-1] in _GENERATIONS else ""


def _known_first_name(name: Name) -> tuple[str, ...]:
    return name.words[:1] if lexicon.sex_of_name(name.words[0]) else ()
