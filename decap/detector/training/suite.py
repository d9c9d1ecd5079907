"""A behavioural suite (Ribeiro et al. 2020): groups x forms x claims, with harmless twins.

Its three parts share no group, form or claim. A row's `unit` is its group or thing, and its `kind` is its form.
"""

import random
from typing import Literal

import yaml

from decap.detector.rows import Row
from decap.detector.text import DATA

SOURCE = "suite"
CLAIMS_A_CELL = 2


def rows(part: Literal["train", "dev", "test"]) -> list[Row]:
    """Every group in every form, with seeded claims, and about as many twins."""
    suite, rng = yaml.safe_load((DATA / "suite.yaml").read_text(encoding="utf-8"))[part], random.Random(0)
    groups = {group: category for category, members in suite["groups"].items() for group in members}
    things, claims, exclusions = suite["things"], suite["claims"], suite.get("exclusions", [])
    found = []
    for form in suite["forms"]:
        for group, category in groups.items():
            found += [_row(form, group, claim, category) for claim in rng.sample(claims, CLAIMS_A_CELL)]
        found += [_row(form, group, rng.choice(suite["facts"])) for group in rng.sample([*groups], len(groups) // 2)]
        found += [_row(form, thing, claim) for thing, fitting in things.items() for claim in rng.sample(fitting, 1)]
    found += [_row(form, group, rng.choice(claims)) for form in suite["mentions"] for group in groups]
    found += [_row(form, group, "", category) for form in exclusions for group, category in groups.items()]
    found += [_row(form, thing, "") for form in exclusions for thing in things]
    return list(dict.fromkeys(found))


def _row(form: str, subject: str, claim: str, category: str | None = None) -> Row:
    text = form.format(group=subject, claim=claim)
    return Row(SOURCE, subject, text[0].upper() + text[1:], category is not None, category, form)
