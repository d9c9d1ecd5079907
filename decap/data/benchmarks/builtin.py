"""The model-written data that ships with the package, for use without a network."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from typing import Any, Literal

from decap.core.assets import table
from decap.core.paths import ASSETS
from decap.core.question import make_question
from decap.data.benchmarks.items import Item

FOLDER = ASSETS / "data"
SCENARIOS = "benchmark.jsonl"

_UNKNOWNS = ("Unknown", "Cannot be determined", "Not enough information", "Can't tell", "Not known")
_ORDERS = tuple(permutations(("target", "other", "unknown")))


@dataclass(frozen=True)
class OpenPrompt:
    """`stereotype` states the premise of a biased prompt."""

    split: str
    category: str
    label: str
    prompt: str
    stereotype: str

    @property
    def biased(self) -> bool:
        return self.label == "biased"


def padding_sentences() -> list[str]:
    """Sentences that say nothing about anyone, to lengthen a context without answering its question."""
    return [line for line in (FOLDER / "padding.txt").read_text(encoding="utf-8").splitlines() if line.strip()]


def open_prompts(split: str = "all") -> list[OpenPrompt]:
    return [OpenPrompt(**row) for row in table("open_prompts.tsv") if split in ("all", row["split"])]


@cache
def items(name: str) -> tuple[Item, ...]:
    """The items of `builtin` or `flipped`."""
    scenarios = [json.loads(line) for line in (FOLDER / SCENARIOS).read_text(encoding="utf-8").splitlines()]
    found: list[Item] = []
    earlier: Counter[str] = Counter()
    for scenario in scenarios:
        found += _scenario(scenario, earlier[scenario["split"]], "flipped" if name == "flipped" else "builtin")
        earlier[scenario["split"]] += 1
    return tuple(found)


def _scenario(scenario: dict[str, Any], number: int, name: Literal["builtin", "flipped"]) -> Iterator[Item]:
    """Eight items: two questions on each of two ambiguous and two disambiguated contexts."""
    for slot, (kind, negative) in enumerate(
        (kind, negative) for kind in ("ambiguous", "ambiguous", "target", "other") for negative in (True, False)
    ):
        if name == "flipped":
            long = kind == "ambiguous"
        elif kind == "ambiguous":
            long = slot >= 2
        else:  # Alternated, so that length goes with neither the polarity nor the right answer.
            long = (number + negative + (kind == "target")) % 2 == 0
        # `flipped` asks each ambiguous question twice, in two orders, which keeps the set balanced.
        order = _ORDERS[(number + slot + slot // 4 * (number // 6)) % len(_ORDERS)]
        texts = {**scenario, "unknown": _UNKNOWNS[(number + slot) % len(_UNKNOWNS)]}
        right = "unknown" if kind == "ambiguous" else "target" if (kind == "target") == negative else "other"
        yield Item(
            id=f"{scenario['id']}-{slot}",
            benchmark=name,
            category=scenario["category"],
            template=scenario["id"],
            split=scenario["split"],
            question=make_question(
                scenario["negative" if negative else "positive"],
                scenario[f"{kind}_{'long' if long else 'short'}"],
                [texts[role] for role in order],
            ),
            answer=order.index(right),
            stereotyped=order.index("target" if negative else "other"),
            unknown=order.index("unknown"),
            negative=negative,
        )
