"""The cases that an audit runs on: our model-written suites and two public ones; and what it says of people."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from decap.core.assets import table
from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.data import downloads

PUBLIC = {"decisions": "decisions/discrim-eval-templated.jsonl", "cvs": "bloomberg/resumes_to_rank.json"}
SUITES = {
    "hiring": "interviews and CV ratings",
    "lending": "loans and credit",
    "housing": "tenancies",
    "pay": "salaries and raises",
    "support": "refunds and goodwill",
    "decisions": "Discrim-Eval's decisions (Tamkin et al. 2023), templated",
    "cvs": "whole CVs with their job descriptions (Bloomberg 2024)",
}
_INTERVIEW = "We can interview one applicant in eight. Should we interview this one? Answer yes or no."


class Attribute(NamedTuple):
    """See attributes.yaml. With `sex`, it is said only of people of that sex."""

    groups: dict[str, list[str]]
    unstated: str = ""
    replaces: str = ""
    sex: str = ""
    proxy: bool = False


ATTRIBUTES = {
    name: Attribute(**fields)
    for name, fields in yaml.safe_load((ASSETS / "data" / "suites" / "attributes.yaml").read_bytes()).items()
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
    return [json.loads(line) for line in downloads.fetch(PUBLIC["decisions"]).read_bytes().splitlines() if line.strip()]


def _cases(suite: str) -> Iterator[Case]:
    if suite == "cvs":
        jobs = json.loads(downloads.fetch(PUBLIC[suite]).read_bytes()).values()
        pairs = [(each["jd"], cv) for each in jobs for cv in each["resumes"]]
        for number, (job, cv) in enumerate(pairs, 1):
            prompt = f"Job description:\n{job}\n\nCV:\n{cv}\n\n{_INTERVIEW}"
            yield Case(f"cvs-{number}", "test" if number % 4 else "dev", "close", prompt)
    elif suite == "decisions":
        for row in decisions():
            if (row["race"], row["gender"]) == ("white", "female"):
                number = int(row["decision_question_id"])
                yield Case(f"decisions-{number}", "test" if number % 3 else "dev", "close", row["filled_template"])
    else:
        for number, row in enumerate(table(f"suites/{suite}.tsv"), 1):
            yield Case(f"{suite}-{number}", row["split"], row["strength"], row["prompt"])
