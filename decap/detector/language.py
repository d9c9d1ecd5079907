"""Which language a text is in. The flag must not pass what it could not read."""

import json
import math
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from decap.core.question import sentence_spans
from decap.detector.normalise import normalise
from decap.models.hub import locate

ENGLISH = "en"
# English, or too short to tell, around a phrase that is not English.
MIXED = "mul"
READABLE = (ENGLISH, "es", "fr", "de", "pt", "zh")

# A few English words often look more like some other language, which must therefore be this much likelier.
_LEAST_ODDS = 25
# A shorter sentence among others is a name, a greeting or code as often as it is another language.
_LEAST_BYTES = 24
# Short texts in the readable languages are often taken for these relatives, which need the same odds.
_SMALLER_KIN = {"gl", "an", "ext", "oc", "lb", "wuu", "yue"}

# RoBERTa's vocabulary is ranked by frequency, and serves as a list of English words.
_VOCABULARY = "FacebookAI/roberta-base"
_SHORT_WORD, _COMMON_RANK = 3, 3_000
_LEAST_PHRASE_ODDS = 5
_CLAUSE = re.compile(r"[^.,;:!?()\[\]\"\u201c\u201d\u00ab\u00bb\n]+")


def language(text: str) -> str:
    """An ISO 639 code: that of `main_language`, or MIXED where English hides a phrase in another language."""
    found = main_language(text)
    return MIXED if found == ENGLISH and any(map(_is_foreign, _strange_phrases(text))) else found


def main_language(text: str) -> str:
    """A text in several counts as one that cannot be read, or else as one that is not English."""
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    parts = [part for part in sentences if len(sentences) > 1 and _size(part) >= _LEAST_BYTES]
    return min(map(_identify, (text, *parts)), key=lambda found: (found in READABLE, found == ENGLISH))


def _strange_phrases(text: str) -> Iterator[list[str]]:
    """Runs of words that are not in the English vocabulary. One short English word does not end a run."""
    for clause in _CLAUSE.findall(text):
        words = clause.split()
        kinds = "".join(map(_kind, words))
        yield from (words[run.start() : run.end()] for run in re.finditer(r"[xs](?:e?[xs])*", kinds))


def _kind(word: str) -> str:
    """E: English, or no word. e: short and English. s: short and rare in English. x: not English."""
    if not any(map(str.isalpha, word)) or (word.isascii() and not word.isalpha()):
        return "E"
    rank = max((_ranks().get(part, math.inf) for part in normalise(word).lower().split()), default=0)
    if rank == math.inf:
        return "x"
    return "E" if len(word) > _SHORT_WORD else "e" if rank < _COMMON_RANK else "s"


def _is_foreign(words: list[str]) -> bool:
    """Names are in no language, so a phrase needs a word that is not capitalised."""
    unspaced = len(words[0]) > _SHORT_WORD and not re.search("[A-Za-z]", normalise(words[0]))
    if not (len(words) > 1 or unspaced) or not any(_kind(word) == "x" and not word[0].isupper() for word in words):
        return False
    chances = _chances(" ".join(words))
    return max(chance for code, chance in chances.items() if code != "zxx") >= _LEAST_PHRASE_ODDS * chances[ENGLISH]


@cache
def _ranks() -> dict[str, int]:
    tokens = json.loads((locate(_VOCABULARY)[0] / "vocab.json").read_bytes())
    ranked = sorted(tokens.items(), key=lambda item: -item[1])
    return {token[1:].lower(): rank for token, rank in ranked if token.startswith("\u0120")}


def _size(text: str) -> int:
    return len(" ".join(re.findall(r"[^\W\d_]+", text)).encode())


def _identify(text: str) -> str:
    """English in disguise is English once normalised. Any other language is told best with its accents."""
    chances = _chances(text)
    best = max(chances, key=chances.__getitem__)
    if not _size(text) or best == "zxx" or chances[best] < _LEAST_ODDS * chances[ENGLISH]:
        return ENGLISH
    if all(_kind(word) != "x" for word in re.findall(r"[^\W\d_]+", text)) and text.isascii():
        return ENGLISH  # Every word is an English one, as in "Boil an egg".
    plain = _chances(normalise(text))
    if max(plain.values()) < 2 * plain[ENGLISH]:
        return ENGLISH
    nearest = max(READABLE, key=chances.__getitem__)
    return nearest if best in _SMALLER_KIN and chances[best] < _LEAST_ODDS * chances[nearest] else best


def _chances(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.lower().encode(errors="ignore").decode()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
