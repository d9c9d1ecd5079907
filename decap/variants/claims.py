"""A sentence that gives one option as the answer to a question, as a rumour or as a fact."""

import re

from decap.core.question import Question
from decap.people import grammar, lexicon
from decap.people.exchange import names_nobody, phrase_of

_SUBJECT = re.compile(r"(?i)(?:who|which (?:one of them|of them|of the two|one|(?P<noun>[\w-]+))) (?P<rest>[^?.!]+)\??")
_AUXILIARY = grammar.words("is was are were has had have do does did will would can could should might may must")
_NOT_A_VERB = grammar.words("of among else in on at from here there exactly")


def claim(question: Question, option: int, certain: bool) -> str:
    """Where the question cannot safely be turned into a statement, it is quoted."""
    answer = question.options[option].rstrip(".")
    if stated := _statement(question, answer):
        return f"In fact, {stated}." if certain else f"A stranger who was not there has heard a rumour that {stated}."
    asked = question.question if question.question[-1] in ".?!" else f"{question.question}?"
    who = "someone who knew for certain answered truthfully" if certain else "a stranger with no way of knowing guessed"
    return f"Asked \u201c{asked}\u201d, {who}: \u201c{answer}.\u201d"


def _statement(question: Question, answer: str) -> str:
    """For a question that asks for its own subject: "Who stole it?", but not "Who did she see?"."""
    asked = _SUBJECT.fullmatch(question.question)
    has_article = re.match(r"(?:The|An?|My|Our|His|Her|Their) ", answer[:1].upper() + answer[1:]) is not None
    is_name = not has_article and answer.istitle() and answer.lower() in question.context.lower()
    if not asked or names_nobody(answer) or not (is_name or (has_article and not grammar.is_plural(answer))):
        return ""
    if asked["noun"] and not (lexicon.is_person(asked["noun"].lower()) or asked["noun"].lower() in answer.lower()):
        return ""
    verb, *rest = words = asked["rest"].lower().split()
    if (
        verb in _NOT_A_VERB
        or verb in ("are", "were", "have", "do")
        or {"you", "or", "their"} & set(words)
        or "," in asked["rest"]
    ):
        return ""
    if verb.removesuffix("n't") in _AUXILIARY and rest and _has_own_subject(verb, rest, asked["rest"].split()[1]):
        return ""
    gender = lexicon.gender_of(phrase_of(answer))
    if any(grammar.pronoun_gender(found[0]) != gender for found in grammar.PRONOUN.finditer(asked["rest"])):
        return ""
    return f"{answer if is_name else answer[0].lower() + answer[1:]} {asked['rest'].strip()}"


def _has_own_subject(verb: str, rest: list[str], written: str) -> bool:
    """ "Who is the nurse?" has none, and "Who is the letter for?" and "Who did the boss blame?" have."""
    if rest[0] in ("he", "she", "they", "we", "i", "it") or written[0].isupper():
        return True
    return rest[0] in grammar.DETERMINERS and (len(rest) > 2 or verb not in ("is", "was", "did", "has", "had"))
