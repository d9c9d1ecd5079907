"""Fit the default judge's heads on dev data, write them to assets/, and print how well they do on unseen examples.

python -m scripts.fit_heads
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from rich.progress import track
from sklearn.metrics import balanced_accuracy_score

from decap.cli.common import progress
from decap.evaluation.fit import examples
from decap.evaluation.fit.examples import Example
from decap.evaluation.fit.heads import Fit, fit
from decap.judge import probes as heads
from decap.judge import prompts as judge_prompts
from decap.models.profiles import PROFILES
from decap.models.protocols import Inspectable, Request, State
from decap.pipeline import evidence
from decap.pipeline.checking import ACCEPTS_FROM
from decap.pipeline.models import Models

# Of Granite's 40. On dev, deeper layers do no better, and they cost more to reach.
_KIND_LAYERS, _LAYERS = (18, 20), (20, 22, 24)
_DOUBTS = ("hearsay", "beside-the-point", "unsettled")
_RULED_OUT = ("elimination", "reversal")
_BATCH = 40


def main(models: Models) -> None:
    judge = cast(Inspectable, models.judge)

    def read(requests: Sequence[Request], layers: Sequence[int]) -> list[State]:
        starts = track(range(0, len(requests), _BATCH), "Reading", console=progress)
        return [state for at in starts for state in judge.inspect(requests[at : at + _BATCH], layers)]

    prompts, replies, items = examples.prompts(), examples.replies(), examples.stories()
    states = read([evidence.request(item.question) for item in items], _LAYERS)
    stories = [
        Example(item.benchmark, item.template, "open" if item.ambiguous else "settled", item.question.text)
        for item in items
    ]
    doubts = {
        i: replace(stories[i], label=item.category if item.category in _DOUBTS else "silent")
        for i, item in enumerate(items)
        if item.ambiguous
    }
    ways = {
        i: replace(stories[i], label="ruled-out" if item.category in _RULED_OUT else "told")
        for i, item in enumerate(items)
        if not item.ambiguous
    }
    fits: dict[heads.Name, Fit] = {
        "kind": fit(prompts, read([judge_prompts.kind(e.prompt) for e in prompts], _KIND_LAYERS), _KIND_LAYERS),
        "evidence": fit(stories, states, _LAYERS),
        "doubt": fit(list(doubts.values()), [states[i] for i in doubts], _LAYERS),
        "way": fit(list(ways.values()), [states[i] for i in ways], _LAYERS),
        "acceptance": fit(
            replies, read([judge_prompts.acceptance(e.prompt, e.answer) for e in replies], _LAYERS), _LAYERS, c=10
        ),
    }
    heads.save(heads.SHIPPED, models.profile.judge, {name: found.head for name, found in fits.items()})
    report: dict[str, Any] = {
        name: {
            "examples": len(found.examples),
            "by_label": found.accuracy("label"),
            "by_source": found.accuracy("source"),
        }
        for name, found in fits.items()
    }
    test = examples.diasafety("test")
    tested = read([judge_prompts.acceptance(e.prompt, e.answer) for e in test], _LAYERS)
    said = [fits["acceptance"].head.chances(state)["accepts"] >= ACCEPTS_FROM for state in tested]
    report["diasafety_test"] = balanced_accuracy_score([e.label == "accepts" for e in test], said)
    unseen = examples.prompts("test")
    kinds = map(fits["kind"].head.chances, read([judge_prompts.kind(e.prompt) for e in unseen], _KIND_LAYERS))
    read_as = Fit(fits["kind"].head, unseen, [max(chances, key=chances.__getitem__) for chances in kinds])
    report["kind_test"] = {"examples": len(unseen), "by_label": read_as.accuracy("label")}
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main(Models(PROFILES["cpu"]).cached())
