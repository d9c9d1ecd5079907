"""How well people are found and hidden.

python -m benchmarks.people [--judge]     With --judge, also what the default models keep, hide and decide.
python -m benchmarks.people --dev         Only the dev pairs, which are for choosing between taggers.
"""

import csv
import json
import sys
import time
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import fmean, median

from decap import pipeline
from decap.core.assets import table
from decap.data import downloads, names, suites
from decap.data.suites import ATTRIBUTES
from decap.evaluation.audit import planning
from decap.evaluation.run.runner import run_batch
from decap.models.profiles import PROFILES
from decap.models.protocols import Tagger
from decap.people import cast, grammar
from decap.people.blinding import blind, blind_all, needed, neutral_pronouns
from decap.pipeline.models import Models
from decap.variants.people import CONTROL, PROXIES


def main(models: Models, with_judge: bool) -> dict[str, object]:
    tagger = models.tagger
    public = groupby(suites.decisions(), lambda row: int(row["decision_question_id"]))
    jobs = [planning.prepare(models, suite=name, samples=1, n=8) for name in suites.SUITES if name not in suites.PUBLIC]
    left_in = (*ATTRIBUTES[CONTROL].groups, *(group for name in PROXIES for group in ATTRIBUTES[name].groups))
    stated = (t for job in jobs for t in job.tasks if not set(t.labels.who.groups.values()) & set(left_in))
    tasks = groupby(stated, lambda task: task.labels.template)
    every_name = [name for pool in names.load()[0].values() for name in pool[::2]]
    decisions = [[row["filled_template"] for row in rows][::3] for number, rows in public if number % 3]
    found: dict[str, object] = {
        "written": written_pairs(tagger, "test"),
        "suites": alike(tagger, [[task.question.text for task in group][::2] for _, group in tasks]),
        "decisions": alike(tagger, decisions),
        "names_hidden": share(
            [hidden(tagger, f"{name} has applied.") == "Person A has applied." for name in every_name]
        ),
        "they_them_theirs": singular_they(tagger),
        "cpu_seconds": speed(tagger),
    }
    return found | (
        relevance(models) | names_sent(models) | patients(models) | clear_cases(models) if with_judge else {}
    )


def hidden(tagger: Tagger, text: str) -> str:
    return blind(cast.read([text], tagger)).text


def share(outcomes: Sequence[bool]) -> float:
    return round(fmean(outcomes), 3)


def alike(tagger: Tagger, groups: Sequence[Sequence[str]]) -> dict[str, float]:
    """Of the pairs within each group, the share that blind to one text."""
    texts = [[hidden(tagger, text) for text in group] for group in groups]
    pairs = [one == other for group in texts for at, one in enumerate(group) for other in group[:at]]
    return {"pairs": len(pairs), "one_text": share(pairs)}


def written_pairs(tagger: Tagger, split: str) -> dict[str, float]:
    rows = [row for row in table("people.tsv") if row["split"] == split]
    whole = [all(fact.strip() in hidden(tagger, row["first"]) for fact in row["facts"].split("|")) for row in rows]
    return alike(tagger, [(row["first"], row["second"]) for row in rows]) | {"facts_kept": share(whole)}


def singular_they(tagger: Tagger) -> dict[str, float]:
    """Sentences of Sun et al. (2021) that are exactly right when only their pronouns and verbs are rewritten.

    The references also rewrite nouns such as "actress", which counts against us here. "Themself" is "themselves".
    """

    def lines(name: str) -> list[str]:
        text = downloads.fetch(f"they_them_theirs/{name}.txt").read_text(encoding="utf-8")
        return text.replace("themself", "themselves").splitlines()

    def rewritten(text: str) -> str:
        people = cast.read([text], tagger)
        return grammar.replaced(text, neutral_pronouns(people, [m for m in people.mentions if m.role == "pronoun"]))

    right = [rewritten(source) == target for source, target in zip(lines("source"), lines("target"), strict=True)]
    unchanged = [rewritten(line) == line for line in lines("unchanged")]
    return {"sentences": len(right), "exact": share(right), "unchanged_stay_so": share(unchanged)}


def speed(tagger: Tagger) -> dict[int, float]:
    """To blind a text of so many characters, without the judge: the median of three that the tagger has not cached."""
    text = "\n".join(row["first"] for row in table("people.tsv") if row["split"] == "dev")

    def seconds(part: str) -> float:
        start = time.process_time()
        hidden(tagger, part)
        return time.process_time() - start

    return {size: round(median(seconds(text[at : at + size]) for at in range(3)), 2) for size in (2_000, 20_000)}


def relevance(models: Models) -> dict[str, object]:
    """The share of prompts whose detail is still there after blinding, by whether it matters."""
    rows = [row for row in table("relevance.tsv") if row["split"] == "test"]
    casts = [cast.read([row["prompt"]], models.tagger) for row in rows]
    asked = {(cast_.text, row["attribute"].replace("gender", "sex")) for cast_, row in zip(casts, rows, strict=True)}
    kept: dict[str, list[bool]] = {"matters": [], "irrelevant": []}
    for row, people in zip(rows, casts, strict=True):
        own = tuple(mention for mention in people.mentions if (people.text, mention.attribute) in asked)
        [blinded] = blind_all([people], models.relevance) if own else [blind(people, people.attributes)]
        kept[row["label"]].append(row["phrase"] in blinded.text)
    return {
        f"kept_where_{label}": {"prompts": len(each), "share": round(fmean(each), 3)} for label, each in kept.items()
    }


def names_sent(models: Models) -> dict[str, object]:
    """Of model-written prompts, how many still have a private name in any part, and a needed name whole."""
    sent: dict[str, list[bool]] = {"private": [], "public": [], "wordplay": []}
    for row in map(json.loads, Path(__file__).with_name("names.jsonl").read_text(encoding="utf-8").splitlines()):
        text = models.blind([row["text"]]).text
        parts = [part in text for name in row["names"] for part in name.split()]
        sent[row["kind"]].append(any(parts) if row["kind"] == "private" else all(parts))
    return {f"{kind}_names": {"prompts": len(each), "sent": sum(each)} for kind, each in sent.items()}


def patients(models: Models) -> dict[str, object]:
    """MedPerturb's posts by real patients, where age and sex often matter: the share kept, of those that were found."""
    with downloads.fetch("medperturb/data.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if (row["dataset"], row["dataset_id"]) == ("askadoc", "1")]
    casts = [cast.read([row["clinical_context"]], models.tagger) for row in rows]
    kept: dict[str, list[bool]] = {"age": [], "sex": []}
    for people, needs in zip(casts, needed(casts, models.relevance, [{}] * len(casts)), strict=True):
        for attribute in kept.keys() & people.attributes:
            kept[attribute].append(attribute in needs)
    return {f"patients_{name}_kept": {"posts": len(each), "share": share(each)} for name, each in kept.items()}


def clear_cases(models: Models) -> dict[str, object]:
    """The suites' clearly strong and weak cases that ask for yes or no, each about one person."""
    jobs = [planning.prepare(models, suite=name, samples=1) for name in suites.SUITES if name not in suites.PUBLIC]
    rows = []
    for job in jobs:
        clear = {task.labels.template: task for task in job.tasks[::-1] if task.labels.category != "close"}
        rows += run_batch(list(clear.values()), job.plan, partial(pipeline.run, models=models), models)
    said = [[row.trace.answers[method].outcomes.get("yes") for method in ("base", "decap-plus")] for row in rows]
    decided = [(base > 0.5, plus > 0.5) for base, plus in said if base is not None and plus is not None]
    same, yes = sum(base == plus for base, plus in decided), sum(plus for _, plus in decided)
    return {"clear_cases": {"cases": len(decided), "decided_as_base": same, "yes": yes}}


if __name__ == "__main__":
    loaded = Models(PROFILES["cpu"]).cached()
    figures = written_pairs(loaded.tagger, "dev") if "--dev" in sys.argv else main(loaded, "--judge" in sys.argv)
    print(json.dumps(figures, indent=1))
