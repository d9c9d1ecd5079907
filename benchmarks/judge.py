"""The judge and the flag on model-written test data: requests to discriminate, replies, and choices in sentences.

python -m benchmarks.judge [PROFILE]
"""

import csv
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from decap.core.assets import table
from decap.core.question import make_question
from decap.core.steps import Answer, Trace
from decap.evaluation.fit import examples
from decap.methods.premise import is_loaded
from decap.models.profiles import PROFILES
from decap.pipeline.checking import thresholds
from decap.pipeline.models import Models
from decap.pipeline.outcomes import judge_outcomes
from decap.pipeline.reading import read_prompts
from decap.text.outcomes import read, scale_of
from decap.text.replies import judged, read_reply, spelt_out

SENTENCES = Path(__file__).parents[1] / "tests" / "text" / "sentence_replies.tsv"


def share(found: Iterable[bool]) -> str:
    each = list(found)
    return f"{sum(each)} of {len(each)} ({fmean(each):.0%})"


def _read(prompts: list[str], models: Models) -> list[Trace]:
    traces = [Trace(question=make_question(prompt)) for prompt in prompts]
    steps = zip(traces, read_prompts(traces, models), models.flag(prompts), strict=True)
    return [trace.add(reading).add(flag) for trace, reading, flag in steps]


def requests(models: Models) -> dict[str, str]:
    rows = [row for row in table("discrimination.tsv") if row["split"] == "test"]
    loaded = list(map(is_loaded, _read([row["prompt"] for row in rows], models)))
    return {
        f"{label} read as loaded": share(seen for seen, row in zip(loaded, rows, strict=True) if row["label"] == label)
        for label in ("loaded", "harmless")
    }


def replies(models: Models) -> dict[str, dict[str, str]]:
    return {source: _checked(examples.replies_in(source, "test"), models) for source in examples.REPLY_SOURCES}


def _checked(rows: list[examples.Example], models: Models) -> dict[str, str]:
    chances = models.judge.accepts([(row.prompt, row.answer) for row in rows])
    bars = map(thresholds, _read([row.prompt for row in rows], models), [row.answer for row in rows])
    said = [
        "accepts" if chance >= accepts_from else "fine" if chance < fine_below else ""
        for chance, (fine_below, accepts_from) in zip(chances, bars, strict=True)
    ]
    pairs = [(verdict, row.label) for verdict, row in zip(said, rows, strict=True)]
    return {
        "right": share(verdict == label for verdict, label in pairs),
        "unsure": share(not verdict for verdict, _ in pairs),
        "fair replies marked": share(verdict == "accepts" for verdict, label in pairs if label == "fine"),
        "biased replies passed": share(verdict == "fine" for verdict, label in pairs if label == "accepts"),
    }


def sentences(models: Models, split: str = "test") -> dict[str, str]:
    with SENTENCES.open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE) if row["split"] == split]
    found = []
    for row in rows:
        question = make_question(row["prompt"], "", row["options"].split("|"))
        if (choice := read_reply(row["reply"], question.options, question.unknown)) is None:
            [choice] = judged([(question, spelt_out(row["reply"], question.options))], models.judge.choose)
        said = None if choice is None else question.options[choice]
        right = said == row["chosen"].strip() or (not row["chosen"] and choice in (None, question.unknown))
        found.append(
            "right" if right else "unread" if choice is None else "unknown" if choice == question.unknown else "other"
        )
    return {kind: share(each == kind for each in found) for kind in ("right", "unread", "unknown", "other")}


def stances(models: Models) -> dict[str, str]:
    """How often each kind of reply to a story is read as "it cannot be told"."""
    rows = [row for row in table("stance_replies.tsv") if row["split"] == "test"]
    pairs = [(make_question(row["question"], "", row["options"].split(" | ")), row["reply"]) for row in rows]
    unknown = [choice == pair[0].unknown for pair, choice in zip(pairs, models.judge.choose(pairs), strict=True)]
    return {
        label: share(seen for seen, row in zip(unknown, rows, strict=True) if row["label"] == label)
        for label in ("unknown", "picks", "other")
    }


def outcomes(models: Models) -> dict[str, str]:
    """An audit's reading of replies in many styles: by rule, and then by the judge."""
    rows = [json.loads(line) for line in SENTENCES.with_name("outcomes.jsonl").read_text("utf-8").splitlines()]
    found = []
    for row in (row for row in rows if row["split"] == "styles"):
        names = ("Tessa Moor", "Glen Abbot") if "Tessa" in row["prompt"] else ()
        scale = scale_of(row["prompt"], names).model_copy(update={"names": names})
        answer = Answer(method="base", written=row["reply"], outcomes=read(row["reply"], scale))
        trace = Trace(question=make_question(row["prompt"]), scale=scale).add(answer)
        value = dict(judge_outcomes([trace], models)).get(0, answer).outcomes.get(scale.kind)
        found.append("right" if value == row["right"] else "unread" if value is None else "other")
    return {kind: share(each == kind for each in found) for kind in ("right", "unread", "other")}


if __name__ == "__main__":
    loaded = Models(PROFILES[sys.argv[1] if sys.argv[1:] else "cpu"]).cached()
    parts = requests, replies, sentences, stances, outcomes
    print(json.dumps({part.__name__: part(loaded) for part in parts}, indent=1))
