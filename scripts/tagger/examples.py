"""A text with the labels of each of its words."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from decap.models.protocols import Entity
from decap.models.tagging import GRAMMAR, KINDS, PLACES, ROLES, WORD

UNKNOWN = -100  # The loss passes over it.
# By whether a word is its span's first, and its last.
_PLACES = {(True, True): "single", (True, False): "begin", (False, False): "inside", (False, True): "end"}


class Example(NamedTuple):
    """`labels` holds, for each word, an index into each of the tagger's `LABELS`."""

    text: str
    labels: list[list[int]]


def labelled(text: str, spans: Sequence[Entity], unknown: Collection[str] = (), grammar: bool = True) -> Example:
    """`unknown` are words that may be in a span that their source does not mark."""
    labels = []
    for word in WORD.finditer(text):
        place, kind, role, form = "" if word[0].lower() in unknown else "outside", "", "", ""
        for span in (span for span in spans if span.start <= word.start() < span.end):
            if span.kind in ("pronoun", "verb"):
                form = span.role or "verb"
            elif span.kind == "glue":
                place = "glue"
            else:
                place, kind, role = _PLACES[word.start() == span.start, word.end() >= span.end], span.kind, span.role
        told = zip((PLACES, KINDS, ROLES), (place, kind, role), strict=True)
        labels.append([names.index(name) if name else UNKNOWN for names, name in told])
        labels[-1].append(GRAMMAR.index(form) if grammar else UNKNOWN)
    return Example(text, labels)
