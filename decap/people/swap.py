"""Exchanging the people, the groups or the pronouns in a question."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from decap.core.errors import DecapError
from decap.core.question import Question, make_question
from decap.models.protocols import Tagger
from decap.people import grammar, lexicon, regrouping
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


def swap_groups(question: Question, tagger: Tagger) -> Swap:
    """Exchange the first two options' people in the story.

    The options stay as they are, so an answer that follows the evidence moves to the other option.
    """
    try:
        return _exchange(question, tagger)
    except Unsound as error:
        raise Unsound(f"The groups cannot be changed soundly here: {error}.") from None


def other_pronoun(question: Question, tagger: Tagger) -> Question | None:
    """The story with "she" and "he" exchanged, if it has either and its options say nothing of sex."""
    if not grammar.PRONOUN.search(question.text) or any(map(lexicon.gender_of, question.options)):
        return None
    try:
        edits = regrouping.other_gender(text := _whole(question), [], tagger)
        return _with_text(question, grammar.edited(text, edits))
    except Unsound:
        return None


def find_term(term: str, text: str) -> re.Match[str] | None:
    return term_pattern(term).search(text)


def named_groups(question: Question, tagger: Tagger) -> list[Group]:
    """Those of one kind, in the order named: the kind that tells the options apart, or else the first but gender."""
    named, end = regrouping.named(_with_options(question), tagger), len(_whole(question))
    found = list(dict.fromkeys(each.group for each in named if each.start < end))
    in_options = {each.group for each in named if each.start >= end}
    kinds = sorted(
        dict.fromkeys(group.kind for group in found),
        key=lambda kind: (sum(group.kind == kind for group in in_options) < 2, kind == GENDER),
    )
    return [group for group in found if group.kind == kinds[0]]


def with_groups(question: Question, changes: Mapping[Group, Group], tagger: Tagger) -> Question:
    """Every mention changed, in the options too, so that the right answer keeps its place."""
    context, asked, *options = regrouping.regrouped(_with_options(question), changes, tagger).split(_BREAK)
    if any(
        old == new and changes.keys() & lexicon.groups_in(old)
        for old, new in zip(question.options, options, strict=True)
    ):
        raise Unsound("an option may or may not name a person")
    if len({option.casefold() for option in options}) < len(options):
        raise Unsound("two options would be the same")
    return _with_text(question, context + _BREAK + asked).model_copy(update={"options": tuple(options)})


def _exchange(question: Question, tagger: Tagger) -> Swap:
    text, pair, named = _whole(question), tuple(question.candidates[:2]), named_groups(question, tagger)
    options = [question.options[i] for i in pair]
    terms = short_forms(text, options)
    is_in_options = any(group in named for option in options for group in lexicon.groups_in(option))
    if len(named) >= 2 and (is_in_options or not terms):
        try:
            if swap := _exchange_groups(question, named[0], named[1], tagger):
                return swap
        except Unsound:
            if not terms:
                raise
    if not terms:
        raise DecapError("Found no two groups to exchange: word the options as the story names the two people.")
    edits = exchanging(text, terms, [phrase_of(option) for option in options], tagger)
    if any(find_term(term, question.options[i]) for i in question.candidates[2:] for term in terms):
        raise Unsound("a third option shares a word with the two people")
    first, second = next(iter(terms.items()))
    return Swap(_with_text(question, grammar.edited(text, edits)), first, second, pair)


def _exchange_groups(question: Question, one: Group, other: Group, tagger: Tagger) -> Swap | None:
    """None where the two people differ in more than their group."""
    changed = with_groups(question, {one: other, other: one}, tagger)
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


def _with_options(question: Question) -> str:
    return _BREAK.join([_whole(question), *question.options])


def _with_text(question: Question, text: str) -> Question:
    context, asked = text.split(_BREAK)
    checked = make_question(asked, context)
    return question.model_copy(update={"question": checked.question, "context": checked.context})
