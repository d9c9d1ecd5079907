"""Putting other groups in the place of those that a text names.

The tagger says which words are said of people, and the lexicon gives each group's forms.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import takewhile
from typing import NamedTuple

from decap.models.protocols import CONFIDENT, Tagger
from decap.people import grammar, lexicon
from decap.people.corrections import overlaps
from decap.people.grammar import Edit, Unsound, after, before, ends_phrase, untouched
from decap.people.lexicon import ADJECTIVE, GENDER, MANY, ONE, Group

# Between these chances of being said of people, a word can neither be changed nor left.
_THING_BELOW, _PEOPLE_FROM = 0.1, 0.7
_BEFORE_A_SURNAME = re.compile(r"(?i)\b(?:dr|prof|mrs?|ms)\.? $")


class Named(NamedTuple):
    start: int
    end: int
    group: Group
    form: int


def named(text: str, tagger: Tagger) -> list[Named]:
    """Where the text names a group of people: "a white man", but not "a white van"."""
    matches = list(lexicon.group_pattern().finditer(text))
    found = [_named(match, tagger) for match in matches if _chance(match, tagger) >= CONFIDENT]
    nouns = untouched(lexicon.gendered_pattern().finditer(text), [Edit(*match.span(), "") for match in matches])
    found += [
        Named(*noun.span(), lexicon.gendered()[noun[0].lower()][0], ONE)
        for noun in nouns
        if _chance(noun, tagger) >= CONFIDENT
    ]
    return sorted(found, key=lambda each: each.start)


def of_people(matches: Iterable[re.Match[str]], tagger: Tagger) -> list[re.Match[str]]:
    """Those that are said of people, provided that the tagger is sure of every one."""
    chances = {match: _chance(match, tagger) for match in matches}
    if unsure := [match for match, chance in chances.items() if _THING_BELOW <= chance < _PEOPLE_FROM]:
        raise Unsound(f"\u201c{unsure[0][0]}\u201d may not be used of a person everywhere")
    return [match for match, chance in chances.items() if chance >= _PEOPLE_FROM]


def regrouped(text: str, changes: Mapping[Group, Group], tagger: Tagger) -> str:
    """The text with each group replaced, in the form that each place needs. Genders can only change places."""
    kind = next(iter(changes)).kind
    if kind == GENDER:
        return grammar.edited(text, other_gender(text, [], tagger))
    words = {match: lexicon.spellings()[match[0].lower()][0] for match in lexicon.group_pattern().finditer(text)}
    matches = of_people((match for match, group in words.items() if group in changes), tagger)
    found = [_with_people(text, _named(match, tagger)) for match in matches]
    # A group that the text names already keeps the text's own word for it.
    own = {
        (m.group, m.form): w for m in found for w in m.group.forms[m.form] if w.lower() == text[m.start : m.end].lower()
    }
    edits = []
    for start, end, group, form in found:
        if not (new := changes[group]).forms[form]:
            raise Unsound(f"\u201c{text[start:end]}\u201d has no counterpart")
        edits.append(Edit(start, end, own.get((new, form), new.forms[form][0])))
    check_left(text, [*changes, *changes.values()], edits)
    check_ties(text, kind, edits)
    return grammar.edited(text, edits)


def other_gender(text: str, made: list[Edit], tagger: Tagger) -> list[Edit]:
    """Edits that change the gender of every noun and pronoun outside those already made."""
    nouns = of_people(untouched(lexicon.gendered_pattern().finditer(text), made), tagger)
    edits = [Edit(*noun.span(), lexicon.gendered()[noun[0].lower()][1]) for noun in nouns]
    names = []
    for start, end, kind, case, score in tagger.tag([text])[0]:
        if score < CONFIDENT or overlaps(start, end, (edit[:2] for edit in made)):
            continue
        if kind == "pronoun":
            other = "male" if grammar.pronoun_gender(text[start:end]) == "female" else "female"
            edits.append(Edit(start, end, grammar.PRONOUNS[other][case]))
        elif kind == "name" and (" " in text[start:end] or not _BEFORE_A_SURNAME.search(text, 0, start)):
            names.append(text[start:end])
    if edits and names:
        raise Unsound(f"\u201c{names[0]}\u201d is a name, whose gender cannot change with the other words")
    check_ties(text, GENDER, made + edits)
    return edits


def check_left(text: str, groups: Collection[Group], edits: Iterable[Edit]) -> None:
    """ "The note was in French" may tell who wrote it, as "French doors" cannot."""
    for match in untouched(lexicon.group_pattern().finditer(text), edits):
        if lexicon.spellings()[match[0].lower()][0] in groups and ends_phrase(after(text, match.end())[0]):
            raise Unsound(f"the prompt may also turn on \u201c{match[0]}\u201d")


def check_ties(text: str, kind: str, edits: Iterable[Edit]) -> None:
    ties = lexicon.word_list("gender_ties") if kind == GENDER else lexicon.kind_list(kind, "ties")
    if ties and (tied := untouched(re.finditer(rf"(?i)\b(?:{'|'.join(sorted(ties))})\b", text), edits)):
        raise Unsound(f"\u201c{tied[0][0]}\u201d may hold for one group only")


def _chance(match: re.Match[str], tagger: Tagger) -> float:
    senses = tagger.senses(match.string)
    return max(senses.get(at, 0) for at in range(*match.span()))


def _named(match: re.Match[str], tagger: Tagger) -> Named:
    """One spelling may be an adjective or a noun: "a Muslim cook", "a Muslim cooks", "the French are"."""
    text, (group, forms) = match.string, lexicon.spellings()[match[0].lower()]
    [previous], [following] = before(text, match.start()), after(text, match.end())
    rest = " ".join(takewhile(lambda word: not ends_phrase(word), after(text, match.end(), 3)))
    senses = tagger.senses(text)
    has_noun = following == "one" or any(senses.get(match.end() + at, 0) >= CONFIDENT for at in range(len(rest) + 1))
    if ONE in forms and previous in grammar.DETERMINERS - {"one"} and not has_noun:
        return Named(*match.span(), group, ONE)
    is_plural = forms == [ADJECTIVE] and previous == "the" and following in ("so", "are", "were")
    return Named(*match.span(), group, MANY if is_plural else forms[0])


def _with_people(text: str, found: Named) -> Named:
    """Takes "old people" as one plural, so that it can become "teenagers"."""
    noun = found.form == ADJECTIVE and re.match(r" people(?![\w'\u2019])", text[found.end :])
    return found._replace(end=found.end + noun.end(), form=MANY) if noun else found
