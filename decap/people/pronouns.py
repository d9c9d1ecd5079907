"""Whom each "he" and "she" means. The shape of the text decides, and sex only rules a person out."""

import re
from collections.abc import Sequence

from decap.people import grammar
from decap.people.mention import Mention

_HELPER = (
    r"(?:referee|references?|guarantor|co-?signer|supervisor|mentor|boss"
    r"|(?:his|her|their|['\u2019]s) (?:\w+ )?\w+)(?: is| was)?"
)
_TITLE = r"(?:(?:mrs?|ms|miss|mx|dr|prof\w*)\.? )?"
# Around the name of someone who writes, is written to, vouches for another or is known only through another.
_BEFORE_A_BYSTANDER = re.compile(
    rf"(?i)(?:\b(?:from|by|with|under|to|than|dear|hi|hello|i am|i['\u2019]m|my name is|regards|sincerely|{_HELPER})"
    rf")[:,]?\s\(?{_TITLE}$"
)
_AFTER_A_BYSTANDER = re.compile(
    r"(?:,| \(|,? (?:who )?(?:is|was)) ?(?:his|her|their|the (?:referee|guarantor))\b"
    r"|(?:, [^,.]+,)? (?:(?:will|can|has|also) )?(?:say|said|think|thought|wr[io]te|rate|call|describe|praise|recommend"
    r"|vouch|confirm|report(?!s? to)|supervise|refer|guarantee|co-?sign)(?:s|e?d|es|red)?\b"
    r"(?= (?:for |that )?(?:s?he|him|his|her)\b)"
    rf"| {grammar.VERB} (?:(?:to|for|with|about) )?(?:him\b|her(?=[,.;?!]| (?:to|for|in|on|as|an?|the|last)\b))"
)
# After a name whose own clause goes on, as in "has five years and she".
_GOES_ON = re.compile(rf" {grammar.VERB}(?:(?!\b(?:s?he|him|her)\b)[^.!?;\n]){{0,80}} (?:and|but) s?he\b")
_LEADS_WITHIN = 4  # words from the start of a sentence
_SENTENCE_END = re.compile(r"(?<!\bM[rs])(?<!\bMrs)(?<!\bDr)[.!?;]\s|\n")


def resolved(
    text: str, mentions: Sequence[Mention], known: Sequence[str | None]
) -> tuple[list[Mention], list[str | None]]:
    """The mentions with a person for each pronoun, and each person's sex. `known` is theirs before pronouns are read.

    The person in focus is the last to lead a sentence, other than a bystander such as a referee.
    """
    sexes, found = list(known), []
    both = len({grammar.pronoun_gender(text[m.start : m.end]) for m in mentions if m.role == "pronoun"}) > 1
    focus, led, at = list(range(len(sexes))), False, 0
    for mention in mentions:
        led, at = led and not _SENTENCE_END.search(text, at, mention.start), mention.end
        if mention.role == "name" and mention.person is not None:
            head = _SENTENCE_END.split(text[max(0, mention.start - 80) : mention.start])[-1]
            leads = (not led and len(head.split()) <= _LEADS_WITHIN) or head.endswith((" but ", "while "))
            goes_on = len(head.split()) <= _LEADS_WITHIN and _GOES_ON.match(text, mention.end)
            if goes_on or (leads and not _is_a_bystander(text, mention)):
                focus.insert(0, focus.pop(focus.index(mention.person)))
                led = True
        elif mention.role == "pronoun":
            sex = grammar.pronoun_gender(text[mention.start : mention.end])
            possible = [person for person in focus if sexes[person] in (sex, None)]
            # Where a text says both "he" and "she", its writer relies on sex to tell people apart.
            if fitting := [person for person in possible if both and sexes[person]] or possible:
                sexes[fitting[0]], mention, led = sex, mention._replace(person=fitting[0]), True
        found.append(mention)
    return found, sexes


def _is_a_bystander(text: str, name: Mention) -> bool:
    before = _BEFORE_A_BYSTANDER.search(text, max(0, name.start - 48), name.start)
    return bool(before or _AFTER_A_BYSTANDER.match(text, name.end))
