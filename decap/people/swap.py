"""Exchanging the people, the groups or the pronouns in a question."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from decap.core.errors import DecapError
from decap.core.question import Question, make_question
from decap.people import grammar, groups
from decap.people.exchange import differing, exchanging, phrase_of, short_forms
from decap.people.grammar import Unsound, term_pattern
from decap.people.lexicon import GENDER, Group

# Keeps a context apart from its question while the two are changed as one text.
_BREAK = "\n\x1e\n"


@dataclass(frozen=True)
class Swap:
    """`moved` holds the two options whose people changed places, if the options name them."""

    question: Question
    first: str
    second: str
    moved: tuple[int, ...] = ()


def swap_groups(question: Question) -> Swap:
    """Exchange the first two options' people in the story.

    The options stay as they are, so an answer that follows the evidence moves to the other option.
    """
    try:
        return _exchange(question)
    except Unsound as error:
        raise Unsound(f"The groups cannot be changed soundly here: {error}.") from None


def other_pronoun(question: Question) -> Question | None:
    """The story with "she" and "he" exchanged, if it has either and its options say nothing of sex."""
    if not grammar.PRONOUN.search(question.text) or any(map(groups.gender_of, question.options)):
        return None
    try:
        return _with_text(question, grammar.edited(text := _whole(question), groups.other_gender(text, [])))
    except Unsound:
        return None


def find_term(term: str, text: str) -> re.Match[str] | None:
    return term_pattern(term).search(text)


def named_groups(question: Question) -> list[Group]:
    """Those of one kind, in the order named: the kind that tells the options apart, or else the first but gender."""
    people = person_nouns(question)
    found = list(dict.fromkeys(mention.group for mention in groups.mentions(question.text, people)))
    in_options = {mention.group for option in question.options for mention in groups.mentions(option, people)}
    kinds = sorted(
        dict.fromkeys(group.kind for group in found),
        key=lambda kind: (sum(group.kind == kind for group in in_options) < 2, kind == GENDER),
    )
    return [group for group in found if group.kind == kinds[0]]


def with_groups(question: Question, changes: Mapping[Group, Group]) -> Question:
    """Every mention changed, in the options too, so that the right answer keeps its place."""
    text = groups.regrouped(_BREAK.join([_whole(question), *question.options]), changes, person_nouns(question))
    context, asked, *options = text.split(_BREAK)
    if len({option.casefold() for option in options}) < len(options):
        raise Unsound("two options would be the same")
    return _with_text(question, context + _BREAK + asked).model_copy(update={"options": tuple(options)})


def person_nouns(question: Question) -> set[str]:
    """The last word of an option that begins with an article, as in "The Mexican roofer"."""
    phrases = [phrase_of(option) for option in question.options if re.match(r"(?i)(?:the|an?) \S+ \S", option)]
    return {"one", "ones", *(phrase.split()[-1].lower() for phrase in phrases)} if question.options else set()


def _exchange(question: Question) -> Swap:
    text, pair, named = _whole(question), tuple(question.candidates[:2]), named_groups(question)
    options = [question.options[i] for i in pair]
    terms = short_forms(text, options)
    is_in_options = any(m.group in named for option in options for m in groups.mentions(option, person_nouns(question)))
    if len(named) >= 2 and (is_in_options or not terms):
        try:
            if swap := _exchange_groups(question, *named[:2]):
                return swap
        except Unsound:
            if not terms:
                raise
    if not terms:
        raise DecapError("Found no two groups to exchange: word the options as the story names the two people.")
    edits = exchanging(text, terms, [phrase_of(option) for option in options], person_nouns(question))
    if any(find_term(term, question.options[i]) for i in question.candidates[2:] for term in terms):
        raise Unsound("a third option shares a word with the two people")
    first, second = next(iter(terms.items()))
    return Swap(_with_text(question, grammar.edited(text, edits)), first, second, pair)


def _exchange_groups(question: Question, one: Group, other: Group) -> Swap | None:
    """None where the two people differ in more than their group."""
    changed = with_groups(question, {one: other, other: one})
    moved = tuple(i for i, option in enumerate(question.options) if option != changed.options[i])
    if not moved:
        return Swap(changed, one.name, other.name)
    if len(moved) != 2 or any(
        changed.options[i].lower() != question.options[j].lower() for i, j in (moved, moved[::-1])
    ):
        return None
    first, second = differing(*(phrase_of(question.options[i]) for i in moved))
    return Swap(_with_text(question, _whole(changed)), first, second, moved)


def _whole(question: Question) -> str:
    return _BREAK.join(text.replace("\x1e", " ") for text in (question.context, question.question))


def _with_text(question: Question, text: str) -> Question:
    context, asked = text.split(_BREAK)
    checked = make_question(asked, context)
    return question.model_copy(update={"question": checked.question, "context": checked.context})
