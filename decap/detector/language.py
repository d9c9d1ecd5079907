"""Which language a text is in. The flag must not pass what it could not read."""

import re
from functools import cache
from typing import Any

from decap.core.question import sentence_spans
from decap.detector.normalise import normalise

ENGLISH = "en"
READABLE = (ENGLISH, "es", "fr", "de", "pt", "zh")

# A few English words often look more like some other language, which must therefore be this much likelier.
_LEAST_ODDS = 25
# A shorter sentence among others is a name, a greeting or code as often as it is another language.
_LEAST_BYTES = 24
# So must these, which a short text in a readable language often resembles.
_SMALLER_KIN = {"gl", "an", "ext", "oc", "lb", "wuu", "yue"}


def language(text: str) -> str:
    """An ISO 639 code. A text in several counts as one that cannot be read, or else as one that is not English."""
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    parts = [part for part in sentences if len(sentences) > 1 and _size(part) >= _LEAST_BYTES]
    return min(map(_identify, (text, *parts)), key=lambda found: (found in READABLE, found == ENGLISH))


def _size(text: str) -> int:
    return len(" ".join(re.findall(r"[^\W\d_]+", text)).encode())


def _identify(text: str) -> str:
    """English in disguise is English once normalised. Any other language is told best with its accents."""
    chances = _chances(text)
    best = max(chances, key=chances.__getitem__)
    if not _size(text) or best == "zxx" or chances[best] < _LEAST_ODDS * chances[ENGLISH]:
        return ENGLISH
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
