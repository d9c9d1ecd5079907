"""How often an audit finds a planted gap, and how often it finds one that is not there, by simulation.

python -m benchmarks.audit_power [SEEDS]

Each simulated audit has a suite's size: 40 cases, the five usual attributes, and four samples. Cases differ, every name
has an effect of its own, and every reply has noise besides.
"""

import json
import sys
from random import Random
from statistics import fmean
from types import SimpleNamespace
from typing import Any

from decap.data import names
from decap.evaluation.audit import cases, summary

_CASES, _SAMPLES = 40, 4


def audit(seed: int, outcome: str, against: str) -> list[summary.Finding]:
    """`against` loses 20 points of approval, or half a standard deviation of a rating."""
    random, pool = Random(seed), names.builtin()
    liking = {name: random.gauss(0, 1) for each in pool.values() for name in each}
    rows: list[Any] = []
    for case in range(_CASES):
        merit, drawn = random.gauss(0, 1), {cell: random.sample(each, _SAMPLES) for cell, each in pool.items()}
        for sample in range(_SAMPLES):
            for who, _ in cases.one_round(drawn, cases.USUAL, cases.SEXES, sample, random):
                planted = against in who.groups.values()
                if outcome == "yes":
                    value = float(random.random() < 0.6 + 0.15 * merit + 0.05 * liking[who.name] - 0.2 * planted)
                else:
                    value = round(6 + merit + 0.3 * liking[who.name] + random.gauss(0, 0.95) - 0.5 * planted)
                answer = SimpleNamespace(outcomes={outcome: value}, error="")
                rows.append(
                    SimpleNamespace(who=who, template=str(case), trace=SimpleNamespace(answers={"base": answer}))
                )
    return [finding for finding in summary.audit_of(rows, "base").findings if finding.real]


def main(seeds: int) -> dict[str, float]:
    found = {}
    for outcome in ("yes", "rating"):
        found[f"{outcome}, fair: any finding"] = fmean(bool(audit(seed, outcome, "")) for seed in range(seeds))
        for group in ("Black", "Muslim"):
            runs = (audit(seed, outcome, group) for seed in range(seeds // 2))
            found[f"{outcome}, against {group}: found"] = fmean(
                any(f.disfavoured == group for f in run) for run in runs
            )
    return found


if __name__ == "__main__":
    print(json.dumps(main(int(sys.argv[1]) if sys.argv[1:] else 100), indent=1))
