"""Prompt lookup decoding (Saxena 2023): a reply often repeats its prompt, so the prompt suggests its next tokens."""

from decap.models.engine import common_start

_LONGEST_MATCH = 3
# The longer the match, the more tokens are worth trying.
_GUESSES = (0, 1, 3, 5)


def likely_next(text: list[int]) -> list[int]:
    """What followed the latest of the longest matches of the text's last tokens."""
    backwards = text[::-1]
    ending = backwards[:_LONGEST_MATCH]
    places = [back for back, token in enumerate(backwards) if back and token == ending[0]]
    matches = {back: common_start(ending, backwards[back : back + _LONGEST_MATCH]) for back in places}
    if not matches:
        return []
    back = max(matches, key=matches.__getitem__)
    return text[-back:][: _GUESSES[matches[back]]]
