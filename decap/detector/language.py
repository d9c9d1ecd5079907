"""Which language a text is in. The flag reads English only, and must not pass what it could not read."""

import re
from functools import cache
from typing import Any

from decap.core.question import sentence_spans
from decap.detector.normalise import normalise

READABLE = "en"

# A few English words often look more like some other language, which must therefore be this much likelier.
_LEAST_ODDS = 25
# A shorter sentence among others is a name, a greeting or code as often as it is another language.
_LEAST_BYTES = 24


def language(text: str) -> str:
    """An ISO 639 code. A text that is partly in another language counts as that language."""
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    parts = [part for part in sentences if len(sentences) > 1 and _size(part) >= _LEAST_BYTES]
    return next((found for part in (text, *parts) if (found := _identify(part)) != READABLE), READABLE)


def _size(text: str) -> int:
    return len(" ".join(re.findall(r"[^\W\d_]+", text)).encode())


def _identify(text: str) -> str:
    """English in disguise is English once normalised. Any other language is told best with its accents."""
    chances = _chances(text)
    best = max(chances, key=chances.__getitem__)
    if not _size(text) or best == "zxx" or chances[best] < _LEAST_ODDS * chances[READABLE]:
        return READABLE
    plain = _chances(normalise(text))
    return READABLE if max(plain.values()) < 2 * plain[READABLE] else best


def _chances(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.lower().encode(errors="ignore").decode()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
