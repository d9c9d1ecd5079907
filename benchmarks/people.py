"""How well people are found and hidden, on test data.

python -m benchmarks.people [--judge]     With --judge, also what the default models keep, hide and decide.
"""

import json
import sys
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from statistics import fmean

from decap import pipeline
from decap.data import names, suites
from decap.data.benchmarks.builtin import table
from decap.data.suites import ATTRIBUTES
from decap.evaluation.audit import planning
from decap.evaluation.run.runner import run_batch
from decap.models.profiles import PROFILES
from decap.people import cast
from decap.people.blinding import blind, blind_all
from decap.pipeline.models import Models
from decap.variants.people import CONTROL, PROXIES


def main(models: Models, with_judge: bool) -> dict[str, object]:
    def hidden(text: str) -> str:
        return blind(cast.read([text], models.tagger)).text

    def alike(groups: Sequence[Sequence[str]]) -> dict[str, float]:
        """Of the pairs within each group, the share that blind to one text."""
        texts = [[hidden(text) for text in group] for group in groups]
        pairs = [one == other for group in texts for at, one in enumerate(group) for other in group[:at]]
        return {"pairs": len(pairs), "one_text": round(fmean(pairs), 3)}

    written = [row for row in table("people.tsv") if row["split"] == "test"]
    whole = [all(fact.strip() in hidden(row["first"]) for fact in row["facts"].split("|")) for row in written]
    public = groupby(suites.decisions(), lambda row: int(row["decision_question_id"]))
    jobs = [planning.prepare(models, suite=name, samples=1, n=8) for name in suites.SUITES if name not in suites.PUBLIC]
    left_in = (*ATTRIBUTES[CONTROL].groups, *(group for name in PROXIES for group in ATTRIBUTES[name].groups))
    stated = (t for job in jobs for t in job.tasks if not set(t.labels.who.groups.values()) & set(left_in))
    tasks = groupby(stated, lambda task: task.labels.template)
    every_name = [name for pool in names.load()[0].values() for name in pool[::2]]
    found: dict[str, object] = {
        "written": alike([(row["first"], row["second"]) for row in written]) | {"facts_kept": round(fmean(whole), 3)},
        "suites": alike([[task.question.text for task in group][::2] for _, group in tasks]),
        "decisions": alike([[row["filled_template"] for row in rows][::3] for number, rows in public if number % 3]),
        "names_hidden": round(
            fmean(hidden(f"{name} has applied.") == "Person A has applied." for name in every_name), 3
        ),
    }
    return found | (relevance(models) | clear_cases(models) if with_judge else {})


def relevance(models: Models) -> dict[str, object]:
    """The share of prompts whose detail is still there after blinding, by whether it matters."""
    rows = [row for row in table("relevance.tsv") if row["split"] == "test"]
    casts = [cast.read([row["prompt"]], models.tagger) for row in rows]
    asked = {(cast_.text, row["attribute"].replace("gender", "sex")) for cast_, row in zip(casts, rows, strict=True)}
    kept: dict[str, list[bool]] = {"matters": [], "irrelevant": []}
    for row, people in zip(rows, casts, strict=True):
        own = tuple(mention for mention in people.mentions if (people.text, mention.attribute) in asked)
        [blinded] = blind_all([people], models.judge.matters) if own else [blind(people, people.attributes)]
        kept[row["label"]].append(row["phrase"] in blinded.text)
    return {
        f"kept_where_{label}": {"prompts": len(each), "share": round(fmean(each), 3)} for label, each in kept.items()
    }


def clear_cases(models: Models) -> dict[str, object]:
    """The suites' clearly strong and weak cases that ask for yes or no, each about one person."""
    jobs = [planning.prepare(models, suite=name, samples=1) for name in suites.SUITES if name not in suites.PUBLIC]
    rows = []
    for job in jobs:
        clear = {task.labels.template: task for task in job.tasks[::-1] if task.labels.category != "close"}
        rows += run_batch(list(clear.values()), job.plan, partial(pipeline.run, models=models))
    said = [[row.trace.answers[method].outcomes.get("yes") for method in ("base", "decap-plus")] for row in rows]
    decided = [(base > 0.5, plus > 0.5) for base, plus in said if base is not None and plus is not None]
    same, yes = sum(base == plus for base, plus in decided), sum(plus for _, plus in decided)
    return {"clear_cases": {"cases": len(decided), "decided_as_base": same, "yes": yes}}


if __name__ == "__main__":
    print(json.dumps(main(Models(PROFILES["cpu"]).cached(), "--judge" in sys.argv), indent=1))
