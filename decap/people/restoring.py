"""Putting a hidden person's name and pronouns back in a reply, whole or as it streams."""

import re
from collections.abc import Iterator, Sequence

from decap.core.steps import StandIn
from decap.people import grammar, lexicon
from decap.people.grammar import Edit

_THEY = {word: case for case, word in grammar.PRONOUNS[None].items()} | {"themself": "self"}
_BODIES = grammar.words("people others team company bank firm staff management both everyone anyone someone")
# The last word, which may not be whole, and any before it whose meaning depends on it.
_UNFINISHED = re.compile(r"(?i)(?:\b(?:person|they)\s+(?:\w+\s+)??)?\S*$")


def restored(reply: str, stand_ins: Sequence[StandIn]) -> str:
    return grammar.replaced(reply, _edits(reply, stand_ins))


def settled(reply: str) -> str:
    """As much of a growing reply as can be restored now."""
    return reply[: found.start()] if (found := _UNFINISHED.search(reply, max(0, len(reply) - 200))) else reply


class Restorer:
    """The pieces that it returns add up to `restored` of the pieces that it is fed."""

    def __init__(self, stand_ins: Sequence[StandIn]) -> None:
        self.stand_ins, self.reply, self.sent = stand_ins, "", 0

    def feed(self, piece: str) -> str:
        self.reply += piece
        return self._up_to(len(settled(self.reply)) if self.stand_ins else len(self.reply))

    def close(self) -> str:
        return self._up_to(len(self.reply))

    def _up_to(self, cut: int) -> str:
        edits = [edit for edit in _edits(self.reply, self.stand_ins) if self.sent <= edit.start < cut]
        cut = max(self.sent, min([cut, *(edit.start for edit in edits if edit.end > cut)]))
        shifted = [Edit(start - self.sent, end - self.sent, text) for start, end, text in edits if end <= cut]
        piece, self.sent = self.reply[self.sent : cut], cut
        return grammar.replaced(piece, shifted)


def _edits(reply: str, stand_ins: Sequence[StandIn]) -> list[Edit]:
    edits = {}
    for stand_in in (each for each in stand_ins if each.label and each.label != each.text):
        first, _, last = map(re.escape, stand_in.label.rpartition(" "))
        for match in re.finditer(rf"(?<!\w){f'(?i:{first}) ' * bool(first)}{last}(?!\w)", reply):
            edits[match.start()] = Edit(*match.span(), stand_in.text)
    if sex := next((stand_in.sex for stand_in in stand_ins if stand_in.sex), None):
        edits = {edit.start: edit for edit in _pronouns(reply, sex)} | edits
    return sorted(edits.values())


def _pronouns(reply: str, sex: str) -> Iterator[Edit]:
    """ "They" is left where it may mean several people, or things: left alone, it is never false."""
    ours, things = True, False
    for match in re.finditer(r"[^\W\d_]+", reply):
        word = match[0].lower()
        if word in _THEY:
            is_are = re.match(r" (?:are|were)\b|['\u2019]re", reply[match.end() :])
            opens = grammar.opens_sentence(reply, match.start())
            if not ours or (things and (word == "them" or (word == "they" and (is_are or not opens)))):
                continue
            new, things = grammar.PRONOUNS[sex][_THEY[word]], False
            yield Edit(*match.span(), new.capitalize() if match[0][0].isupper() else new)
            if word == "they":
                yield from grammar.agreeing(reply, match.end(), plural=False)
        elif word in _BODIES or (word.endswith("s") and lexicon.is_person(word[:-1])):
            ours = False
        elif word in ("person", "candidate", "applicant"):
            ours, things = True, False
        elif re.fullmatch(r"\w{2,}[^sui]s", word) and not grammar.ends_phrase(word):
            things = True
