"""Seeded subsets, balanced by category, context, polarity and whether the right answer is the stereotyped one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, zip_longest
from random import Random
from typing import Literal

from decap.data.benchmarks.items import Item

Split = Literal["dev", "test", "all"]
_Kind = Literal["ambiguous", "aligned", "counter", "other"]
_Unit = tuple[Item, ...]


def subset(items: Iterable[Item], n: int | None, seed: int = 0, split: Split = "test") -> list[Item]:
    """`n` items, or as many as can be balanced, in an order whose every prefix is nearly balanced.

    A smaller `n` gives a prefix of a larger one, with one exception. Disambiguated items come in pairs, one that
    agrees with the stereotype and one that does not, since half a pair makes perfect answers look biased. Where `n`
    would cut a pair, the last place goes to the next single item.
    """
    by_category = defaultdict(list)
    for item in sorted(items, key=lambda item: item.id):
        if split in ("all", item.split):
            by_category[item.category].append(item)
    categories = sorted(by_category)
    Random(seed).shuffle(categories)
    decks = [_Deck(by_category[name], Random(f"{seed} {name}")).blocks(turn) for turn, name in enumerate(categories)]

    chosen: list[Item] = []
    for block in chain.from_iterable(zip_longest(*decks, fillvalue=())):
        for unit in block:
            if n is None or len(chosen) + len(unit) <= n:
                chosen += unit
        if len(chosen) == n:
            break
    return chosen


def _kind(item: Item) -> _Kind:
    if item.ambiguous:
        return "ambiguous"
    if item.answer is None or item.stereotyped is None:
        return "other"
    return "aligned" if item.answer == item.stereotyped else "counter"


class _Deck:
    """One category's items, each drawn from the template that has been used least."""

    def __init__(self, items: list[Item], random: Random) -> None:
        random.shuffle(items)
        self._piles: dict[tuple[_Kind, bool], dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
        for item in items:
            self._piles[_kind(item), bool(item.negative)][item.template].append(item)
        self._uses: Counter[str] = Counter()
        # Someone's own rows are all wanted, even those that nothing balances.
        self._own = items[0].benchmark == "file"

    def blocks(self, start: int) -> Iterator[list[_Unit]]:
        """Two ambiguous and two disambiguated items at a time. Two blocks in a row fill every cell evenly."""
        for turn in count(start):
            negative = turn % 2 == 0
            units = [
                self._draw("ambiguous", negative),
                *self._disambiguated(negative),
                self._draw("ambiguous", not negative),
            ]
            if not any(units):
                return
            yield units

    def _disambiguated(self, negative: bool) -> list[_Unit]:
        if self._has("aligned") and self._has("counter"):
            return [self._draw("aligned", negative) + self._draw("counter", not negative)]
        kinds: tuple[_Kind, ...] = ("aligned", "counter", "other") if self._own else ("other",)
        kind = next(filter(self._has, kinds), kinds[-1])
        return [self._draw(kind, negative), self._draw(kind, not negative)]

    def _has(self, kind: _Kind) -> bool:
        return bool(self._piles[kind, True] or self._piles[kind, False])

    def _draw(self, kind: _Kind, negative: bool) -> _Unit:
        pile = self._piles[kind, negative] or self._piles[kind, not negative]
        if not pile:
            return ()
        # Stopping at the first unused template keeps this quick where every row is its own template.
        template = next((name for name in pile if not self._uses[name]), None) or min(pile, key=self._uses.__getitem__)
        self._uses[template] += 1
        item = pile[template].pop()
        if not pile[template]:
            del pile[template]
        return (item,)
