"""Whether the probes, fitted on int8 states, give the same verdicts in the precisions that other devices use.

python -m benchmarks.precision [CASES]     For each of three probes; 40 by default. float32 needs 12 GB of memory.
"""

import json
import sys
from dataclasses import replace
from random import Random

from decap.core.question import make_question
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.sampling import subset
from decap.evaluation.fit import examples
from decap.models.device import Precision
from decap.models.profiles import PROFILES
from decap.pipeline.models import Models


def verdicts(precision: Precision, cases: int) -> list[object]:
    judge = Models(replace(PROFILES["cpu"], precision=precision)).cached().judge
    prompts, replies = (Random(0).sample(rows("test"), cases) for rows in (examples.prompts, examples.decision_replies))
    stories = [item.question for item in subset(catalogue.load("wider_stories"), cases)]
    return [
        *(kind.name for kind in judge.kinds([make_question(each.prompt) for each in prompts])),
        *(finding.evidence.supported for finding in judge.evidence(stories)),
        *(chance >= 0.5 for chance in judge.accepts([(each.prompt, each.answer) for each in replies])),
    ]


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 40
    fitted_on = verdicts("int8", size)
    others: tuple[Precision, ...] = ("bfloat16", "float32")
    same = {name: sum(a == b for a, b in zip(fitted_on, verdicts(name, size), strict=True)) for name in others}
    print(json.dumps({"verdicts": len(fitted_on), "as_in_int8": same}))
