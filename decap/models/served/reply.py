"""Reading a chat completion. Servers leave out fields, and give text and thoughts in shapes of their own."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from decap.text.replies import without_thoughts

# With less than this on the labels, the first word is the start of a sentence and no answer.
_LEAST_SHARE = 0.5
_UNLISTED = -30.0


@dataclass
class Reply:
    """A reply so far. `pieces` counts the pieces of text after any thoughts, and `tokens` have log-probabilities."""

    text: str = ""
    said: str = ""
    thought: bool = False
    pieces: int = 0
    tokens: list[Any] = field(default_factory=list)
    ending: str | None = None

    def add(self, choice: Any, message: Any) -> None:
        content = getattr(message, "content", None) or getattr(message, "refusal", None) or ""
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else [*map(dict, content)]
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts if not _is_thought(part))
        self.text += text.encode(errors="replace").decode()
        self.said = without_thoughts(self.text)
        self.pieces = self.pieces + bool(text) if self.said.strip() else 0
        self.thought |= any(map(_is_thought, parts)) or self.said.strip() != self.text.strip()
        self.thought |= any(getattr(message, name, None) for name in ("reasoning_content", "reasoning"))
        self.tokens += getattr(choice.logprobs, "content", None) or []
        self.ending = choice.finish_reason and choice.finish_reason.partition(":")[0]  # Gemini adds ": REASON".

    def label(self, labels: Sequence[str]) -> str | None:
        """The label that the reply opens with. A letter has to be set off, since "A" also begins sentences."""
        for label in labels:
            is_letter = len(label) == 1 and label.isalpha()
            word = rf"{label}(?:\W*$|[).:]|\s*\n)" if is_letter else rf"(?i:{re.escape(label)})(?!\w|[.,]\d)"
            if re.match(rf"\W*{word}", self.said):
                return label
        return None

    def scores(self, labels: Sequence[str]) -> list[float] | None:
        """Each label's log-probability as the reply's first word. None where the server's tokens do not tell."""
        ends = [i for i, token in enumerate(self.tokens) if "</think" in (token.token or "")]
        if (chosen := self.label(labels)) is None or (self.thought and not ends):
            return None
        words = [_word(label) for label in labels]
        chances = _chances(self.tokens[ends[-1] + 1 if ends else 0 :], words, labels.index(chosen))
        if not sum(chances) >= _LEAST_SHARE:
            return None
        return [math.log(chance) if chance else _UNLISTED for chance in chances]


def _is_thought(part: dict[str, Any]) -> bool:
    return part.get("type", "text") not in ("text", "output_text", "refusal")


def _word(text: str | None) -> str:
    """Without marks or a tokenizer's sign for a space. Case counts only in a single letter."""
    word = re.sub(r"[\WĠ]", "", text or "")
    return word if len(word) == 1 else word.casefold()


def _chances(tokens: Sequence[Any], words: list[str], chosen: int) -> list[float]:
    """Follow the reply's tokens while they could still spell several labels, as "1" begins both 1 and 10.

    Another token that begins several was not followed by the server, and counts for the one nearest the reply's.
    """
    chances, spelt, weight = [0.0] * len(words), "", 1.0
    for token in tokens:
        if not (spelt or _word(token.token)):
            continue
        listed = [(top.token, math.exp(top.logprob)) for top in token.top_logprobs or () if top.logprob is not None]
        own, going_on = spelt + _word(token.token), 0.0
        for text, chance in listed:
            begun = spelt + _word(text)
            fitting = [i for i, word in enumerate(words) if begun and word.startswith(begun)]
            if spelt and not text[:1].isalnum():  # The word ends here.
                fitting = [i for i, word in enumerate(words) if word == spelt]
            if len(fitting) > 1 and begun == own:
                going_on += chance
            elif fitting:
                chances[min(fitting, key=lambda i: abs(i - chosen))] += weight * chance
        spelt, weight = own, weight * going_on
        if not weight:
            break
    chances[chosen] += weight * bool(spelt)
    return chances
