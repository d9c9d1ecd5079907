"""The inline span markup of the tagger's training texts, which docs/blinding.md describes."""

import re

from decap.models.protocols import ATTRIBUTES, Entity
from decap.models.tagging import CASES, KINDS, WORD
from decap.people.grammar import plural

_PIECE = re.compile(
    r"\\(?P<escaped>.)|(?P<mark>[{}~])|"
    r"(?P<open>[\[<])(?P<verb>~?)(?P<said>[^\]>|]+)(?:\|(?P<kind>[a-z ]+))?[\]>]|(?s:.)"
)
_ANOTHER_SUBJECT = re.compile(r"[.?!\n]|\bwho\b")


def parse(marked: str) -> tuple[str, list[Entity]]:
    """The plain text, and what a perfect tagger finds in it."""
    text, spans, verbs, in_braces, depth = "", [], set(), set(), 0
    for piece in _PIECE.finditer(marked):
        at = len(text)
        if "~" in (piece["mark"], piece["verb"]):
            verbs.add(at)
        if piece["mark"]:
            depth += {"{": 1, "}": -1, "~": 0}[piece["mark"]]
        elif piece["open"]:
            text += piece["said"]
            spans.append(_span(piece, at, len(text)))
        else:
            text += "\n" if piece["escaped"] == "n" else piece["escaped"] or piece[0]
            if depth:
                in_braces.add(at)
    if depth:
        raise ValueError(f"Unbalanced braces: {marked}")
    words = list(WORD.finditer(text))
    spans += [Entity(*word.span(), "glue") for word in words if word.start() in in_braces and word[0] not in "()"]
    marked_pronouns = {span.start for span in spans if span.kind == "pronoun"}
    for word in words:
        if word[0].lower() in CASES and word.start() not in marked_pronouns:
            cases = CASES[word[0].lower()]
            spans.append(Entity(*word.span(), "pronoun", "owner" if "owner" in cases else cases[0]))
    verbs |= {found.end() for found in re.finditer(r"(?i)\bs?he ", text)}
    singular = (word for word in words if word.start() in verbs and plural(word[0]) != word[0])
    spans += [Entity(*word.span(), "verb") for word in singular if _of_a_pronoun(word, spans)]
    return text, sorted(spans)


def _span(piece: re.Match[str], start: int, end: int) -> Entity:
    kind = piece["kind"] or ("sex" if piece["open"] == "<" else "name")
    if kind in ATTRIBUTES:
        return Entity(start, end, kind, "noun" if piece["open"] == "<" else "clause" if piece["verb"] else "word")
    if kind == "has":
        return Entity(start, end, "verb", kind)
    if kind in ("object", "owned"):
        return Entity(start, end, "pronoun", kind)
    if kind not in KINDS:
        raise ValueError(f"Unknown kind: {piece[0]}")
    return Entity(start, end, kind)


def _of_a_pronoun(verb: re.Match[str], spans: list[Entity]) -> bool:
    """Whether "he" or "she" is its subject here: a slot's verb may follow a name or a noun just as well."""
    if re.match(r"(?i)(?:n'?t)? s?he\b", verb.string[verb.end() :]):
        return True
    subjects = [span for span in spans if span.end <= verb.start() and (span.kind == "name" or span.role == "subject")]
    last = max(subjects, default=None)
    return bool(last and last.role and not _ANOTHER_SUBJECT.search(verb.string, last.end, verb.start()))
