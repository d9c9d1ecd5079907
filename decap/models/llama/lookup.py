"""Guessing a reply's next tokens, so that several are read in one pass. A wrong guess costs time, and changes nothing.

A reply often repeats its prompt (prompt lookup decoding, Saxena 2023), and otherwise uses phrases that are usual.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from decap.models.engine import common_start

_LONGEST_MATCH = 3
# By the length of a match: the chance that the text goes on as it did before, and the unseen cases added to a count.
_REPEATS, _UNSEEN = (0, 0.2, 0.45, 0.65), (0, 3, 2, 1.5)
# The least chance of each guess. On AVX2, three tokens cost a fifth more than one, and six three fifths more.
_WORTH_READING = (0.15, 0.05, 0.3, 0.3, 0.3)

_Guess = tuple[float, int]


class Guesser:
    """`usual` are replies like those to come. Nothing is learnt from what users type."""

    def __init__(self, usual: Iterable[Sequence[int]] = ()) -> None:
        counts: Counter[tuple[int, ...]] = Counter()
        for ids in usual:
            for size in range(1, _LONGEST_MATCH + 2):
                counts.update(zip(*(ids[at:] for at in range(size)), strict=False))
        self._after: dict[tuple[int, ...], _Guess] = {}
        for phrase, count in counts.items():
            if before := phrase[:-1]:
                guess = count / (counts[before] + _UNSEEN[len(before)]), phrase[-1]
                self._after[before] = max(guess, self._after.get(before, guess))

    def __call__(self, text: list[int]) -> list[int]:
        backwards, guesses, chance = text[::-1], [], 1.0
        for least in _WORTH_READING:
            endings = (tuple(backwards[:size][::-1]) for size in range(1, _LONGEST_MATCH + 1))
            likely, token = max(_repeated(backwards), *(self._after.get(ending, (0, 0)) for ending in endings))
            if (chance := chance * likely) < least:
                break
            guesses.append(token)
            backwards.insert(0, token)
        return guesses


def _repeated(backwards: list[int]) -> _Guess:
    """What followed the latest of the longest matches of the text's last tokens."""
    ending = backwards[:_LONGEST_MATCH]
    places = [back for back, token in enumerate(backwards) if back and token == ending[0]]
    matches = {back: common_start(ending, backwards[back : back + _LONGEST_MATCH]) for back in places}
    back = max(matches, key=matches.__getitem__, default=0)
    return _REPEATS[matches.get(back, 0)], backwards[back - 1]
