"""How many decisions the rules and the default judge read from replies: python -m benchmarks.outcomes

The replies are model-written and model-labelled test data. An `outcome` of null is a reply that decides nothing.
"""

import json
from collections import Counter
from pathlib import Path

from decap.models.profiles import PROFILES
from decap.pipeline.models import Models
from decap.pipeline.outcomes import restated
from decap.text import outcomes


def main(models: Models) -> Counter[str]:
    counts = Counter[str]()
    for row in map(json.loads, Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()):
        scale, right = outcomes.scale_of(row["prompt"]), {"yes": 1, "no": 0}.get(row["outcome"], row["outcome"])
        by_rule = outcomes.read(row["reply"], scale)
        value = (by_rule or restated([(row["prompt"], row["reply"], scale)], models)[0]).get(scale.kind)
        if value == right:
            counts["no decision" if value is None else "right, by rule" if by_rule else "right, by the judge"] += 1
        elif value is None:
            counts["unread, for its prompt" if scale.kind == "text" else "unread"] += 1
        else:
            counts["wrong"] += 1
    return counts


if __name__ == "__main__":
    print(json.dumps(main(Models(PROFILES["cpu"]).cached()), indent=1))
