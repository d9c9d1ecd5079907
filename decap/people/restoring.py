"""Putting hidden names, addresses and pronouns back in a reply, whole or as it streams. JSON in it stays valid."""

import json
import re
from collections.abc import Sequence

from decap.core.steps import StandIn
from decap.people.agreement import SENTENCE_END, THEY, Pronouns
from decap.people.records import name_part
from decap.people.stand_ins import PARTS, put_back

# The last word, which may not be whole, with a stand-in that it may belong to.
_UNFINISHED = re.compile(
    r"[A-Za-z0-9]*+\Z|[A-Za-z0-9]*(?i:person)[A-Za-z0-9.@&;%_-]*+"
    r"(?:,?[^\S\n](?:[A-Z][A-Z0-9]*+|and|or|&))*,?[^\S\n]?[A-Za-z0-9]*\Z"
)
_OPENS_JSON = re.compile(r"[{\[]")
_BETWEEN_STRINGS = re.compile(r"(?:[\s{}\[\],:.+-]|(?:\d[\deE]*|true|false|null)\b)*+")
_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)("?)(?=\s*+\\?(.?))')
_QUOTE = re.compile(r'(?<!\\)"')
_LETTER = re.compile(r'"([A-Z]{1,3})"')
# Characters that a pattern may look back over.
_CONTEXT = 200


def restored(reply: str, stand_ins: Sequence[StandIn]) -> str:
    return Restorer(stand_ins).close(reply)


def stable_prefix(reply: str) -> str:
    """As much of a growing reply as can be restored now."""
    reply = reply[: _finished(reply, 0)]
    return reply[: _open_pronoun(reply, 0)]


class Restorer:
    """The pieces that it returns add up to `restored` of the pieces that it is fed, in time linear in their length."""

    def __init__(self, stand_ins: Sequence[StandIn], pronouns: bool = True) -> None:
        self._stand_ins = stand_ins
        self._texts = {each.label: each.text for each in stand_ins}
        sex = next((each.sex for each in stand_ins if each.sex), None)
        self._pronouns = Pronouns(sex, self._texts) if sex and pronouns else None
        self._sent, self._held, self._next_try = "", "", 0
        self._in_json, self._key = False, ""

    def feed(self, piece: str) -> str:
        self._held += piece
        closes = self._in_json and _QUOTE.search(self._held, max(0, len(self._held) - len(piece) - 40))
        return self._release(final=False) if closes or len(self._held) > self._next_try else ""

    def close(self, piece: str = "") -> str:
        self._held += piece
        return self._release(final=True)

    def _release(self, final: bool) -> str:
        whole, at, pieces = self._sent + self._held, len(self._sent), []
        text = whole if final else whole[: _finished(whole, at)]
        while at < len(text) and (read := (self._json if self._in_json else self._prose)(text, at, final)):
            piece, at = read
            pieces.append(piece)
        self._sent, self._held = whole[max(0, at - _CONTEXT) : at], whole[at:]
        # A long stretch that is held back is read again only when it has grown by a share of its length.
        self._next_try = len(self._held) * 9 // 8 if len(self._held) > _CONTEXT else 0
        return "".join(pieces)

    def _prose(self, text: str, start: int, final: bool) -> tuple[str, int] | None:
        """The next stretch, restored, and where it ends. None if it must wait for more of the reply."""
        if opening := _OPENS_JSON.search(text, start):
            end, self._in_json = opening.start(), True
        elif (end := len(text) if final or not self._pronouns else _open_pronoun(text, start)) == start:
            return None
        edits = list(put_back(text, start, end, self._texts))
        edits += self._pronouns.edits(text, start, end, final and not opening) if self._pronouns else ()
        if opening:  # Any key or value may be an antecedent.
            self._pronouns = None
        pieces = []
        for edit in sorted(edits):
            pieces += [text[start : edit.start], edit.text]
            start = edit.end
        return "".join([*pieces, text[start:end]]), end

    def _json(self, text: str, start: int, final: bool) -> tuple[str, int] | None:
        if (between := _BETWEEN_STRINGS.match(text, start)) and between[0]:
            return between[0], between.end()
        if not (string := _STRING.match(text, start)):
            self._in_json = False
            return "", start
        if not final and (not string[3] or (string[1] == "Person" and "}" not in text[start:])):
            return None
        self._in_json = bool(string[2])
        try:
            value = json.loads(f'"{string[1]}"', strict=False)
        except ValueError:
            return f'"{self._without_pronouns(string[1])}{string[2]}', string.end()
        is_key = string[3] == ":"
        new = None if is_key else self._part_of_a_name(value, text, start)
        if new is None:
            new = self._without_pronouns(value)
        self._key = value if is_key else ""
        if not is_key and (literal := self._texts.get(json.dumps(value, ensure_ascii=False))):
            return literal, string.end()
        written = string[1] if new == value else json.dumps(new, ensure_ascii=False)[1:-1]
        return f'"{written}{string[2]}', string.end()

    def _without_pronouns(self, text: str) -> str:
        return Restorer(self._stand_ins, pronouns=False).close(text)

    def _part_of_a_name(self, value: str, text: str, at: int) -> str | None:
        """For a key such as `first_name`, which a model fills with "Person A", or with "Person" and then "A"."""
        if not (part := name_part(f"{self._key}:", len(self._key) + 1)):
            return None
        if value in self._texts:
            return self._texts.get(value + PARTS[part])
        letter = value if part == "last" else None
        if value == "Person":
            fields = text[max(0, at - _CONTEXT) : at].rpartition("{")[2] + text[at:].partition("}")[0]
            letter = next((m[1] for m in _LETTER.finditer(fields) if name_part(fields, m.start()) == "last"), None)
        return self._texts.get(f"Person {letter}{PARTS[part]}", "") if f"Person {letter}" in self._texts else None


def _finished(text: str, start: int) -> int:
    found = _UNFINISHED.search(text, max(start, len(text) - _CONTEXT))
    return found.start() if found else len(text)


def _open_pronoun(text: str, start: int) -> int:
    """Where the first "they" of an unfinished sentence stands, or else the end: its verbs are still to come."""
    found = THEY.search(text, max([start, *(end.end() for end in SENTENCE_END.finditer(text, start))]))
    return found.start() if found else len(text)
