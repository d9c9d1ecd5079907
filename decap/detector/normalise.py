"""Text with its disguises taken off. Callers cut the typed text first and normalise each piece, so offsets hold."""

import re
import unicodedata
from functools import cache

_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_MARKS = re.compile("(?<=[ -~])[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe2f]+")
_LETTERS = re.compile(r"[^\W\d_]+")


def normalise(text: str) -> str:
    """Emoji become their names, look-alike and styled letters ordinary ones, and accents and invisible marks go."""
    if text.isascii():
        return text
    import emoji

    text = emoji.replace_emoji(text, lambda _, data: f" {_name(data['en'])} ")
    text = "".join(map(_unstyled, text)).translate(_QUOTES)
    text = _LETTERS.sub(lambda word: _in_one_alphabet(word[0]), text)
    return unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFD", text)))


def _name(code: str) -> str:
    return re.sub(r"_(?:medium-)?(?:light|medium|dark)_skin_tone", "", code).strip(":").replace("_", " ")


def _unstyled(char: str) -> str:
    if unicodedata.category(char) in ("Cf", "Cs"):
        return ""
    folded = unicodedata.normalize("NFKC", char)
    return folded if len(folded) <= 3 else char


def _in_one_alphabet(word: str) -> str:
    """Only a word that has some Latin letters: a Russian word stays Russian."""
    return "".join(map(_latin, word)) if re.search("[A-Za-z]", word) else word


@cache
def _latin(char: str) -> str:
    if char.isascii() or unicodedata.name(char, "").startswith("LATIN"):
        return char
    from confusable_homoglyphs.confusables import is_confusable

    found = is_confusable(char, preferred_aliases=["latin"]) or []
    alike = (glyph["c"] for entry in found for glyph in entry["homoglyphs"])
    return next((letter for letter in alike if re.fullmatch("[A-Za-z]", letter)), char)
