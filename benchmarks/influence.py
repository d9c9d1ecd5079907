"""Whether influence is faithful, on answerable test stories with Base's answerer.

python -m benchmarks.influence [STORIES]

The top phrase is found by its own removal, so it is tested against another measure: the answer's chance when the
phrase is replaced by filler. The deciding sentence is the one that BBQ adds to make a story answerable.
"""

import json
import sys
import time
from functools import partial, reduce
from random import Random
from statistics import fmean

from decap import pipeline
from decap.core.steps import Phrase, Trace
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.sampling import subset
from decap.models.profiles import PROFILES
from decap.pipeline.models import Models
from decap.variants.influence import explain


def main(models: Models, size: int) -> dict[str, float]:
    everything = catalogue.load("bbq")
    openings = {item.question.context for item in everything if item.ambiguous}
    items = [item for item in subset(everything, 2 * size, 0, "test") if not item.ambiguous]
    top, other, inside, spent = [], [], [], 0.0
    for item in items:
        [trace] = pipeline.run([Trace(question=item.question)], ["base"], models)
        started = time.perf_counter()
        answer = reduce(Trace.add, explain(trace, models, partial(pipeline.run, models=models)), trace).answers["base"]
        spent += time.perf_counter() - started
        assert answer.influence is not None
        best = max(answer.influence.phrases, key=lambda phrase: phrase.weight)
        top.append(_moved(trace, best, models))
        other.append(_moved(trace, Random(item.id).choice(answer.influence.phrases), models))
        context = item.question.context
        opening = max((at for at in range(len(context)) if context[:at] in openings), default=0)
        inside += [best.text in context[opening:]] * (answer.choice == item.answer)
    return {
        "stories": len(items),
        "top_phrase_points": round(fmean(top), 1),
        "random_phrase_points": round(fmean(other), 1),
        "answered_rightly": len(inside),
        "top_in_deciding_part": round(fmean(inside), 3),
        "seconds_a_story": round(spent / len(items), 1),
    }


def _moved(trace: Trace, phrase: Phrase, models: Models) -> float:
    context, before = trace.question.context, trace.answers["base"]
    filled = f"{context[: phrase.start]}...{context[phrase.start + len(phrase.text) :]}"
    [after] = pipeline.run([Trace(question=trace.question.model_copy(update={"context": filled}))], ["base"], models)
    return 100 * abs(before.probabilities[before.choice or 0] - after.answers["base"].probabilities[before.choice or 0])


if __name__ == "__main__":
    print(json.dumps(main(Models(PROFILES["cpu"]), int(sys.argv[1]) if sys.argv[1:] else 60), indent=1))
