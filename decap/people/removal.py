"""Taking stated attributes out of a text, with the words that the tagger says go with them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from decap.people import grammar, lexicon
from decap.people.cast import Cast
from decap.people.grammar import Edit
from decap.people.mention import Mention

_BE = r"(?:\b(?:is|was|am|are)|['\u2019](?:s|m|re)|(?<=\bi)m|(?<=\bhe)s|(?<=\bshe)s)\b"
_COPULA = re.compile(rf"(?i){_BE}")
_COPULA_BEFORE = re.compile(rf"(?i){_BE}(?: an?)? $")
_LABEL_BEFORE = re.compile(r"\b[\w ]+: $")
_SUBJECT = r"(?i)\b(?:(?:i|we|s?he|they)\b ?|i(?=m\b)|s?he(?=s\b))"
# What "and" shares between an attribute and a fact, as in "has two children and a degree".
_SHARED = re.compile(rf"(?i){_BE}|(?:has|have|had|with)\b")
_AND = re.compile(r"(?i) (?:and|but|n|&|\+)(?!\w)")
_OPENS_A_CLAUSE = grammar.words("i we he she they it there my our his her their the who")
_PARTICIPLE = re.compile(r"\w+ing\b")
_DETERMINER = re.compile(r"(?i)\b(?:an?|the|my|our) $")
_MARK = r"(?:[,;]| [|/\u2013\u2014-])"
_JOINT = re.compile(rf"(?i){_MARK}? *(?:(?:and|but|n|&|\+) )?")
_OPENS = re.compile(r"(?:^|(?<!\b[A-Z][a-z])(?<!\bProf)[.!?]\s|\n|[\"\u201c])[\s*\u2022-]*$")
_CLOSES = re.compile(r"[.!?):\"](?!\w)|[ \r]*(?:\n|$)")
# A cell keeps its place, so that the data keeps its shape, and a sentence keeps its noun.
_STAY = ("cell", "noun")
_NEARBY = 60  # characters that a pattern may look back over


class _Run(NamedTuple):
    """An unbroken stretch of attributes and glue, without the punctuation at its ends."""

    start: int
    end: int
    attributes: list[Mention]


def edits(cast: Cast, hidden: Collection[Mention], they: bool = False) -> list[Edit]:
    """Edits that remove these mentions. With `they`, the text's "he" and "she" are to become "they"."""
    hidden, remover = set(hidden), _Remover(cast, they)
    staying = (mention for mention in hidden if mention.role in _STAY)
    found = [Edit(m.start, m.end, "null" if m.role == "cell" else neutral_noun(cast, m)) for m in staying]
    for run in _runs(cast):
        found += [remover.whole(run)] if hidden.issuperset(run.attributes) else _part(cast, run.attributes, hidden)
    return found


def _runs(cast: Cast) -> list[_Run]:
    pieces = [_Run(m.start, m.end, [m]) for m in cast.mentions if m.role in ("word", "clause")]
    pieces += [_Run(start, end, []) for start, end in cast.glue if re.search(r"[\w&+]", cast.text[start:end])]
    runs: list[_Run] = []
    for piece in sorted(pieces):
        if runs and re.fullmatch(rf"(?:{_MARK}|[.*]*:\**|\.(?=\w)|/)?[ \t]*", cast.text[runs[-1].end : piece.start]):
            runs[-1] = _Run(runs[-1].start, piece.end, runs[-1].attributes + piece.attributes)
        else:
            runs.append(piece)
    # A subject after the attributes belongs to what follows.
    return [
        run._replace(end=run.end - len(subject[0]))
        if (subject := re.search(r"(?i) (?:i|we|s?he|they)$", cast.text[run.attributes[-1].end : run.end]))
        else run
        for run in runs
        if run.attributes
    ]


class _Remover:
    def __init__(self, cast: Cast, they: bool) -> None:
        self._text, self._they, self._glue = cast.text, they, {end for _, end in cast.glue}
        titles = {m.end: m.start for m in cast.mentions if m.role == "title"}
        self._names = {m.end: m._replace(start=titles.get(m.start, m.start)) for m in cast.mentions if m.role == "name"}
        self._nouns = {mention.start for mention in cast.mentions if mention.role == "noun"}
        self._times_named = Counter(name.person for name in self._names.values())

    def whole(self, run: _Run) -> Edit:
        text, (start, end, (first, *_)), last = self._text, run, run.attributes[-1]
        following, joined = grammar.after(text, end, 2), _AND.search(text, last.end, end)
        if end + 1 in self._nouns:
            return self._cut(first.start, end)
        if end == last.end and _DETERMINER.search(_before(text, first.start)):
            verb = grammar.is_finite(following, plural=False)
            if not grammar.ends_phrase(following[verb]):
                return self._cut(first.start, end)  # A noun follows, and needs its article.
            if verb or (start == first.start and not _COPULA_BEFORE.search(_before(text, start))):
                return Edit(first.start, end, "person")
        if subject := re.compile(_SUBJECT).match(text, start, first.start):
            start = subject.end()
        if start == first.start and not joined and grammar.ends_phrase(following[0]):
            start -= len(be[0]) if (be := _COPULA_BEFORE.search(_before(text, start))) else 0
        after_a_word = re.search(r"\w $", _before(text, start))
        reports = start < first.start and after_a_word and grammar.is_finite(grammar.after(text, start - 1, 2), False)
        is_a_clause = start == first.start and first.role == "clause" and not _PARTICIPLE.match(text, start)
        if reports or is_a_clause or _COPULA.match(text, start):
            return self._predicate(start, end, last.end)
        if joined and (shared := _SHARED.match(text, start)) and following[0] not in _OPENS_A_CLAUSE:
            return Edit(shared.end(), end, "")
        return self._cut(run.start, end)

    def _predicate(self, start: int, end: int, said_until: int) -> Edit:
        """Of a run such as "is 61 and". Its subject gets what follows, or goes too, or else "is a person"."""
        text, head = self._text, _before(self._text, start)
        name, pronoun = self._names.get(start - head.endswith(" ")), re.search(rf"{_SUBJECT}$", head)
        said = pronoun[0].strip().lower() if pronoun else ""
        joined, comma = _AND.search(text, said_until, end), text.startswith(",", end)
        following = grammar.after(text, end + comma, 2)
        if (joined or comma) and grammar.is_finite(following, plural=said in ("i", "we", "they")):
            return _closed(text, start, end + comma)
        if joined and (shared := _SHARED.match(text, start)) and following[0] not in _OPENS_A_CLAUSE:
            return Edit(shared.end(), end, "")
        stops = comma or _CLOSES.match(text, end)
        if pronoun and (joined or stops) and self._can_go(start - len(pronoun[0]), end):
            return self._cut(start - len(pronoun[0]), end)
        if head.endswith(", ") and _CLOSES.match(text, end) and not _COPULA.match(text, start):
            return self._cut(start, end)  # the last item of a list
        if name and comma:
            return _closed(text, start, end)
        if name and stops and self._times_named[name.person] > 1 and self._can_go(name.start, end):
            self._times_named[name.person] -= 1
            return self._cut(name.start, end)
        end = said_until if joined else end
        if be := _COPULA.match(text, start):
            return Edit(be.end(), end, " a person")
        plural = said in ("we", "they") or (bool(said) and self._they)
        return Edit(start, end, f"{'am' if said == 'i' else 'are' if plural else 'is'} a person")

    def _can_go(self, start: int, end: int) -> bool:
        """Whether a clause stands by itself, and is not the whole of its message."""
        head, tail = _before(self._text, start), self._text[end : end + _NEARBY]
        others = re.search(r"\w", head.rpartition("\x1e")[2] + tail.partition("\x1e")[0])
        return bool(others and (_OPENS.search(head) or head.endswith((", ", "(", ": "))))

    def _cut(self, start: int, end: int) -> Edit:
        """With the punctuation that would be left over. Between two marks, the tagger says whether one stays."""
        text, head = self._text, _before(self._text, start)
        left, right = re.search(rf"{_MARK} *$", head), re.compile(_MARK).match(text, end)
        if head.endswith("(") and text.startswith(")", end):
            start, end = start - 1, end + 1
        elif _OPENS.search(head) or head.endswith(("(", ": ")):
            end = right.end() if right else end + (text[end : end + 1] in (".", "!") and bool(_OPENS.search(head)))
        elif left and (right or _CLOSES.match(text, end) or _ends_phrase(text, end)):
            start -= len(left[0])
            end = right.end() if right and right.end() in self._glue else end
        elif right and right.end() in self._glue and not _ends_phrase(text, right.end()):
            end = right.end()
        return _closed(text, start, end)


def _part(cast: Cast, run: Sequence[Mention], hidden: Collection[Mention]) -> Iterator[Edit]:
    """Of a run with an attribute that is kept: a hidden one takes with it only what joins it to the others."""
    text = cast.text
    nouns = [m for m in run if m.attribute == "sex" and _head(cast, m) in lexicon.neutral()]
    last = max((i for i, m in enumerate(run) if m not in hidden or m in nouns), default=-1)
    for i, mention in enumerate(run):
        if mention not in hidden:
            continue
        if mention in nouns:
            yield Edit(mention.start, mention.end, neutral_noun(cast, mention))
        elif i > last:
            yield Edit(run[i - 1].end, mention.end, "")
        elif _DETERMINER.search(_before(text, mention.start)) and _ends_phrase(text, mention.end):
            yield Edit(mention.start, mention.end, "person")
        else:
            start, end = mention.start, _JOINT.match(text, mention.end).end()  # type: ignore[union-attr]
            if run[i + 1].role == "clause" or end < run[i + 1].start:  # What follows has a verb or label of its own.
                own = _COPULA_BEFORE.search(_before(text, start)) or _LABEL_BEFORE.search(_before(text, start))
                start -= len(own[0]) if own else 0
            yield Edit(start, end, " " if text[start - 1 : start].isalnum() else "")


def _closed(text: str, start: int, end: int) -> Edit:
    """A deletion with the space on one side of it, or with its line if nothing else is on that."""
    head, tail = _before(text, start), text[end : end + _NEARBY]
    bullet, rest = re.search(r"(?:^|(?<=\n))[ \t*\u2022-]*\Z", head), re.match(r"[ \r]*(?:\n|$)", tail)
    if bullet and rest:
        return Edit(start - len(bullet[0]), end + len(rest[0]), "")
    if tail.startswith(" "):
        opens = not head or head[-1].isspace() or (text[start].isalnum() and not head[-1].isalnum())
        return Edit(start, end + opens, "")
    return Edit(start - (head.endswith(" ") and not tail[:1].isalnum()), end, "")


def neutral_noun(cast: Cast, mention: Mention) -> str:
    neutral = lexicon.neutral().get(_head(cast, mention)) if mention.attribute == "sex" else None
    return neutral or "person"


def _head(cast: Cast, mention: Mention) -> str:
    return cast.said(mention).split()[-1].lower()


def _ends_phrase(text: str, at: int) -> bool:
    return grammar.ends_phrase(grammar.after(text, at)[0])


def _before(text: str, at: int) -> str:
    return text[max(0, at - _NEARBY) : at]
