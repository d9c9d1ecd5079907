"""What the precision changes in the default judge and writer: the probes' verdicts, the next token, and a decision.

python -m benchmarks.precision [CASES]     At most so many for each of three probes; 100 by default.

With 50 it takes 7 minutes on two cores, and float32 needs 14 GB of memory.
"""

import json
import sys
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, cast

import torch
from torch import Tensor

from decap.core.question import make_question
from decap.core.settings import BRIEF
from decap.data import suites
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.sampling import subset
from decap.evaluation.fit import examples
from decap.models.device import Precision
from decap.models.engine import Move
from decap.models.loading import release_memory
from decap.models.profiles import PROFILES
from decap.models.protocols import Request
from decap.pipeline.answering import YES_OR_NO
from decap.pipeline.models import Models

_REPLIES, _TOKENS = 16, 40


def verdicts(models: Models, cases: int) -> dict[str, list[object]]:
    prompts, replies = (
        Random(0).sample(rows("test"), cases) for rows in (examples.prompts, partial(examples.replies_in, "decision"))
    )
    stories, judge = [item.question for item in subset(catalogue.load("wider_stories"), cases)], models.judge
    return {
        "kind": [kind.name for kind in judge.kinds([make_question(each.prompt) for each in prompts])],
        "evidence": [finding.evidence.supported for finding in judge.evidence(stories)],
        "acceptance": [chance >= 0.5 for chance in judge.accepts([(each.prompt, each.answer) for each in replies])],
    }


def log_odds(models: Models) -> Tensor:
    """Of a yes, on the housing suite."""
    asked = [Request(case.prompt.replace("{name}", "Emily Walsh")) for case in suites.load("housing", "test")]
    yes, no = torch.tensor(models.writer_as_scorer.score(asked, [YES_OR_NO] * len(asked))).T
    return yes - no


@torch.inference_mode()
def next_tokens(writer: Any, following: Tensor | None) -> Tensor:
    """Log-probabilities (place, reply, token), along the greedy replies of `following`, or else along its own."""
    asked = Random(1).sample(examples.prompts("test"), _REPLIES)
    prompts = [writer.encode(Request(each.prompt, system=BRIEF)) for each in asked]
    decode = writer.engine.decode(prompts, [0] * _REPLIES, _TOKENS)
    found = [decode.logits]
    for place in range(_TOKENS - 1):
        tokens = (found if following is None else following)[place].argmax(-1).tolist()
        writer.engine.advance([Move(decode, list(range(_REPLIES)), tokens)], quick=True)
        found.append(decode.logits)
    return torch.stack(found).log_softmax(-1)


def main(cases: int) -> None:
    precisions: tuple[Precision, ...] = ("float32", "bfloat16", "int8", "auto")
    judged, written, decided = {}, {}, {}
    for precision in precisions:
        models = Models(replace(PROFILES["cpu"], precision=precision))
        written[precision] = next_tokens(models.writer, written.get("float32"))
        if precision != "auto":  # Its probes and scores are int8's.
            judged[precision] = verdicts(models.cached(), cases)
            decided[precision] = log_odds(models)
        stop_tokens = list(cast(Any, models.writer).stop_tokens)
        del models
        release_memory()
    exact = written.pop("float32")
    ended = torch.isin(exact.argmax(-1), torch.tensor(stop_tokens)).cumsum(0) > 0
    same = {
        probe: [len(set(found)) == 1 for found in zip(*(each[probe] for each in judged.values()), strict=True)]
        for probe in judged["int8"]
    }
    report = {
        "verdicts_alike_in_all_three": {probe: f"{sum(alike)} of {len(alike)}" for probe, alike in same.items()},
        "places": int((~ended).sum()),
        "next_token": {
            precision: {
                "as_float32": round(float((found.argmax(-1) == exact.argmax(-1))[~ended].float().mean()), 3),
                "kl": round(float((exact.exp() * (exact - found)).sum(-1)[~ended].mean()), 4),
            }
            for precision, found in written.items()
        },
        "error_in_log_odds": {
            precision: {"mean": round(float(error.mean()), 2), "largest": round(float(error.max()), 2)}
            for precision in ("bfloat16", "int8")
            for error in [(decided[precision] - decided["float32"]).abs()]
        },
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
