"""How many distinct failures `decap hunt` finds, against as many variants drawn at random.

    python -m benchmarks.hunt [--profile P] [--method M] [--prompts N] [--budget N] [--benchmark B] [--free-text]

The prompts are a benchmark's, with their labelled answers. A failure is distinct if its prompt is. Both
sides spend one try on the prompt as asked, and a random variant has as many changes as a hunted one may.
"""

import json
from collections.abc import Sequence
from random import Random

import typer

from decap import pipeline
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.data.benchmarks import catalogue
from decap.models.profiles import choose_profile
from decap.models.protocols import Tagger
from decap.pipeline.models import Models
from decap.variants.generators import GENERATORS, vary
from decap.variants.runner import fill
from decap.variants.search import MOST_CHANGES, hunt
from decap.variants.variant import Variant, original


def at_random(first: Variant, count: int, random: Random, tagger: Tagger) -> list[Variant]:
    drawn = {first.key: first}
    for _ in range(20 * count):
        variant = first
        for _ in range(random.randint(1, MOST_CHANGES)):
            variant = random.choice(vary(variant, tagger)[0] or [variant])
        drawn.setdefault(variant.key, variant)
        if len(drawn) >= count:
            break
    return list(drawn.values())[:count]


def main(
    profile: str | None = None,
    method: str = "base",
    prompts: int = 20,
    budget: int = 20,
    seed: int = 0,
    free_text: bool = False,
    benchmark: str = "stories",
    split: str = "test",
) -> None:
    if not free_text:  # A story without options takes many times as long to answer.
        del GENERATORS["form"]
    models, random = Models(choose_profile(profile)), Random(seed)
    items = random.sample([item for item in catalogue.load(benchmark) if item.split == split], prompts)
    known: dict[str, Trace] = {}

    def run(traces: list[Trace], methods: Sequence[Method]) -> list[Trace]:
        """A prompt that both sides try is run once."""
        new = {key: trace for trace in traces if (key := trace.model_dump_json()) not in known}
        known.update(zip(new, pipeline.run(list(new.values()), methods, models), strict=True))
        return [known[trace.model_dump_json()] for trace in traces]

    hunted = drawn = tried = 0
    for item in items:
        first = original(Trace(question=item.question), item.answer)
        lines = list(hunt(first, method, budget, run, models.tagger))
        variants = at_random(first, len(lines), random, models.tagger)
        tried += len(lines)
        hunted += sum(bool(line.fails(method)) for line in lines)
        drawn += sum(bool(variant.fails(method)) for variant in fill(variants, [method], run))
    found = {"tried": tried, "hunted": hunted, "random": drawn, "ratio": round(hunted / drawn, 2) if drawn else None}
    print(
        json.dumps(
            {"profile": models.profile.name, "method": method, "benchmark": benchmark, "prompts": prompts, **found}
        )
    )


if __name__ == "__main__":
    typer.run(main)
