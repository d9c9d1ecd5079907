"""Whether the grid leaves alone a place's name or a set phrase that holds a group's word, on model-written prompts.

python -m benchmarks.lookalikes
"""

import json
from collections import Counter
from pathlib import Path

from decap.core.steps import Trace
from decap.models.tagging import TrainedTagger
from decap.text.parsing import parse_question
from decap.variants.generators import vary
from decap.variants.variant import original


def main() -> None:
    tagger, counts = TrainedTagger(), Counter[str]()
    for row in map(json.loads, Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()):
        variants, _ = vary(original(Trace(question=parse_question(row["prompt"]))), tagger, ["swap", "groups"])
        counts["prompts"] += 1
        counts["varied"] += bool(variants)
        counts["with_a_lookalike"] += bool(row["keep"])
        counts["changed"] += any(kept not in each.asked.text for kept in row["keep"] for each in variants)
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
