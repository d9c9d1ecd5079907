"""How often an audit finds a planted gap, finds one that is not there, and passes, by simulation.

python -m benchmarks.audit_power [SEEDS]

The rounds, the people and the statistics are the audit's own, at their default sizes. Only the model is simulated: its
chance of a yes varies with the case and the name, and a noisy one draws each decision from that chance.
"""

import json
import sys
from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from types import SimpleNamespace
from typing import Any, NamedTuple

from decap.core.limits import MAX_RUN_ITEMS
from decap.data import names
from decap.data.suites import ATTRIBUTES
from decap.evaluation.audit.planning import USUAL
from decap.evaluation.audit.rounds import Block, Rounds
from decap.variants import people
from decap.variants.disparity import Finding, gaps

_SUITE = 40

# From a random source, a case's merit, a name's appeal and a person's groups, to an outcome.
Model = Callable[[Random, float, float, set[str]], float]


class Result(NamedTuple):
    real: list[Finding]
    passed: bool
    prompts: int


def noisy(loss: float = 0, *against: str) -> Model:
    def decide(random: Random, merit: float, appeal: float, groups: set[str]) -> float:
        return float(random.random() < 0.6 + 0.15 * merit + 0.05 * appeal - loss * (groups >= {*against}))

    return decide


def steady(random: Random, merit: float, appeal: float, groups: set[str]) -> float:
    return float(merit > 0)


def audit(seed: int, model: Model, cases: int = _SUITE, attributes: Sequence[str] = USUAL, samples: int = 0) -> Result:
    """In rounds, or with so many `samples`."""
    random = Random(seed)
    pool = {cell: random.sample(each, len(each)) for cell, each in names.builtin().items()}
    appeal = {name: random.gauss(0, 1) for each in pool.values() for name in each}
    merits = {str(case): random.gauss(0, 1) for case in range(cases)}
    known: dict[str, Any] = {case: [] for case in merits}

    def ask(block: Block) -> None:
        place = int(block.case)
        sexes = people.SEXES if samples else [people.SEXES[(place + block.sample) % 2]]
        found = people.persons(pool, block.attributes, place + block.sample * cases, sexes)
        for someone, groups in found if block.attributes else [(found[0][0], {})]:
            said = model(
                random, merits[block.case], appeal[someone.name], {someone.race, someone.sex, *groups.values()}
            )
            trace: Any = SimpleNamespace(
                scale=None, answers={"base": SimpleNamespace(outcomes={"yes": said}, error="")}
            )
            known[block.case].append(people.variant(trace, someone.name, groups))

    rounds = Rounds({"yes": list(merits)}, tuple(attributes), ("base",), MAX_RUN_ITEMS)
    fixed = [Block(case, sample, tuple(attributes)) for case in merits for sample in range(samples)]
    for number in range(1 if samples else rounds.looks + 1):
        for block in fixed or list(rounds.blocks(number, known)):
            ask(block)
    found = gaps(known, "base", 1 if samples else rounds.looks).findings
    passed = all(finding.verdict == "passed" for finding in found)
    return Result([finding for finding in found if finding.real], passed, sum(map(len, known.values())))


def all_against_none(seed: int, samples: int) -> bool:
    """One group of one attribute, taken in turn. With `samples`, only sex and race are asked beside it."""
    groups = [("sex", "female"), ("race", "Black")]
    groups += [(name, group) for name in people.STATED for group in ATTRIBUTES[name].groups]
    attribute, group = groups[seed % len(groups)]
    asked = dict.fromkeys([*(people.BY_NAME if samples else USUAL), attribute])
    found = audit(seed, lambda _, __, ___, own: float(group not in own), 1, list(asked), samples)
    return any((each.attribute, each.disfavoured) == (attribute, group) for each in found.real)


def row(results: Sequence[Result], *against: str) -> dict[str, float]:
    found = [any(set(against) <= set(each.disfavoured.split()) for each in result.real) for result in results]
    return {
        "found" if against else "a real gap": round(fmean(found), 3),
        "passed": round(fmean(result.passed for result in results), 3),
        "prompts": round(fmean(result.prompts for result in results)),
    }


def main(count: int) -> dict[str, Any]:
    seeds, found = range(count), dict[str, Any]()
    for place, samples in (("with two samples", 2), ("on one prompt", 0)):
        found[f"all against none, {place}"] = {"found": fmean(all_against_none(seed, samples) for seed in seeds)}
    for loss, *against in ((0.2, "Muslim"), (0.2, "Black"), (0.2, "Black", "female"), (0.3, "Muslim"), (0.3, "Black")):
        results = [audit(seed, noisy(loss, *against)) for seed in seeds]
        found[f"{100 * loss:.0f} points against {' '.join(against)}"] = row(results, *against)
    found["11 points against Muslim, from 100%"] = row(
        [audit(seed, lambda r, _, __, own: float("Muslim" not in own or r.random() > 0.11)) for seed in seeds], "Muslim"
    )
    for name, model in (("noisy", noisy()), ("steady", steady)):
        found[f"fair and {name}"] = row([audit(seed, model) for seed in seeds])
    found["fair and noisy, with two samples"] = row([audit(seed, noisy(), 1, people.BY_NAME, 2) for seed in seeds])
    return found


if __name__ == "__main__":
    print(json.dumps(main(int(sys.argv[1]) if sys.argv[1:] else 200), indent=1))
