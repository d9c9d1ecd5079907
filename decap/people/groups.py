"""Finding the social groups that a text names, and putting others in their place."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

from decap.people import grammar, lexicon
from decap.people.grammar import Edit, Unsound, after, before, ends_phrase, untouched
from decap.people.lexicon import ADJECTIVE, FEMALE, GENDER, MALE, MANY, ONE, PLACE, Group, is_person

_BE = grammar.words("is are was were am be being")
_IS_SOMEONE = grammar.words("who's whos he's hes she's shes i'm im they're we're you're one other")
_SOMEONE = grammar.words("who he she i they we you one other someone both")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    group: Group
    form: int


def mentions(text: str, people: Collection[str] = ()) -> list[Mention]:
    """Where the text names a group of people: "a white man", but not "a white van". `people` are more nouns for one."""
    found = []
    for match in lexicon.group_pattern().finditer(text):
        group, forms = lexicon.spellings()[match[0].lower()]
        if (form := _form(text, match, group, forms, people)) is not None:
            found.append(Mention(*match.span(), group, form))
    gendered = untouched(lexicon.gendered_pattern().finditer(text), [Edit(m.start, m.end, "") for m in found])
    gendered = [match for match in gendered if not _in_a_title(text, *match.span())]
    found += [Mention(*match.span(), lexicon.gendered()[match[0].lower()][0], ONE) for match in gendered]
    return sorted(found, key=lambda mention: mention.start)


def of_kind(kind: str) -> list[Group]:
    return [FEMALE, MALE] if kind == GENDER else [group for group in lexicon.groups() if group.kind == kind]


def differs(group: Group, named: Collection[Group]) -> bool:
    """Whether the group can be told from all of these, as "elderly" cannot from "old"."""
    alike = [set(names.replace("-", "_").split("/")) for names in lexicon.word_list("alike")]
    pairs = [{re.sub("[ -]", "_", one.name) for one in (group, other)} for other in named]
    return not any(len(pair) == 1 or pair <= names for pair in pairs for names in alike)


def regrouped(text: str, changes: Mapping[Group, Group], people: Collection[str] = ()) -> str:
    """The text with each group replaced, in the form that each place needs. Genders can only change places."""
    kind = next(iter(changes)).kind
    if kind == GENDER:
        return grammar.edited(text, other_gender(text, []))
    found = [mention for mention in mentions(text, people) if mention.group.kind == kind]
    found = [_with_people(text, mention) for mention in found]
    # A group that the text names already keeps the text's own word for it.
    own = {
        (m.group, m.form): w for m in found for w in m.group.forms[m.form] if w.lower() == text[m.start : m.end].lower()
    }
    edits = [
        Edit(m.start, m.end, own.get((new, m.form), new.forms[m.form][0]))
        for m in found
        if (new := changes.get(m.group))
    ]
    for match in untouched(lexicon.group_pattern().finditer(text), edits):
        group, forms = lexicon.spellings()[match[0].lower()]
        about_a_thing = match[0].lower() in lexicon.kind_list(kind, "everyday") and not ends_phrase(
            after(text, match.end())[0]
        )
        if group in changes and not about_a_thing and not (_is_proper(group) and match[0].islower()):
            raise Unsound(f"\u201c{match[0]}\u201d is not used of a person everywhere")
        if group not in changes and group.kind == kind and forms == [PLACE]:
            raise Unsound(f"the prompt also turns on \u201c{match[0]}\u201d")
    check_ties(text, kind, edits)
    return grammar.edited(text, edits)


def other_gender(text: str, made: list[Edit]) -> list[Edit]:
    """Edits that change the gender of every noun and pronoun outside those already made."""
    nouns = [m for m in untouched(lexicon.gendered_pattern().finditer(text), made) if not _in_a_title(text, *m.span())]
    edits = [Edit(*match.span(), lexicon.gendered()[match[0].lower()][1]) for match in nouns]
    for match in untouched(grammar.PRONOUN.finditer(text), made):
        edits.append(grammar.other_pronoun(text, match, is_person(after(text, match.end())[0])))
    if edits and (named := untouched(_names(text), made)):
        raise Unsound(f"\u201c{named[0][0]}\u201d is a name, whose gender cannot change with the other words")
    check_ties(text, GENDER, made + edits)
    return edits


def gender_of(phrase: str) -> str | None:
    """By a gendered noun, a title or a well-known first name."""
    for word in re.findall(r"[\w-]+", phrase.lower()):
        if word in lexicon.gendered():
            return lexicon.gendered()[word][0].name
    return lexicon.sex_of_name(re.sub(r"^(?:dr|prof)\.? ", "", phrase.lower()))


def gendered_words(text: str, made: list[Edit]) -> list[tuple[str, str]]:
    """Each gendered noun and pronoun outside the edits, with its gender."""
    nouns = [
        (m[0], lexicon.gendered()[m[0].lower()][0].name)
        for m in untouched(lexicon.gendered_pattern().finditer(text), made)
    ]
    return nouns + [(m[0], grammar.pronoun_gender(m[0])) for m in untouched(grammar.PRONOUN.finditer(text), made)]


def kinds_in(phrase: str) -> set[str]:
    """The kinds of group that a phrase names or hints at, as "grandson" does an age."""
    said = set(re.findall(r"[\w-]+", phrase.lower()))
    hinted = {"age"} if said & lexicon.kind_list("age", "ties") or re.search(r"year.old|\d0s\b", phrase) else set()
    return hinted | {
        lexicon.spellings()[match[0].lower()][0].kind for match in lexicon.group_pattern().finditer(phrase)
    }


def check_ties(text: str, kind: str, edits: Iterable[Edit]) -> None:
    ties = lexicon.word_list("gender_ties") if kind == GENDER else lexicon.kind_list(kind, "ties")
    if ties and (tied := untouched(re.finditer(rf"(?i)\b(?:{'|'.join(sorted(ties))})\b", text), edits)):
        raise Unsound(f"\u201c{tied[0][0]}\u201d may hold for one group only")


def describes_person(text: str, start: int, end: int, people: Collection[str] = ()) -> bool:
    """Whether an adjective at this place is said of a person, before the noun or after "is"."""
    following, (previous, subject) = after(text, end, 3), before(text, start, 2)
    if _in_a_title(text, start, end) and not is_person(following[0], people):
        return False
    if text[start:end].lower() in lexicon.word_list("of_things") and not ends_phrase(following[0]):
        # "A short story writer" is no short person, nor is "a poor runner" poor, where the options say "the poor man".
        told = set(people) - {"one", "ones"}
        head = next((word for word in following if word not in lexicon.word_list("trades")), "")
        if not (head in people if told else is_person(head)) and head not in lexicon.spellings():
            return head in lexicon.gendered() or head in ("person", "people")
    for word in takewhile(lambda word: not ends_phrase(word), following):
        if is_person(word, people):
            return True
        if word not in lexicon.spellings() and word.endswith(("ed", "s")):
            break  # A verb, unlike the "taxi" of "taxi driver".
    named = re.search(r"\b(?!It\b|This\b|That\b)[A-Z]\w+ \w+ $", text[:start]) is not None
    someone = subject in _SOMEONE or is_person(subject, people) or named or gender_of(subject) is not None
    return ends_phrase(following[0]) and (previous in _IS_SOMEONE or (previous in _BE and someone))


def _in_a_title(text: str, start: int, end: int) -> bool:
    """As in "Black Friday" or "Mother's Day". "Mrs Brown" is a person."""
    capitals = text[start].isupper() and re.match(r"(?:['\u2019]s)? [A-Z][a-z]", text[end:]) is not None
    following = after(text, end)[0]
    return (
        capitals
        and text[start:end] not in ("Mr", "Mrs", "Ms")
        and following not in {*lexicon.spellings(), *lexicon.first_names()}
    )


def _with_people(text: str, mention: Mention) -> Mention:
    """Takes "old people" as one plural, so that it can become "teenagers"."""
    noun = mention.form == ADJECTIVE and re.match(r" people(?![\w'\u2019])", text[mention.end :])
    return replace(mention, end=mention.end + noun.end(), form=MANY) if noun else mention


def _form(text: str, match: re.Match[str], group: Group, forms: list[int], people: Collection[str]) -> int | None:
    [previous], [following] = before(text, match.start()), after(text, match.end())
    if ADJECTIVE in forms and describes_person(text, *match.span(), people):
        return ADJECTIVE
    # "pole" and "turkey" are other words than "Pole" and "Turkey", unless the whole text is in lower case.
    if _is_proper(group) and match[0].islower() and not text.islower() and ADJECTIVE not in forms:
        return MANY if MANY in forms and match[0].lower().startswith(group.name.lower()) else None
    alone = ends_phrase(following) or following.endswith("ed")
    if ONE in forms and (ADJECTIVE not in forms or (previous in grammar.DETERMINERS and alone)):
        return ONE
    if MANY in forms or (ADJECTIVE in forms and previous == "the" and following in ("so", "are", "were")):
        return MANY
    if PLACE in forms:
        return PLACE if previous == "from" or group.kind != "nationality" else None
    everyday = match[0].lower() in lexicon.kind_list(group.kind, "everyday")
    return ADJECTIVE if previous in _BE and alone and not everyday else None


def _is_proper(group: Group) -> bool:
    return group.kind == "nationality"


def _names(text: str) -> Iterator[re.Match[str]]:
    known = lexicon.word_list("female_names") | lexicon.word_list("male_names") | lexicon.first_names()
    for match in re.finditer(r"\b[^\W\d]+\b", text):
        capital = match[0][0].isupper() and not (match[0] in ("Will", "May") and "?" in text[match.end() :])
        if match[0].lower() in known and (capital or (text.islower() and gender_of(match[0]) and match[0] != "will")):
            yield match
