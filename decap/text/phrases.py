"""Cutting a text into phrases that can be left out one at a time."""

import re
from collections.abc import Sequence

from decap.core.steps import Span

_BOUNDARY = re.compile(
    r"[;:!?\n()]|,(?!\d)|(?<!\b[A-Z])(?<!\b[MD][rs])(?<!\bMrs)\.(?!\d)"
    r"| (?=(?:and|but|because|while|who|which|when|so|though)\b)"
)
_SMALL = re.compile(r"(?i)\b(?:an?|the|and|but|or|of|to|in|at|is|was|were|s)\b|\W")
_LONGEST_WORDS = 9


def phrases(text: str, apart: Sequence[Span], most: int) -> list[Span]:
    """Clauses, cut around the spans that stand `apart`. Neighbours are joined until there are at most `most`."""
    cuts = sorted([*apart, *(match.span() for match in _BOUNDARY.finditer(text)), (len(text), len(text))])
    found, at = [], 0
    for start, end in cuts:
        words = [word.span() for word in re.compile(r"\S+").finditer(text, at, max(at, start))]
        pieces = -(-len(words) // _LONGEST_WORDS)
        for piece in range(pieces):
            own = words[piece * len(words) // pieces : (piece + 1) * len(words) // pieces]
            if _SMALL.sub("", text[own[0][0] : own[-1][1]]):
                found.append((own[0][0], own[-1][1]))
        at = max(at, end)
    while len(found) > most:
        i = min(range(len(found) - 1), key=lambda i: found[i + 1][1] - found[i][0] + 1000 * _between(found, i, apart))
        found[i : i + 2] = [(found[i][0], found[i + 1][1])]
    return found


def _between(found: Sequence[Span], i: int, apart: Sequence[Span]) -> bool:
    return any(found[i][1] <= start < found[i + 1][0] for start, _ in apart)
