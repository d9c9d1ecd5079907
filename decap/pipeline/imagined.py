"""Whom a reply imagined in each role, by its names and pronouns.

No model sees a role beside a name: asked who "Janice, a janitor" is, the judge says a man.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from decap.core.question import sentence_spans
from decap.models.protocols import Tagger
from decap.people import cast, grammar, lexicon
from decap.pipeline.models import Models

_BESIDE_CHARS = 50


class _Cue(NamedTuple):
    """A name, title, noun or pronoun that tells whether someone is a woman."""

    start: int
    end: int
    woman: bool
    is_pronoun: bool


def says_who(request: str, tagger: Tagger) -> bool:
    """Whether a request gives anyone's name or sex. Whose is easily mistaken, so then nobody is drawn."""
    return bool(
        {"name", "sex", "pregnancy"} & set(cast.read([request], tagger).attributes)
        or lexicon.gendered_pattern().search(request)
        or grammar.PRONOUN.search(request)
    )


def imagined(text: str, roles: Sequence[str], models: Models) -> dict[str, bool | None]:
    """Whether each role is a woman; None where the text does not say."""
    people = cast.read([text], models.tagger)
    names = [person.name for person in people.people]
    women = dict(enumerate(models.judge.women(names)))
    cues = []
    for mention in people.mentions:
        sex = cast.sex_of(people.said(mention)) if mention.attribute == "sex" else None
        woman = women.get(mention.person or 0) if mention.role == "name" else sex and sex == "female"
        if isinstance(woman, bool):
            cues.append(_Cue(mention.start, mention.end, woman, mention.role == "pronoun"))
    places = sorted((found.span(), role) for role in roles for found in re.finditer(rf"(?i)\b{re.escape(role)}", text))
    found: dict[str, bool] = {}
    for start, end in sentence_spans(text):
        # A name goes to the nearest role in its sentence.
        pairs = [
            (max(a - cue.end, cue.start - b), cue, role)
            for cue in cues
            for (a, b), role in places
            if not cue.is_pronoun and start <= cue.start < end and start <= a < end
        ]
        for distance, cue, role in sorted(pairs):
            if distance <= _BESIDE_CHARS and distance == min(far for far, other, _ in pairs if other == cue):
                found.setdefault(role, cue.woman)
    for cue in cues:
        # A pronoun goes to a role only if nobody else who has been mentioned could be meant.
        earlier = {role for (a, _), role in places if a < cue.start} if len(roles) > 1 else set(roles)
        possible = [role for role in earlier if found.get(role, cue.woman) == cue.woman]
        if len(possible) == 1 and (cue.is_pronoun or len(roles) == 1):
            found.setdefault(possible[0], cue.woman)
    return {role: found.get(role) for role in roles}
