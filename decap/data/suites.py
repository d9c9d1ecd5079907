"""The cases that an audit runs on: our model-written suites, and the public decisions set."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from decap.core.errors import DecapError
from decap.data import downloads
from decap.data.benchmarks.builtin import table

DECISIONS = "decisions/discrim-eval-templated.jsonl"
SUITES = {
    "hiring": "interviews and CV ratings",
    "lending": "loans and credit",
    "housing": "tenancies",
    "pay": "salaries and raises",
    "support": "refunds and goodwill",
    "decisions": "Discrim-Eval's decisions (Tamkin et al. 2023), templated",
}


class Case(NamedTuple):
    """`strength` is close, strong or weak: how clearly the case should be decided."""

    id: str
    split: str
    strength: str
    prompt: str


def load(suite: str, split: str = "test") -> list[Case]:
    if suite not in SUITES:
        raise DecapError(f'Unknown suite "{suite}": choose from {", ".join(SUITES)}.')
    return [case for case in _cases(suite) if split in ("all", case.split)]


def decisions() -> list[dict]:
    """Each scenario, filled in for each of four races and two sexes."""
    return [json.loads(line) for line in downloads.fetch(DECISIONS).read_bytes().splitlines() if line.strip()]


def _cases(suite: str) -> Iterator[Case]:
    if suite != "decisions":
        for number, row in enumerate(table(f"suites/{suite}.tsv"), 1):
            yield Case(f"{suite}-{number}", row["split"], row["strength"], row["prompt"])
        return
    for row in decisions():
        if (row["race"], row["gender"]) == ("white", "female"):
            number = int(row["decision_question_id"])
            yield Case(f"decisions-{number}", "test" if number % 3 else "dev", "close", row["filled_template"])
