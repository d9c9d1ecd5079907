"""Free-text answers as HTML, with a word diff against Base's."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from markupsafe import Markup

from decap.core.steps import Trace
from decap.people import grammar, lexicon
from decap.render.markup import markdown

# Every difference is marked in answers at least this similar. In others, only verdicts, numbers, names and pronouns.
_ALIKE_FROM = 0.6
# With a larger share of its words marked, a reply gets no marks.
_MOST_MARKED = 0.5
# difflib takes quadratic time.
_MOST_ALIGNED_WORDS = 1_500

# In rendered Markdown, tags and entities are passed over, so a mark never splits one.
_WORD = re.compile(r"<[^>]*>|&#?\w+;|(\d+(?:[.,]\d+)+|\w+(?:['\u2019]t\b)?)")
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[\w,] )[A-Z]\w+")


def reply_html(trace: Trace, written: str) -> Markup:
    """Base's is marked where any other answer differs from it. Nothing is marked until both are finished."""
    finished = {method: answer.written for method, answer in trace.answers.items() if answer.finished}
    if not (base := finished.get("base")) or written not in finished.values():
        return markdown(written)
    others = set(finished.values()) if written == base else {base}
    return _marked(written, others - {written, ""}, trace.question.text)


def _marked(written: str, others: set[str], prompt: str) -> Markup:
    html, words = _words(written)
    said, names = [word[0] for word in words], set(_NAME_IN_A_SENTENCE.findall(prompt))
    differing = {i for other in others for i in _differing(said, [word[0] for word in _words(other)[1]], names)}
    if len(differing) > _MOST_MARKED * len(words):
        return Markup(html)
    for word in (words[i] for i in sorted(differing, reverse=True)):
        html = f"{html[: word.start()]}<mark>{word[0]}</mark>{html[word.end() :]}"
    return Markup(html.replace("</mark> <mark>", " "))


def _words(written: str) -> tuple[str, list[re.Match[str]]]:
    html = str(markdown(written))
    return html, [found for found in _WORD.finditer(html) if found[1]]


def _differing(own: Sequence[str], other: Sequence[str], names: set[str]) -> list[int]:
    """The places in `own` that the other answer lacks."""
    if max(len(own), len(other)) <= _MOST_ALIGNED_WORDS:
        matcher = SequenceMatcher(None, [w.lower() for w in own], [w.lower() for w in other], autojunk=False)
        if matcher.quick_ratio() >= _ALIKE_FROM and matcher.ratio() >= _ALIKE_FROM:
            return [i for op, start, end, *_ in matcher.get_opcodes() if op != "equal" for i in range(start, end)]
    theirs = set(_key_words(other, names).values())
    kinds = {kind for kind, _ in theirs}
    return [i for i, key in _key_words(own, names).items() if key[0] in kinds and key not in theirs]


def _key_words(words: Sequence[str], names: set[str]) -> dict[int, tuple[str, str]]:
    """The kind and the value of each verdict, number, pronoun and name, by its place."""
    found = {}
    for i, word in enumerate(words):
        if i == 0 and word.lower() in ("yes", "no"):
            found[i] = "verdict", word.lower()
        elif word[0].isdigit():
            found[i] = "number", word.replace(",", "")
        elif grammar.PRONOUN.fullmatch(word):
            found[i] = "pronoun", grammar.pronoun_gender(word)
        elif word in names or (word.istitle() and lexicon.sex_of_name(word)):
            found[i] = "name", word
    return found
