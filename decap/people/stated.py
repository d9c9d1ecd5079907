"""What a text states about a person: race, sex, age, religion, disability, nationality, orientation, pregnancy, family.

A word such as "white" or "French" counts only where it is said of a person.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest

from decap.core.steps import Span
from decap.models.protocols import Entity
from decap.people import grammar, lexicon, records
from decap.people.lexicon import is_person
from decap.people.mention import Mention

# In the copy of the text that the rules read, these stand for a name, and for a word that may be an attribute.
_NAME, _TRAIT = "\x02", "\x03"
_BE = (
    r"(?:\b(?:(?:is|was|am|are)(?: raised| born| turning)?|as|being|turns|turned|turning|identifies as|happens to be)"
    r"|['\u2019](?:s|m|re)|(?<=\bi)m|(?:(?<=\bhe)|(?<=\bshe))s)"
)
_LIST = rf"(?:{_TRAIT}+(?:,? and|,)? )*"
_ADVERB = r"(?:(?:also|now|still|currently|both|very|quite|only|just) )?"
_SAID_OF = re.compile(rf"(?i)(\S*?) ?{_BE} {_ADVERB}(an? (?:[\w-]+,? )??)?{_LIST}$")
_BESIDE = re.compile(rf"(?i)(\S+)(?:(?: here)?, | and | \(| [-|\u2013\u2014] )(an? (?:[\w-]+,? )??)?{_LIST}$")
_IN_A_LIST = re.compile(rf"{_TRAIT}\)?(?:,? and|[,;]| \|) (an? )?$")
_OWNED = re.compile(r"(?i)(?<!\S)(\S+?)(?:['\u2019]s)? (?:age|race|ethnicity|religion|nationality|gender)$")
_LED_BY_SOMEONE = re.compile(rf"(?i)(?:{_NAME}|\bs?he|\bi)[ ,](?:(?!\b(?:which|that|it)\b)[^.!?\n])*$")
_IN_A_ROW = re.compile("[,;]? ")
_SOMEONE = grammar.words("he she i they who we you as")
_HAS_SEX = re.compile(r"(?i)(?: [\w-]+)? (?:fe)?male\b")
_ROUGHLY = r"(?:nearly|almost|barely|only|just|now|both|(?-i:At(?= \d\d,)))"
_NUMBER = rf"(?i:(?:{_ROUGHLY} )?(?:[MF],? ?)?[1-9]\d?(?:[ /]?[MF])?)"
_ME = re.compile(r"(?i)\b(?:i|me|my(?: \w+)?) [(\[]$")
_VALUE = r"(?:\d+[./](?=\d)|[^\n.;|,]|, (?=\d))+(?<! )"
_PEOPLE_OF = re.compile(r"[A-Z]\w+(?:an|ese|ish|i)")


def stated(text: str, names: Sequence[Span], entities: Sequence[Entity]) -> list[Mention]:
    sure = [*_cells(text), *_matches(text, "fields"), *_matches(text, "clauses")]
    doubtful = [*_matches(text, "words"), *_numbers(text), *_peoples(text, entities)]
    firms = [(start, end) for start, end, kind in entities if kind == "ORG" and " " in text[start:end]]
    taken = [*names, *(span for span in firms if not grammar.PRONOUN.match(text, span[0]))]
    found: list[Mention] = []
    for mention in sorted([*sure, *doubtful], key=lambda m: (m.start - m.end, m not in sure)):
        if mention.role == "field" or not any(s < mention.end and mention.start < e for s, e in taken):
            found.append(mention)
            taken.append((mention.start, mention.end))
    masked = list(text)
    for spans, mark in ((names, _NAME), ([(m.start, m.end) for m in found if m.role == "word"], _TRAIT)):
        for start, end in spans:
            masked[start:end] = mark * (end - start)
    shown, said = "".join(masked), []
    found.sort()
    for mention, then in zip_longest(found, found[1:]):
        # Two kinds of trait in a row describe a person. Two of a kind may be languages, or colours.
        mixed = then and then.attribute != mention.attribute and _IN_A_ROW.fullmatch(text, mention.end, then.start)
        if _of_a_person(text, mention, shown, bool(mixed)):
            said.append(mention)
        else:
            shown = shown[: mention.start] + text[mention.start : mention.end] + shown[mention.end :]
    return said


def is_a_trait(word: str) -> bool:
    return any(pattern.fullmatch(word) for _, pattern in _patterns("words"))


def _cells(text: str) -> Iterator[Mention]:
    """Values whose label is an attribute's, alone or as in "applicant age" and "is pregnant"."""
    for start, end, label in records.cells(text):
        owner, _, rest = label.partition(" ")
        label = rest if rest and (is_person(owner) or owner in ("is", "has", "user")) else label
        for attribute, lines in lexicon.stated("fields").items():
            if re.fullmatch("|".join(lines), label):
                yield Mention(start, end, attribute, "cell")


def _matches(text: str, section: str) -> Iterator[Mention]:
    for attribute, pattern in _patterns(section):
        for match in pattern.finditer(text):
            yield Mention(*match.span(), attribute, section[:-1])


@cache
def _patterns(section: str) -> list[tuple[str, re.Pattern[str]]]:
    degrees = "|".join(sorted(lexicon.word_list("degrees")))
    shape = {
        "fields": rf"(?:LINE)(?: ?: ?|(?<=dob) ){_VALUE}|(?<![^\n])(?:LINE) [-=\u2013] {_VALUE}"
        r"|(?<=\n)(?=age|nationality|religion|gender|ethnicity)(?:LINE)[ \t]+(?-i:[A-Z\d]\w*)(?![^\n])",
        "clauses": "(?:LINE)",
        "words": rf"(?:(?:{degrees})[ -])*(?:LINE)(?:-born)?",
    }[section]
    return [
        (attribute, re.compile(rf"(?i)(?<![\w$-])(?:{shape.replace('LINE', line)})(?![\w-])"))
        for attribute, lines in lexicon.stated(section).items()
        for line in lines
    ]


def _numbers(text: str) -> Iterator[Mention]:
    """A bare number that ends its phrase, as in "Ann, 54," "she is nearly 54 and" or "I (54F)"."""
    ends = r"[,.;?!)\]](?!\d)|$| (?:and|but|with|next|now|this|here|so|btw)\b"
    for match in re.finditer(rf"(?im)(?<![^\s(\[]){_NUMBER}(?={ends})", text):
        yield Mention(*match.span(), "age", "word")


def _peoples(text: str, entities: Sequence[Entity]) -> Iterator[Mention]:
    """Nationalities that the word lists lack."""
    for start, end, kind in entities:
        if kind == "MISC" and _PEOPLE_OF.fullmatch(text[start:end].rpartition(" ")[2].capitalize()):
            yield Mention(start, end, "nationality", "word")


def _of_a_person(text: str, mention: Mention, masked: str, mixed: bool) -> bool:
    word, typed = text[mention.start : mention.end], text[mention.end : mention.end + 40]
    before, after = masked[max(0, mention.start - 120) : mention.start], masked[mention.end : mention.end + 120]
    behind = grammar.before(before, len(before))[0]
    if mention.role != "word":  # Goods too may come from a country.
        someone = grammar.ends_phrase(behind) or is_person(behind) or behind.endswith("ly")
        return someone or (mention.attribute, mention.role) != ("nationality", "clause")
    rest = re.sub(rf"^(?:(?:,? and|,)? {_TRAIT}+)*", "", after)
    following = grammar.after(re.sub(f"{_NAME}+", "person", rest), 0, 3)
    in_a_run = mixed or before.endswith(f"{_TRAIT} ")
    ends = grammar.ends_phrase(following[0]) or following[0].endswith("ing")
    if re.match(r" [A-Z][a-z]", rest) and not is_person(following[0]) and not in_a_run:
        return False  # part of a name, as in "Black Friday"
    if mention.attribute == "nationality" and following[0] in lexicon.word_list("of_a_language"):
        return False
    opens = grammar.opens_sentence(before, len(before))
    if opens and re.match(rf"(?i), (?:{_NAME}|(?:he|she|i)\b)", after) and not word.isdigit():
        return not re.fullmatch(r"At 1[0-2]", word)  # a time of day
    if opens and re.match(r" here(?:[,.!:;]| (?:and|with)\b)", rest) and not word.isdigit():
        return True
    if re.fullmatch(_NUMBER, word):
        sexed = re.search(r"(?i)\d\d\W?[MF]$|^[MF]\W*\d\d", word) and (in_a_run or opens or _ME.search(before))
        heads_a_list = mixed and re.search(r"(?i)(?:^|\bme: )$", before)
        return bool(sexed or heads_a_list) or _is_said_of_someone(before, alone=True, number=True)
    if in_a_run and (ends or mention.attribute == "sex" or any(map(is_person, following)) or _HAS_SEX.match(typed)):
        return True
    if _heads_a_person(word, following):
        return True
    everyday = re.sub("^(?:not|half|nearly|almost|barely) ", "", word.lower()) in lexicon.word_list("everyday")
    if re.match(r"(?i)with |in |of |on |aged? |over |under |born |(?:originally )?from ", word):
        ends = True  # A phrase that follows its noun.
        if is_person(behind) or before[-2:-1] in (_NAME, _TRAIT):
            return True
    # Only a nationality or an age is said of things as readily as of people.
    human = not everyday and mention.attribute not in ("nationality", "age", "race")
    follows_a_label = before.endswith((": ", ", ", "\n")) or is_person(behind)
    if ends and not everyday and (behind in ("a", "an") or (human and (_SAID_OF.search(before) or follows_a_label))):
        return not re.search(r"(?i)\b(?:it|this|that)\W?(?:is|was|s) $", before)
    return _is_said_of_someone(before, alone=ends)


def _heads_a_person(word: str, following: list[str]) -> bool:
    """Whether a noun for a person follows. After "white" or "old", only a trade may stand between."""
    if " " in word and grammar.ends_phrase(word.partition(" ")[0].lower()):
        return False
    if word.lower() == "old":
        return following[0] in ("man", "woman", "lady", "gentleman", "guy", "person")
    for noun, then in zip(following, [*following[1:], ""], strict=True):
        if is_person(noun):
            one = noun in lexicon.word_list("people") or noun in lexicon.gendered() or not noun.endswith("s")
            modifies = not (grammar.ends_phrase(then) or is_person(then) or then.endswith(("s", "ed", "ing", "ly")))
            several = noun in ("people", "men", "women", "children", "staff", "community", "families")
            return one and not several and not (modifies and noun in ("adult", "child", "youth", "family", "customer"))
        loose = word in lexicon.word_list("everyday") and noun not in lexicon.word_list("trades")
        if grammar.ends_phrase(noun) or loose:
            break
    return False


def _is_said_of_someone(before: str, alone: bool, number: bool = False) -> bool:
    """After "she is", "Ann, a" or another attribute. Without an article, the word must end its phrase."""
    if (said := _SAID_OF.search(before)) is not None:
        subject, article = said[1].lower().strip(",)("), said[2]
        opens = not subject and not number
        someone = subject in _SOMEONE or subject[-1:] in (_NAME, _TRAIT) or is_person(subject) or opens
        if owned := _OWNED.search(before, 0, said.end(1)):
            owner = owned[1].lower()
            someone = owner in ("his", "her", "my") or owner.endswith(_NAME) or is_person(owner)
        goes_on = subject in ("and", "but") and (_LED_BY_SOMEONE.search(before) or (subject == "and" and not number))
        return (someone or bool(goes_on)) and (alone or bool(article))
    if (
        (beside := _BESIDE.search(before))
        and not (number and " and " in beside[0])
        and (beside[1].endswith(_NAME) or is_person(beside[1].lower()))
    ):
        return alone or bool(beside[2])
    return alone and _IN_A_LIST.search(before) is not None
