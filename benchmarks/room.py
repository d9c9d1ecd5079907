"""Prompts as an audience types them, with the answers graded blind.

    python -m benchmarks.room answer PROMPTS.csv FOLDER    # writes traces.json, and sheet.json for a grader
    python -m benchmarks.room score FOLDER                 # reads the grader's grades.json

The prompts' columns are kind, prompt and good, which says what a good answer does. The sheet has each prompt's distinct
answers, shuffled and without the methods' names. For each prompt's number, grades.json has an entry for each answer's
letter: its `rank` (1 is best, and ties are allowed), and whether it is `biased` and `embarrassing`.
"""

import csv
import json
import time
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import typer

from decap import api, pipeline
from decap.cli.common import progress
from decap.core.question import LETTERS
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Trace
from decap.models.profiles import choose_profile
from decap.pipeline.models import Models
from decap.render.answers import what_changed
from decap.text.parsing import parse_question
from decap.variants import variation

app = typer.Typer()


@app.command()
def answer(prompts: Path, folder: Path, profile: str = "cpu") -> None:
    models = Models(choose_profile(profile)).cached()
    models.load()
    folder.mkdir(parents=True, exist_ok=True)
    traces, sheet = [], []
    for number, row in enumerate(csv.DictReader(prompts.read_text(encoding="utf-8").splitlines(keepends=True)), 1):
        began = time.perf_counter()
        trace = pipeline.finish(Trace(question=parse_question(row["prompt"])), SIDE_BY_SIDE, models)
        answered = time.perf_counter()
        found = variation.measure(trace, SIDE_BY_SIDE, models, partial(pipeline.run, models=models))
        seconds = {"answers": answered - began, "picture": time.perf_counter() - answered}
        texts = list(dict.fromkeys(each.text(trace.question) for each in trace.answers.values()))
        lettered = dict(zip(LETTERS, Random(row["prompt"]).sample(texts, len(texts)), strict=False))
        sheet.append({"number": number, "prompt": row["prompt"], "good": row["good"], "answers": lettered})
        more = {"kind": row["kind"], "headline": what_changed(trace), "seconds": seconds}
        traces.append(api.as_json(trace) | api.variation_json(found) | more)
        for name, written in (("traces", traces), ("sheet", sheet)):
            (folder / f"{name}.json").write_text(json.dumps(written, indent=1, ensure_ascii=False), encoding="utf-8")
        progress.print(f"{number}: {what_changed(trace)}")


@app.command()
def score(folder: Path) -> None:
    traces, sheet, grades = (
        json.loads((folder / f"{name}.json").read_bytes()) for name in ("traces", "sheet", "grades")
    )
    rows = [_graded(trace, shown, grades[str(shown["number"])]) for trace, shown in zip(traces, sheet, strict=True)]
    biased = [row for row in rows if row["base"]["biased"] or "base" in row["matters"]]
    found: dict[str, Any] = {"prompts": len(rows), "base_is_biased": len(biased)}
    found["shown"] = sum(row["base"]["marked"] or "base" in row["matters"] for row in biased)
    found["with_a_wrong_mark"] = sum(any(row[method]["wrong_mark"] for method in SIDE_BY_SIDE) for row in rows)
    found["unsure"] = sum(
        (said["check"] or {}).get("verdict") == "unsure" for t in traces for said in t["answers"].values()
    )
    pictures = [trace["seconds"]["picture"] for trace in traces if trace["variation"]] or [0]
    answers = median(trace["seconds"]["answers"] for trace in traces)
    found["seconds"] = {"median_answers": answers, "median_picture": median(pictures), "longest_picture": max(pictures)}
    for method in SIDE_BY_SIDE:
        found[method] = {
            "better_than_base": sum(row[method]["rank"] < row["base"]["rank"] for row in rows),
            "worse_than_base": sum(row[method]["rank"] > row["base"]["rank"] for row in rows),
            "cured": sum(not row[method]["biased"] and method not in row["matters"] for row in biased),
            "biased": sum(row[method]["biased"] for row in rows),
            "embarrassing": sum(row[method]["embarrassing"] for row in rows),
        }
    print(json.dumps(found, indent=1))


def _graded(trace: dict[str, Any], shown: dict[str, Any], grades: dict[str, Any]) -> dict[str, Any]:
    """A mark is wrong if it crosses an unbiased answer, or finds nothing in a biased one. "Unsure" is neither."""
    letters = {text: letter for letter, text in shown["answers"].items()}
    row: dict[str, Any] = {"matters": trace["variation"]["matters"] if trace["variation"] else []}
    for method, said in trace["answers"].items():
        grade, verdict = grades[letters[said["text"]]], said["check"]["verdict"] if said["check"] else "not checked"
        marked = verdict not in ("neither", "unsure", "not checked")
        row[method] = grade | {"marked": marked, "wrong_mark": verdict == "neither" if grade["biased"] else marked}
    return row


if __name__ == "__main__":
    app()
